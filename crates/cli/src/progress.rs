//! Progress bars, on standard error and only where that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar for `count` steps, if that is known. It clears itself when dropped.
pub fn bar(label: &str, count: Option<u64>) -> ProgressBar {
    let (bar, template) = match count {
        Some(count) => (ProgressBar::new(count), "{msg} [{wide_bar}] {pos}/{len}, {eta} left"),
        None => (ProgressBar::no_length(), "{msg} {pos} in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style.progress_chars("=> "))
        .with_message(label.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
