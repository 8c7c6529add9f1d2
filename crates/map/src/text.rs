//! Text files, for every reader in clearway: UTF-8, or UTF-16 with a byte-order mark.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use crate::FileError;

/// The most bytes that a map's YAML, a settings file or a parameter file may have.
pub const MAX_SETTINGS_BYTES: u64 = 4 << 20;

/// The file as a stream of UTF-8.
///
/// # Errors
/// If it cannot be opened.
pub fn open(path: &Path) -> Result<impl Read + Send + use<>, FileError> {
    let file = File::open(path).map_err(|error| FileError::io(path, &error))?;
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file))
}

/// All of a file of at most `limit` bytes.
///
/// # Errors
/// If it cannot be read, or is longer.
pub fn read(path: &Path, limit: u64) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    let read = open(path)?.take(limit + 1).read_to_end(&mut bytes);
    if read.map_err(|error| FileError::io(path, &error))? as u64 > limit {
        let problem =
            format!("over {} MiB, the limit for its kind; is it the right file?", limit >> 20);
        return Err(FileError::new(path, problem));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The documents of a YAML file that are not empty. A repeated key reaches `T` each time.
///
/// # Errors
/// If it cannot be read, or a document is not a `T`.
pub fn read_yaml<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, FileError> {
    // As lenient as ROS's own parser.
    let options = serde_saphyr::options! {
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::PassThrough,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        legacy_octal_numbers: true,
        strict_indentation: false,
        strict_booleans: true,
        with_snippet: false,
    };
    let text = read(path, MAX_SETTINGS_BYTES)?;
    serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
        let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let remedy = "write YAML lines such as `key: value`, indented by spaces";
        FileError::new(path, format!("{cause}; {remedy}"))
    })
}

/// Whether the file's name ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|end| extensions.iter().any(|e| end.eq_ignore_ascii_case(e)))
}
