//! The simulation's results as text, Markdown, CSV or JSON.

use std::path::Path;

use clearway::Algorithm;
use clearway_sim::{Control, Outcome, Scenario, Summary};
use serde_json::{Value, json};

use crate::output::{TableFormat, csv_cell, json_object, short_number, table};

/// So many failed runs of each row are listed for people.
const LISTED: usize = 5;

/// One control and planner, over all seeds and maps.
pub struct Row<'a> {
    control: &'static str,
    planner: Option<&'static str>,
    summary: Summary,
    failures: Vec<(&'a Path, u64, Outcome)>,
    has_many_maps: bool,
}

impl<'a> Row<'a> {
    pub fn new(scenario: &Scenario, by_map: &[(&'a Path, Summary)]) -> Self {
        let (mut summary, mut failures) = (Summary::default(), Vec::new());
        for (map, part) in by_map {
            summary.merge(part);
            failures.extend(part.failures.iter().map(|&(seed, outcome)| (*map, seed, outcome)));
        }
        let planner = Algorithm::ALL.iter().find(|one| one.0 == scenario.planning.planner);
        Self {
            control: scenario.control.name(),
            planner: planner.filter(|_| scenario.control != Control::MppiAlone).map(|one| one.1),
            summary,
            failures,
            has_many_maps: by_map.len() > 1,
        }
    }

    /// Each figure's name for programs, its heading for people, and its value.
    fn figures(&self) -> [(&'static str, &'static str, Value); 19] {
        let all = &self.summary;
        [
            ("control", "control", json!(self.control)),
            ("planner", "planner", json!(self.planner)),
            ("runs", "runs", json!(all.runs)),
            ("reached", "reached", json!(all.reached)),
            ("collisions", "collisions", json!(all.collisions)),
            ("timeouts", "timed out", json!(all.runs - all.reached - all.collisions)),
            ("travel_time", "travel s", json!(all.travel_time.mean())),
            ("travel_time_max", "longest travel s", json!(all.travel_time.most())),
            ("tracking_error", "off path m", json!(all.tracking_error.mean())),
            ("tracking_error_max", "furthest off path m", json!(all.tracking_error.most())),
            ("min_clearance", "clearance to map m", json!(all.least_map_gap)),
            ("min_mover_gap", "clearance to movers m", json!(all.least_mover_gap)),
            ("replans", "replans", json!(all.replan_ms.count())),
            ("replans_solved", "replans solved", json!(all.replans_solved)),
            ("reroutes", "replans that rerouted", json!(all.reroutes)),
            ("replan_ms", "replan ms", json!(all.replan_ms.mean())),
            ("replan_ms_max", "slowest replan ms", json!(all.replan_ms.most())),
            ("control_ms", "command ms", json!(all.control_ms.mean())),
            ("control_ms_max", "slowest command ms", json!(all.control_ms.most())),
        ]
    }

    fn json(&self) -> String {
        let failure = |(map, seed, outcome): &(&Path, u64, Outcome)| json!({"map": map.to_string_lossy(), "seed": seed, "outcome": outcome.name()});
        let mut figures = self.figures().map(|(name, _, value)| (name, value)).to_vec();
        figures.push(("failures", self.failures.iter().map(failure).collect()));
        json_object(&figures)
    }

    fn failed(&self) -> Option<String> {
        let listed = self.failures.iter().take(LISTED).map(|(map, seed, outcome)| {
            let place =
                if self.has_many_maps { format!(" on {}", map.display()) } else { String::new() };
            format!("seed {seed}{place} ({})", outcome.name().replace('_', " "))
        });
        let more = if self.failures.len() > LISTED { ", ..." } else { "" };
        let who =
            self.planner.map_or(self.control.into(), |name| format!("{} on {name}", self.control));
        let list = listed.collect::<Vec<_>>().join(", ");
        (!list.is_empty()).then(|| format!("{who} failed: {list}{more}\n"))
    }
}

/// JSON has an object a line. Tables for people have a column for each row, which fits a screen.
pub fn write(format: TableFormat, rows: &[Row<'_>]) -> String {
    let figures: Vec<_> = rows.iter().map(Row::figures).collect();
    if format == TableFormat::Json {
        return rows.iter().map(Row::json).collect();
    }
    if format == TableFormat::Csv {
        let names = figures[0].each_ref().map(|figure| figure.0.to_owned());
        let cells = figures.iter().map(|row| row.each_ref().map(|figure| csv_cell(&figure.2)));
        return [names].into_iter().chain(cells).map(|line| line.join(",") + "\n").collect();
    }
    let readable = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::Number(number) if number.is_f64() => short_number(number.as_f64().unwrap_or(0.0)),
        other => csv_cell(other),
    };
    let line = |index: usize| {
        let cells = figures.iter().map(|row| readable(&row[index].2));
        [figures[0][index].1.to_owned()].into_iter().chain(cells).collect()
    };
    let text = table(line(0), (1..figures[0].len()).map(line), format == TableFormat::Markdown);
    let failed: String = rows.iter().filter_map(Row::failed).collect();
    if format == TableFormat::Text && !failed.is_empty() {
        format!("{text}\n{failed}")
    } else {
        text
    }
}
