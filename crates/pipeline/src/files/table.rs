//! Streaming CSV with named columns, as people and spreadsheets save it.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use clearway_map::{FileError, Point, text};

use super::yaw::{check_radians, in_degrees};
use crate::Target;

/// The header must come within this many bytes of the top.
const HEAD_BYTES: u64 = 1 << 16;
const SEPARATORS: [u8; 4] = *b",;\t ";
const OUR_UNITS: [&str; 6] = ["", "m", "meters", "metres", "rad", "radians"];
const OTHER_UNITS: [&str; 8] = ["deg", "degrees", "mm", "cm", "ft", "px", "pixels", "cells"];

pub(super) type Source = Box<dyn Read + Send>;

/// A text file whose every line ends in LF, so that lines can be counted.
pub(super) fn open_lines(path: &Path) -> Result<Source, FileError> {
    Ok(Box::new(UnixLines { text: text::open(path)?, after_cr: false }.chain(&b"\n"[..])))
}

struct UnixLines<R> {
    text: R,
    after_cr: bool,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.text.read(buffer)?, 0);
            if !self.after_cr && !buffer[..read].contains(&b'\r') {
                return Ok(read);
            }
            for index in 0..read {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_cr && byte == b'\n'));
                self.after_cr = byte == b'\r';
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

/// The rows under the first line that names all the required columns.
pub(super) struct Table {
    path: PathBuf,
    rows: csv::Reader<io::Chain<Cursor<Vec<u8>>, Source>>,
    row: csv::ByteRecord,
    separator: u8,
    lines_above: u64,
    width: usize,
    names: &'static [&'static str],
    places: Vec<Option<usize>>,
}

impl Table {
    /// Columns are then asked for by their index in `names`, whose first `required` must be there.
    pub fn new(
        path: &Path,
        mut source: Source,
        names: &'static [&'static str],
        required: usize,
    ) -> Result<Self, FileError> {
        let mut head = Vec::new();
        let read = source.by_ref().take(HEAD_BYTES).read_to_end(&mut head);
        read.map_err(|error| FileError::io(path, &error))?;
        let (mut offset, mut missing) = (0, names[..required].to_vec());
        for (line, lines_above) in head.split_inclusive(|&byte| byte == b'\n').zip(1..=100) {
            offset += line.len();
            for separator in SEPARATORS {
                let header = split_header(line, separator);
                let absent = |name: &&str| header.iter().all(|cell| unit_of(cell, name).is_none());
                let lacking: Vec<_> = names[..required].iter().copied().filter(absent).collect();
                if lacking.is_empty() {
                    let places = names.iter().map(|name| place_of(&header, name));
                    let places = places.collect::<Result<_, _>>();
                    return Ok(Self {
                        places: places.map_err(|e| FileError::new(path, e).at_line(lines_above))?,
                        rows: reader(separator, Cursor::new(head[offset..].to_vec()).chain(source)),
                        row: csv::ByteRecord::new(),
                        path: path.to_owned(),
                        width: header.len(),
                        separator,
                        lines_above,
                        names,
                    });
                } else if lacking.len() < missing.len() {
                    missing = lacking;
                }
            }
        }
        let cause = if head.trim_ascii().is_empty() {
            "the file is empty".to_owned()
        } else {
            format!("no column is named {}", missing.join(" or "))
        };
        let header = names[..required].join(",");
        Err(FileError::new(
            path,
            format!("{cause}; it must be a CSV file with the header {header}"),
        ))
    }

    /// Moves to the next row that holds anything. False at the end.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        while self
            .rows
            .read_byte_record(&mut self.row)
            .map_err(|e| FileError::new(&self.path, e))?
        {
            if self.row.as_slice().ends_with(b"\n") {
                let line = self.lines_above + self.row.position().map_or(0, csv::Position::line);
                return Err(self
                    .fault("a quote is never closed; close or remove it")
                    .at_line(line));
            }
            if self.separator == b' ' {
                self.row = self.row.iter().filter(|cell| !cell.is_empty()).collect();
            }
            let filled = self.row.iter().rposition(|cell| !cell.trim_ascii().is_empty());
            let Some(last) = filled else { continue };
            // An id may begin with #, but then a whole row follows it.
            if self.row[0].starts_with(b"#") && (last == 0 || &self.row[0] == b"#") {
                continue;
            }
            if last >= self.width {
                return Err(self.fault(&format!(
                    "this row has {} values but the header names {}; write decimals with a point",
                    last + 1,
                    self.width
                )));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// What the row holds in a column, unless that is nothing.
    pub fn text(&self, column: usize) -> Option<std::borrow::Cow<'_, str>> {
        let cell = self.row.get(self.places[column]?)?.trim_ascii();
        // A space before a quote hides it from the CSV reader.
        let cell = cell.strip_prefix(b"\"").and_then(|c| c.strip_suffix(b"\"")).unwrap_or(cell);
        (!cell.is_empty()).then(|| String::from_utf8_lossy(cell))
    }

    /// The place in the columns of x, y and yaw. `previous` is the yaw before it on a path.
    pub fn target(
        &self,
        [x, y, yaw]: [usize; 3],
        previous: Option<f64>,
    ) -> Result<Target, FileError> {
        let position = Point::new(self.number(x)?, self.number(y)?);
        let yaw = self.text(yaw).map(|text| match in_degrees(&text) {
            Some(degrees) => self.parse(yaw, degrees).map(f64::to_radians),
            None => {
                check_radians(self.parse(yaw, &text)?, previous).map_err(|why| self.fault(&why))
            }
        });
        Ok(Target { position, yaw: yaw.transpose()? })
    }

    fn parse(&self, column: usize, text: &str) -> Result<f64, FileError> {
        let number = text.parse().ok().or_else(|| self.typed_number(text));
        number.filter(|number: &f64| number.is_finite()).ok_or_else(|| {
            let (name, text) = (self.names[column], text.chars().take(40).collect::<String>());
            self.fault(&format!("{name} is {text:?}; write a finite number such as -12.5"))
        })
    }

    fn number(&self, column: usize) -> Result<f64, FileError> {
        let empty = || {
            self.fault(&format!("{} is empty; fill it in or remove the row", self.names[column]))
        };
        self.parse(column, &self.text(column).ok_or_else(empty)?)
    }

    /// A number with a decimal comma or a typographic minus.
    fn typed_number(&self, text: &str) -> Option<f64> {
        // Where commas may group thousands, 1,234 could be either.
        let ambiguous = text.split_once(',').is_some_and(|(_, decimals)| decimals.len() == 3);
        if ambiguous && self.separator != b';' {
            return None;
        }
        text.trim().replace(',', ".").replace('\u{2212}', "-").parse().ok()
    }

    pub fn fault(&self, problem: &str) -> FileError {
        let line = self.lines_above + self.rows.position().line() - 1;
        FileError::new(&self.path, problem).at_line(line)
    }
}

fn reader<R: Read>(separator: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The header's cells in lower case, with letters and digits only: `Start X (m)` is `startxm`.
fn split_header(line: &[u8], separator: u8) -> Vec<String> {
    // NumPy writes its header as a comment.
    let line = line.strip_prefix(b"# ").unwrap_or(line);
    let cells = reader(separator, line).into_byte_records().next().and_then(Result::ok);
    let plain = |cell: &[u8]| {
        let cell = String::from_utf8_lossy(cell).to_lowercase().replace('°', "deg");
        let cell = cell.replace(|letter: char| !letter.is_alphanumeric(), "");
        cell.replace("theta", "yaw").replace("heading", "yaw")
    };
    let cells = cells.unwrap_or_default();
    cells.iter().filter(|cell| separator != b' ' || !cell.is_empty()).map(plain).collect()
}

/// The unit after `name`, if the header's `cell` names that column.
fn unit_of<'a>(cell: &'a str, name: &str) -> Option<&'a str> {
    let unit = cell.strip_prefix(&name.replace('_', ""))?;
    (OUR_UNITS.contains(&unit) || OTHER_UNITS.contains(&unit)).then_some(unit)
}

fn place_of(header: &[String], name: &str) -> Result<Option<usize>, String> {
    let named = header.iter().enumerate().filter_map(|(at, cell)| Some((at, unit_of(cell, name)?)));
    let (ours, others): (Vec<_>, Vec<_>) = named.partition(|(_, unit)| OUR_UNITS.contains(unit));
    match (ours.as_slice(), others.first()) {
        ([], None) => Ok(None),
        ([], Some((_, unit))) => Err(format!("{name} is in {unit}; convert to metres and radians")),
        ([(at, _)], _) => Ok(Some(*at)),
        _ => Err(format!("two columns could be {name}; remove or rename one")),
    }
}
