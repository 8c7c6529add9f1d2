//! The `.map` files of the MovingAI benchmarks.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::blank_grid;
use crate::{FileError, Frame, Map, Pose, cost, text};

pub(super) fn read(path: &Path) -> Result<Map, FileError> {
    let mut lines =
        Lines { path, reader: BufReader::new(text::open(path)?), line: Vec::new(), number: 0 };
    let (cols, rows) = read_size(&mut lines)?;
    let mut costs = blank_grid(path, cols, rows)?;
    for (row, mut cells) in costs.rows_mut().into_iter().enumerate() {
        let Some(letters) = lines.next()? else {
            let problem = format!("it ends after {row} of {rows} rows; copy the file again");
            return Err(FileError::new(path, problem));
        };
        if letters.len() != cols {
            let problem = format!("this row has {} cells, but the width is {cols}", letters.len());
            return Err(lines.fault(&problem));
        }
        cells.zip_mut_with(&ndarray::aview1(letters), |cell, letter| {
            *cell = if matches!(letter, b'.' | b'G' | b'S') { cost::FREE } else { cost::LETHAL };
        });
    }
    if lines.next()?.is_some() {
        return Err(lines.fault(&format!("there are more rows than the height, {rows}")));
    }
    let map = Map::from_costs(costs, 1.0, Pose::default());
    Ok(map.map_err(|error| FileError::new(path, error))?.into_movingai())
}

fn read_size(lines: &mut Lines<'_, impl BufRead>) -> Result<(usize, usize), FileError> {
    const EXPECTED: &str =
        "a MovingAI map starts with the lines `type octile`, `height N`, `width N` and `map`";
    let (mut cols, mut rows) = (None, None);
    while let Some(line) = lines.next()? {
        let line = String::from_utf8_lossy(line).to_lowercase();
        match (line.split_whitespace().collect::<Vec<_>>().as_slice(), cols.zip(rows)) {
            (["type", _], _) => {}
            (["width", count], _) => cols = count.parse().ok(),
            (["height", count], _) => rows = count.parse().ok(),
            (["map"], Some(size)) => return Ok(size),
            _ => return Err(lines.fault(EXPECTED)),
        }
    }
    Err(FileError::new(lines.path, EXPECTED))
}

/// The lines that are not blank, trimmed, and none longer than a map may be wide.
struct Lines<'a, R> {
    path: &'a Path,
    reader: R,
    line: Vec<u8>,
    number: u64,
}

impl<R: BufRead> Lines<'_, R> {
    fn next(&mut self) -> Result<Option<&[u8]>, FileError> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut bounded = self.reader.by_ref().take(2 * Frame::MAX_SIDE as u64);
            let read = bounded.read_until(b'\n', &mut self.line);
            if read.map_err(|error| FileError::io(self.path, &error))? == 0 {
                return Ok(None);
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some(self.line.trim_ascii()));
            }
        }
    }

    fn fault(&self, problem: &str) -> FileError {
        FileError::new(self.path, problem).at_line(self.number)
    }
}
