//! Where results go: standard output, standard error and files.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clearway::batch::milliseconds;
use clearway::files::{check_writable, csv_text, is_stream, write_atomically};
use clearway_map::text::has_extension;
use clearway_plot::Picture;
use comfy_table::{CellAlignment, Table, presets};
use serde_json::Value;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

impl Format {
    /// Prints `text` for people, or else the named figures as a JSON object or one row of CSV.
    pub fn print(self, text: &str, figures: &[(&str, Value)]) -> Result<()> {
        let join = |each: fn(&(&str, Value)) -> String| {
            figures.iter().map(each).collect::<Vec<_>>().join(",")
        };
        print(&match self {
            Self::Text => text.to_owned(),
            Self::Json => json_object(figures),
            Self::Csv => {
                format!(
                    "{}\n{}\n",
                    join(|(name, _)| (*name).to_owned()),
                    join(|(_, value)| csv_cell(value))
                )
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    Text,
    Markdown,
    Csv,
    Json,
}

impl TableFormat {
    /// The format that `--format` or the name given to `--out` asks for.
    pub fn choose(asked: Option<Self>, out: Option<&Path>) -> Result<Self> {
        let formats = [("md", Self::Markdown), ("csv", Self::Csv), ("json", Self::Json)];
        check_format(out, &formats.map(|(end, _)| end))?;
        let named = |out| formats.into_iter().find(|(end, _)| has_extension(out, &[end]));
        let Some((out, (_, named))) = out.zip(out.and_then(named)) else {
            return Ok(asked.unwrap_or(Self::Text));
        };
        ensure!(
            asked.is_none_or(|asked| asked == named),
            "{}: its name and --format ask for different formats; change one",
            out.display()
        );
        Ok(named)
    }
}

/// A table for people, with every column but the first aligned on the right.
pub fn table(
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
    markdown: bool,
) -> String {
    let mut table = Table::new();
    table.load_style(if markdown { presets::ASCII_MARKDOWN } else { presets::NOTHING });
    table.set_header(header).add_rows(rows);
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let mut lines: Vec<String> =
        table.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    if markdown {
        // Numbers line up on the right once rendered, too.
        lines[1] = lines[1].replace("-|", ":|").replacen(":|", "-|", 1);
    }
    lines.concat()
}

/// One line of JSON that keeps the figures' order.
pub fn json_object(figures: &[(&str, Value)]) -> String {
    let pairs = figures.iter().map(|(name, value)| format!("\"{name}\":{value}"));
    format!("{{{}}}\n", pairs.collect::<Vec<_>>().join(","))
}

pub fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text).into_owned(),
        Value::Number(number) => number.to_string(),
        other => csv_text(&other.to_string()).into_owned(),
    }
}

/// Writes a result to standard output. A reader that has seen enough is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("standard output could not be written"),
    }
}

/// Writes a line to standard error.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes to the file if there is one, or else to standard output.
pub fn save_or_print(out: Option<&Path>, text: &str) -> Result<()> {
    out.map_or_else(|| print(text), |path| Ok(write_atomically(path, text.as_bytes())?))
}

pub fn save_picture(path: &Path, picture: &Picture) -> Result<()> {
    Ok(write_atomically(path, &picture.encode(clearway_plot::Format::of(path)?)?)?)
}

/// For `--plot`: a name that ends in `.png` or `.svg`.
pub fn parse_plot(text: &str) -> Result<PathBuf, clearway_plot::PlotError> {
    clearway_plot::Format::of(Path::new(text)).map(|_| text.into())
}

/// Refuses an output whose name promises a format other than those of `endings`.
pub fn check_format(out: Option<&Path>, endings: &[&str]) -> Result<()> {
    /// These say what a file is for, and not how it is written.
    const NEUTRAL: [&str; 6] = ["txt", "out", "log", "tmp", "dat", "new"];
    /// A longer ending, like one with a digit, is part of a made-up name: `tmp.XkvBqLmZaa`.
    const LONGEST_FORMAT: usize = 7;
    let Some(out) = out.filter(|out| !is_stream(out)) else { return Ok(()) };
    let end = out.extension().and_then(|end| end.to_str()).unwrap_or_default();
    let is_format = (1..=LONGEST_FORMAT).contains(&end.len())
        && end.bytes().all(|letter| letter.is_ascii_alphabetic())
        && !has_extension(out, &NEUTRAL);
    ensure!(
        !is_format || has_extension(out, endings),
        "{}: this command cannot write .{end}; end the name in .{}",
        out.display(),
        endings.join(" or .")
    );
    Ok(())
}

/// Refuses, before any work is done, outputs that cannot be written or would replace an input.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let (mut outputs, mut taken) = (outputs.into_iter().peekable(), Vec::new());
    if outputs.peek().is_none() {
        return Ok(());
    }
    for input in inputs {
        taken.extend([
            identity(input),
            clearway_map::image_of(input).and_then(|image| identity(&image)),
        ]);
    }
    for output in outputs {
        check_writable(output)?;
        if taken.contains(&identity(output)) {
            bail!(
                "{}: this run already reads or writes that file; choose another name",
                output.display()
            );
        }
        taken.push(identity(output));
    }
    Ok(())
}

/// Three significant digits, without an exponent.
pub fn short_number(value: f64) -> String {
    let decimals =
        if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.*}", decimals as usize)
}

pub fn short_time(time: Duration) -> String {
    match milliseconds(time) {
        ms if ms < 1000.0 => format!("{} ms", short_number(ms)),
        ms => format!("{} s", short_number(ms / 1000.0)),
    }
}

/// A heading, and under it labelled lines.
pub fn listing(heading: &str, lines: &[(&str, String)]) -> String {
    let width = lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let lines = lines.iter().map(|(label, text)| format!("  {label:width$}  {text}\n"));
    std::iter::once(format!("{heading}\n")).chain(lines).collect()
}
