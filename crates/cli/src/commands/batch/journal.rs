//! A batch's file of results, which survives an interruption.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clearway::batch::Answer;
use clearway::files::{QueryRow, is_stream};
use clearway::{Config, FileError, Planner, Query};
use clearway_map::text::has_extension;
use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use super::summary::Summary;

/// Turns answers into lines, on the workers' threads.
pub struct Encoder {
    csv: bool,
    /// Has been fed the map, the robot and the settings.
    planner: Hasher,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    answer: &'a Answer,
    inputs: String,
}

#[derive(Deserialize)]
struct StoredLine {
    id: String,
    status: String,
    #[serde(default)]
    time_ms: f64,
    inputs: Option<String>,
}

impl Encoder {
    pub fn new(out: &Path, planner: &Planner) -> Self {
        let config = Config::new(Some(planner.robot().clone()), planner.settings().clone());
        let (mut hasher, frame) = (Hasher::new(), planner.map().frame());
        let layout = format!(
            "{} {} {:?}",
            frame.cols(),
            frame.resolution(),
            <[f64; 3]>::from(frame.origin())
        );
        hasher.update(layout.as_bytes());
        hasher.update(planner.map().costs().to_slice().unwrap_or_default());
        for line in config.to_toml().lines().filter(|line| !line.starts_with('#')) {
            hasher.update(line.as_bytes());
        }
        Self { csv: has_extension(out, &["csv"]), planner: hasher }
    }

    /// A checksum of all that a result depends on, so that a resumed run never mixes two robots' paths.
    fn inputs(&self, query: &Query) -> String {
        let mut hasher = self.planner.clone();
        for end in [query.start, query.goal] {
            for number in [end.position.x, end.position.y, end.yaw.unwrap_or(f64::INFINITY)] {
                hasher.update(&number.to_le_bytes());
            }
        }
        format!("{:08x}", hasher.finalize())
    }

    pub fn line(&self, answer: &Answer, query: &Query) -> Vec<u8> {
        if self.csv {
            return answer.csv_row().into_bytes();
        }
        let poses = answer.outcome.as_ref().map_or(0, |plan| plan.path().len());
        let mut line = Vec::with_capacity(400 + 62 * poses);
        let record = Line { answer, inputs: self.inputs(query) };
        serde_json::to_writer(&mut line, &record).expect("a record's keys are strings");
        line.push(b'\n');
        line
    }
}

/// Results go straight to a new file. An existing one is kept until the run ends: meanwhile they
/// go to `FILE.partial` beside it.
pub struct Journal {
    file: BufWriter<File>,
    path: PathBuf,
    replaces: Option<PathBuf>,
}

/// The file that `out` stands for, through any link, and its partial twin.
fn twins(out: &Path) -> (PathBuf, PathBuf) {
    let whole = out.canonicalize().unwrap_or_else(|_| out.to_owned());
    let partial = whole.with_added_extension("partial");
    (whole, partial)
}

impl Journal {
    pub fn create(out: &Path, encoder: &Encoder) -> Result<Self> {
        let (whole, partial) = twins(out);
        let mut journal = if whole.is_file() && !is_stream(out) {
            let journal = Self::open(partial, Some(whole), Some(0))?;
            let permissions = out.metadata().map(|existing| existing.permissions());
            permissions
                .and_then(|p| journal.file.get_ref().set_permissions(p))
                .map_err(|e| journal.fault(&e))?;
            journal
        } else {
            // A later --resume would prefer what some earlier run left.
            let _ = fs::remove_file(partial);
            Self::open(out.to_owned(), None, None)?
        };
        if encoder.csv {
            journal.append([Answer::CSV_HEADER.as_bytes()])?;
        }
        Ok(journal)
    }

    /// Goes on after the results that are there, and takes their queries off `rows`.
    pub fn resume(
        out: &Path,
        encoder: &Encoder,
        rows: &mut impl Iterator<Item = Result<QueryRow>>,
        summary: &mut Summary,
    ) -> Result<Self> {
        ensure!(!encoder.csv, "--resume needs results in JSON; name a .jsonl file with --out");
        let (path, replaces) = match twins(out) {
            (whole, partial) if partial.is_file() => (partial, Some(whole)),
            (whole, _) if whole.is_file() => (whole, None),
            _ => return Self::create(out, encoder),
        };
        let io = |error| FileError::io(&path, &error);
        let mut file = BufReader::with_capacity(1 << 18, File::open(&path).map_err(io)?);
        let (mut line, mut kept) = (Vec::new(), 0);
        while file.read_until(b'\n', &mut line).map_err(io)? > 0 {
            // A last line that was cut off is done again.
            if !line.ends_with(b"\n") && line.starts_with(b"{") {
                break;
            }
            let fault = |problem: &str| {
                let problem = format!("{problem}; run without --resume, or with another --out");
                FileError::new(&path, problem).at_line(summary.resumed + 1)
            };
            let stored: StoredLine =
                serde_json::from_slice(&line).map_err(|_| fault("this is not a result"))?;
            let Some(row) = rows.next().transpose()? else {
                bail!(fault("there are more results than queries"));
            };
            if stored.id != row.id
                || stored.inputs.is_some_and(|sum| sum != encoder.inputs(&row.query))
            {
                bail!(fault("this result is for another query, map, robot or settings"));
            }
            summary.add(
                &stored.status,
                Duration::try_from_secs_f64(stored.time_ms / 1e3).unwrap_or_default(),
            );
            summary.resumed += 1;
            kept += line.len() as u64;
            line.clear();
        }
        Self::open(path, replaces, Some(kept))
    }

    fn open(path: PathBuf, replaces: Option<PathBuf>, cut_to: Option<u64>) -> Result<Self> {
        let open = || {
            if let Some(length) = cut_to.filter(|_| path.exists()) {
                File::options().write(true).open(&path)?.set_len(length)?;
            }
            File::options().create(true).append(true).open(&path)
        };
        let file = open().map_err(|error| FileError::io(&path, &error))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 17, file), path, replaces })
    }

    /// Once this returns, the lines outlast the process.
    pub fn append<'a>(&mut self, lines: impl IntoIterator<Item = &'a [u8]>) -> Result<()> {
        let written = lines.into_iter().try_for_each(|line| self.file.write_all(line));
        Ok(written.and_then(|()| self.file.flush()).map_err(|error| self.fault(&error))?)
    }

    pub fn finish(self) -> Result<()> {
        let Self { file, path, replaces } = self;
        drop(file);
        let rename = |whole: PathBuf| {
            fs::rename(&path, &whole).map_err(|error| FileError::io(&whole, &error))
        };
        Ok(replaces.map_or(Ok(()), rename)?)
    }

    fn fault(&self, error: &io::Error) -> FileError {
        FileError::io(&self.path, error)
    }
}
