//! A batch's file of results, which survives an interruption.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clearway::FileError;
use clearway::files::{QueryRow, is_stream};
use serde::Deserialize;

use super::encoder::Encoder;
use super::summary::Summary;

#[derive(Deserialize)]
struct StoredLine {
    id: String,
    status: String,
    #[serde(default)]
    time_ms: f64,
    inputs: Option<String>,
}

/// Results go straight to a new file. An existing one is kept until the run ends: meanwhile they
/// go to `FILE.partial` beside it. Both are locked against other runs.
pub struct Journal {
    file: BufWriter<File>,
    path: PathBuf,
    replaces: Option<Locked>,
}

/// A file that no other run can write for as long as it is open.
struct Locked {
    file: File,
    path: PathBuf,
}

impl Locked {
    /// Creates it if need be, and changes nothing in it.
    fn open(path: PathBuf) -> Result<Self, FileError> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(|error| FileError::io(&path, &error))?;
        // Some network file systems have no locks, and a lone run is sound without one.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let problem = "another run is writing it; wait for that one, or choose another --out";
            return Err(FileError::new(&path, problem));
        }
        Ok(Self { file, path })
    }
}

/// The file that `out` stands for, through any link, and its partial twin.
fn twins(out: &Path) -> (PathBuf, PathBuf) {
    let whole = out.canonicalize().unwrap_or_else(|_| out.to_owned());
    let partial = whole.with_added_extension("partial");
    (whole, partial)
}

impl Journal {
    pub fn create(out: &Path, encoder: &Encoder<'_>) -> Result<Self> {
        let (whole, partial) = twins(out);
        let io = |error| FileError::io(out, &error);
        let mut journal = if is_stream(out) {
            let file = File::options().append(true).open(out).map_err(io)?;
            Self::new(Locked { file, path: out.to_owned() }, None)
        } else {
            let whole = Locked::open(whole)?;
            let existing = whole.file.metadata().map_err(io)?;
            if existing.len() == 0 {
                // A later --resume would prefer what some earlier run left.
                let _ = fs::remove_file(partial);
                Self::new(whole, None)
            } else {
                let partial = Locked::open(partial)?;
                partial.file.set_permissions(existing.permissions()).map_err(io)?;
                Self::new(partial, Some(whole)).cut_to(0)?
            }
        };
        journal.append(encoder.header().as_deref())?;
        Ok(journal)
    }

    /// Goes on after the results that are there, and takes their queries off `rows`.
    pub fn resume(
        out: &Path,
        encoder: &Encoder<'_>,
        rows: &mut impl Iterator<Item = Result<QueryRow>>,
        summary: &mut Summary,
    ) -> Result<Self> {
        ensure!(!encoder.is_csv, "--resume needs results in JSON; name a .jsonl file with --out");
        if is_stream(out) {
            return Self::create(out, encoder);
        }
        let (whole, partial) = twins(out);
        let whole = Locked::open(whole)?;
        let journal = if partial.is_file() {
            Self::new(Locked::open(partial)?, Some(whole))
        } else {
            Self::new(whole, None)
        };
        let path = &journal.path;
        let io = |error| FileError::io(path, &error);
        let mut file = BufReader::with_capacity(1 << 18, journal.file.get_ref());
        let (mut line, mut kept) = (Vec::new(), 0);
        while file.read_until(b'\n', &mut line).map_err(io)? > 0 {
            // A last line that was cut off is done again.
            if !line.ends_with(b"\n") && line.starts_with(b"{") {
                break;
            }
            let fault = |problem: &str| {
                let problem = format!("{problem}; run without --resume, or with another --out");
                FileError::new(path, problem).at_line(summary.resumed + 1)
            };
            let stored: StoredLine =
                serde_json::from_slice(&line).map_err(|_| fault("this is not a result"))?;
            let Some(row) = rows.next().transpose()? else {
                bail!(fault("there are more results than queries"));
            };
            if stored.id != row.id
                || stored.inputs.is_some_and(|sum| sum != encoder.inputs(&row.query))
            {
                bail!(fault("this result is for another query, map, robot, settings or limits"));
            }
            summary.add(
                &stored.status,
                Duration::try_from_secs_f64(stored.time_ms / 1e3).unwrap_or_default(),
            );
            summary.resumed += 1;
            kept += line.len() as u64;
            line.clear();
        }
        journal.cut_to(kept)
    }

    fn new(Locked { file, path }: Locked, replaces: Option<Locked>) -> Self {
        Self { file: BufWriter::with_capacity(1 << 17, file), path, replaces }
    }

    fn cut_to(mut self, length: u64) -> Result<Self> {
        let cut = self.file.get_ref().set_len(length);
        cut.and_then(|()| self.file.seek(SeekFrom::End(0))).map_err(|error| self.fault(&error))?;
        Ok(self)
    }

    /// Once this returns, the lines outlast the process.
    pub fn append<'a>(&mut self, lines: impl IntoIterator<Item = &'a [u8]>) -> Result<()> {
        let written = lines.into_iter().try_for_each(|line| self.file.write_all(line));
        Ok(written.and_then(|()| self.file.flush()).map_err(|error| self.fault(&error))?)
    }

    pub fn finish(self) -> Result<()> {
        let Some(Locked { path: whole, .. }) = &self.replaces else { return Ok(()) };
        Ok(fs::rename(&self.path, whole).map_err(|error| FileError::io(whole, &error))?)
    }

    fn fault(&self, error: &io::Error) -> FileError {
        FileError::io(&self.path, error)
    }
}
