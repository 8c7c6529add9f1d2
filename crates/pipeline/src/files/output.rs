//! Files that are replaced whole or not at all.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clearway_map::FileError;
use tempfile::NamedTempFile;

/// Writes a file. If that fails, whatever was at `path` is left as it was.
///
/// # Errors
/// If `path` is a folder or read-only, or the disk refuses.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let write = || match draft_for(path)? {
        Some((mut draft, target)) => {
            draft.as_file_mut().write_all(bytes)?;
            Ok(draft.persist(target).map(drop)?)
        }
        None => File::options().append(true).open(path)?.write_all(bytes),
    };
    write().map_err(|error| FileError::io(path, &error))
}

/// Tries whether `path` could be written, so that a bad one is found before the work is done.
///
/// # Errors
/// As [`write_atomically`].
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    draft_for(path).map(drop).map_err(|error| FileError::io(path, &error))
}

/// Whether `path` is a device, a pipe or an open descriptor: written to, but never replaced.
pub fn is_stream(path: &Path) -> bool {
    let descriptor =
        ["/dev/fd", "/dev/stdout", "/dev/stderr"].iter().any(|to| path.starts_with(to));
    descriptor || fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// A temporary file and the path that it is to replace, or `None` for a device or a pipe.
fn draft_for(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if is_stream(path) {
        return Ok(None);
    }
    let (mut target, mut permissions) = (std::path::absolute(path)?, None);
    if let Ok(existing) = fs::metadata(path) {
        // Renaming would replace a read-only file without complaint.
        File::options().append(true).open(path)?;
        // Replace what a link points to, not the link.
        (target, permissions) = (fs::canonicalize(path)?, Some(existing.permissions()));
    }
    // Made like any new file: a temporary one would be private to its owner.
    let mut builder = tempfile::Builder::new();
    let folder = target.parent().unwrap_or(&target);
    let draft = builder.prefix(".clearway-").make_in(folder, |name| File::create_new(name))?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    Ok(Some((draft, target)))
}

/// `text` as a CSV field that a spreadsheet shows as text, and never runs as a formula.
pub fn csv_text(text: &str) -> Cow<'_, str> {
    let formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err();
    let text: Cow<'_, str> = if formula { format!("'{text}").into() } else { text.into() };
    if text.contains([',', ';', '"', '\t', '\r', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}
