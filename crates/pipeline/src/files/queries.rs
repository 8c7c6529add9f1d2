//! Files of queries: CSV, and MovingAI scenarios.

use std::fmt::Write;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clearway_map::text::has_extension;
use clearway_map::{FileError, Point};

use super::csv_text;
use super::table::{Source, Table, open_lines};
use crate::{Query, Target};

const COLUMNS: &[&str] = &["start_x", "start_y", "goal_x", "goal_y", "start_yaw", "goal_yaw", "id"];

/// One row of a file of queries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryRow {
    /// Its `id`, or else its number, counted from 0.
    pub id: String,
    /// What it asks.
    pub query: Query,
    /// What a MovingAI scenario adds.
    pub benchmark: Option<Benchmark>,
}

impl QueryRow {
    /// A query with an id.
    pub fn new(id: String, query: Query) -> Self {
        Self { id, query, benchmark: None }
    }
}

/// What a row of a MovingAI scenario states beside its ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    /// The map's path as written, which often does not exist.
    pub map: String,
    /// The map's width and height in cells. A scenario of version 0 does not give them.
    pub size: Option<[usize; 2]>,
    /// The length of the shortest path for a point along the grid's eight directions.
    pub octile_length: f64,
}

/// The rows of a `.scen` file, or of a CSV file with the columns `start_x`, `start_y`, `goal_x` and
/// `goal_y`, and optionally `id`, `start_yaw` and `goal_yaw`. They are read as they are asked for.
pub struct Queries {
    rows: Rows,
    count: u64,
}

enum Rows {
    Csv(Box<Table>),
    Scenario(Scenario),
    Failed,
}

impl Queries {
    /// Opens the file and finds its header.
    ///
    /// # Errors
    /// If it cannot be read, or lacks a column.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let text = open_lines(path)?;
        let rows = if has_extension(path, &["scen"]) {
            Rows::Scenario(Scenario {
                path: path.to_owned(),
                text: BufReader::new(text),
                line: 0,
                states_size: false,
            })
        } else {
            Rows::Csv(Box::new(Table::new(path, text, COLUMNS, 4)?))
        };
        Ok(Self { rows, count: 0 })
    }
}

impl Iterator for Queries {
    /// A bad row is reported with its line, and ends the file.
    type Item = Result<QueryRow, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = match &mut self.rows {
            Rows::Csv(table) => csv_row(table, self.count),
            Rows::Scenario(scenario) => scenario.row(self.count),
            Rows::Failed => return None,
        };
        self.count += 1;
        row.inspect_err(|_| self.rows = Rows::Failed).transpose()
    }
}

fn csv_row(table: &mut Table, number: u64) -> Result<Option<QueryRow>, FileError> {
    if !table.advance()? {
        return Ok(None);
    }
    // A spreadsheet's sums are numbers too, and would pass for a query.
    let is_sum =
        |id: &str| ["total", "totals", "sum"].iter().any(|word| id.eq_ignore_ascii_case(word));
    if table.text(6).is_some_and(|id| is_sum(&id)) {
        return Err(
            table.fault("this looks like a row of totals; remove it, or give it another id")
        );
    }
    let query = Query::new(table.target([0, 1, 4], None)?, table.target([2, 3, 5], None)?);
    Ok(Some(QueryRow::new(table.text(6).map_or_else(|| number.to_string(), Into::into), query)))
}

struct Scenario {
    path: PathBuf,
    text: BufReader<Source>,
    line: u64,
    /// Whether a line has said that the version is not 0, whose rows lack the map's size.
    states_size: bool,
}

impl Scenario {
    fn row(&mut self, number: u64) -> Result<Option<QueryRow>, FileError> {
        loop {
            let mut line = Vec::new();
            let read = self.text.by_ref().take(1 << 16).read_until(b'\n', &mut line);
            if read.map_err(|error| FileError::io(&self.path, &error))? == 0 {
                return Ok(None);
            }
            self.line += 1;
            let line = String::from_utf8_lossy(&line);
            let words: Vec<&str> = line.split_whitespace().collect();
            match words.as_slice() {
                [] => {}
                [first, rest @ ..] if first.eq_ignore_ascii_case("version") => {
                    self.states_size = rest.first().and_then(|it| it.parse().ok()) != Some(0.0);
                }
                _ => {
                    let problem = "a scenario's row holds a bucket, a map, its width and height \
                                   (except in version 0), the start's and the goal's column and \
                                   row, and a length";
                    let fault = || FileError::new(&self.path, problem).at_line(self.line);
                    let row = scenario_row(&words, number, self.states_size);
                    return row.map(Some).ok_or_else(fault);
                }
            }
        }
    }
}

/// Read from the right, since the map's name may hold spaces.
fn scenario_row(words: &[&str], number: u64, states_size: bool) -> Option<QueryRow> {
    let [_bucket, about_map @ .., start_x, start_y, goal_x, goal_y, length] = words else {
        return None;
    };
    let sized = about_map.split_last_chunk().and_then(|(map, [cols, rows])| {
        Some((map, Some([cols.parse().ok()?, rows.parse().ok()?])))
    });
    let (map, size) = sized.or((!states_size).then_some((about_map, None)))?;
    let centre = |index: &str| index.parse::<i32>().ok().map(|index| f64::from(index) + 0.5);
    let point = |x, y| Some(Point::new(centre(x)?, centre(y)?));
    let benchmark = Benchmark {
        map: (!map.is_empty()).then(|| map.join(" "))?,
        size,
        octile_length: length.parse().ok().filter(|length: &f64| length.is_finite())?,
    };
    let query = Query::new(point(start_x, start_y)?, point(goal_x, goal_y)?);
    Some(QueryRow { id: number.to_string(), query, benchmark: Some(benchmark) })
}

/// The CSV file that [`Queries`] reads back as the ends of `rows`.
pub fn queries_csv(rows: &[QueryRow]) -> String {
    let headings = rows.iter().any(|row| row.query.start.yaw.or(row.query.goal.yaw).is_some());
    let mut csv = String::from(if headings {
        "id,start_x,start_y,start_yaw,goal_x,goal_y,goal_yaw\n"
    } else {
        "id,start_x,start_y,goal_x,goal_y\n"
    });
    for row in rows {
        csv += &csv_text(&row.id);
        for Target { position, yaw } in [row.query.start, row.query.goal] {
            let _ = write!(csv, ",{},{}", position.x, position.y);
            if headings {
                let _ = write!(csv, ",{}", yaw.map(|yaw| yaw.to_string()).unwrap_or_default());
            }
        }
        csv.push('\n');
    }
    csv
}
