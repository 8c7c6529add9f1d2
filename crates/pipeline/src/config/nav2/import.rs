//! Turning parameters into settings, and keeping the account of it.

use super::Nav2Report;
use super::node::{Node, Parameter};
use crate::Config;

/// What wins where a setting has been given and Nav2 has a value for it too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precedence {
    Given,
    Nav2,
}

pub(super) struct Import {
    pub config: Config,
    pub report: Nav2Report,
    precedence: Precedence,
}

impl Import {
    pub fn new(config: Config, precedence: Precedence) -> Self {
        Self { config, report: Nav2Report::default(), precedence }
    }

    /// Whether what was given for `setting` stands instead of the parameter `key`.
    pub fn gives_way(&mut self, key: &str, setting: &str) -> bool {
        let gives_way = self.precedence == Precedence::Given && self.config.is_given(setting);
        if gives_way {
            self.report.ignored.push(format!("{key}, since {} is given", describe(setting)));
        }
        gives_way
    }

    pub fn record(&mut self, source: &Parameter, setting: &str, value: &str) {
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (key, written, value) = (&source.key, one_line(&source.text), one_line(value));
        let written = if written == value { String::new() } else { format!(" {written}") };
        self.report.taken.push(format!("{key}{written} as {setting} = {value}"));
    }

    fn take(&mut self, source: &Parameter, setting: &str, value: &str) -> Result<(), String> {
        if !self.gives_way(&source.key, setting) {
            let set = self.config.set_implied(setting, value);
            set.map_err(|error| format!("`{}`: {error}", source.key))?;
            self.record(source, setting, value);
        }
        Ok(())
    }

    /// Takes something that bears on safety.
    pub fn require(
        &mut self,
        source: &Parameter,
        setting: &str,
        value: &str,
    ) -> Result<(), String> {
        self.take(source, setting, value).or_else(|problem| self.refuse(&problem, setting))
    }

    /// Fails for `problem`, unless `setting` has been given and so settles it.
    pub fn refuse(&mut self, problem: &str, setting: &str) -> Result<(), String> {
        if !self.config.is_given(setting) {
            return Err(format!("{problem}, or give {} yourself", describe(setting)));
        }
        let cause = problem.split_once("; ").map_or(problem, |(cause, _remedy)| cause);
        self.report.notices.push(format!("{cause}; {} is used as given", describe(setting)));
        Ok(())
    }

    /// Takes a preference. One that cannot be read, such as a launch placeholder, is left out.
    pub fn prefer(&mut self, source: &Parameter, setting: &str, value: &str) {
        if let Err(problem) = self.take(source, setting, value) {
            self.report.ignored.push(problem);
        }
    }

    pub fn ignore_rest(&mut self, node: &mut Node, prefix: &str, owner: &str) {
        let rest = node.drain(prefix);
        if !rest.is_empty() {
            self.report.ignored.push(format!("{owner} {}", rest.join(", ")));
        }
    }
}

fn describe(setting: &str) -> String {
    match setting {
        "radius" | "footprint" => "the robot's `radius` or `footprint`".to_owned(),
        _ => format!("the setting `{setting}`"),
    }
}
