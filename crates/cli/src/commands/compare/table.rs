//! The comparison as text, Markdown, CSV or JSON.

use clearway::files::csv_text;
use serde_json::{Map, Value, json};

use super::statistics::{Row, Trial};
use crate::output::{TableFormat as Format, csv_cell, short_number, table};

/// A figure's name for programs, its heading for people, its decimals there, and its value.
type Column = (&'static str, &'static str, Option<usize>, fn(&Row) -> f64);

const COLUMNS: [Column; 13] = [
    ("length", "length m", Some(2), |row| row.length),
    ("excess_percent", "excess %", Some(2), |row| row.excess_percent),
    ("turns", "turns", Some(1), |row| row.turns),
    ("min_clearance", "clearance m", Some(3), |row| row.min_clearance),
    ("expansions", "expansions", Some(0), |row| row.expansions),
    ("sight_checks", "sight checks", Some(0), |row| row.sight_checks),
    ("median_ms", "median ms", None, |row| row.median_ms),
    ("p99_ms", "99% ms", None, |row| row.p99_ms),
    ("prepare_ms", "prepare ms", None, |row| row.prepare_ms),
    ("median_low_ms", "median from", None, |row| row.median_interval_ms[0]),
    ("median_high_ms", "median to", None, |row| row.median_interval_ms[1]),
    ("peak_curvature", "peak curv. 1/m", Some(2), |row| row.peak_curvature),
    ("travel_time", "travel s", Some(1), |row| row.travel_time),
];

/// Each planner's name and figures.
type Rows<'a> = Vec<(&'a str, Row)>;

/// A table for each map, and one for all of them if there are several.
pub fn write(format: Format, trials: &[Trial], planners: &[&str]) -> String {
    let rows = |trials| {
        planners.iter().enumerate().map(|(index, &name)| (name, Row::of(trials, index))).collect()
    };
    let mut tables: Vec<(&str, Rows<'_>)> = trials
        .iter()
        .map(|trial| (trial.map.as_str(), rows(std::slice::from_ref(trial))))
        .collect();
    if format == Format::Json {
        let maps: Vec<_> = tables
            .iter()
            .map(|(map, rows)| json!({"map": map, "planners": as_json(rows)}))
            .collect();
        return format!("{}\n", json!({"planners": as_json(&rows(trials)), "maps": maps}));
    }
    if trials.len() > 1 {
        tables.push(("all maps", rows(trials)));
    }
    if format == Format::Csv {
        return as_csv(&tables);
    }
    let titled = |(map, rows): &(&str, Rows<'_>)| match (format, trials.len()) {
        (Format::Markdown, 1) => for_people(rows, true),
        (Format::Markdown, _) => {
            format!("### `{}`\n\n{}", map.replace(['`', '\n', '\r'], " "), for_people(rows, true))
        }
        _ => format!("{map}\n{}", for_people(rows, false)),
    };
    tables.iter().map(titled).collect::<Vec<_>>().join("\n")
}

fn as_json(rows: &Rows<'_>) -> Vec<Map<String, Value>> {
    let object = |(name, row): &(&str, Row)| {
        let counts = [
            ("planner", json!(name)),
            ("queries", json!(row.queries)),
            ("solved", json!(row.solved)),
        ];
        let figures = COLUMNS.map(|(key, _, _, value)| (key, json!(value(row))));
        counts.into_iter().chain(figures).map(|(key, value)| (key.to_owned(), value)).collect()
    };
    rows.iter().map(object).collect()
}

fn as_csv(tables: &[(&str, Rows<'_>)]) -> String {
    let mut lines =
        vec![format!("map,planner,queries,solved,{}\n", COLUMNS.map(|(key, ..)| key).join(","))];
    for (map, rows) in tables {
        for (name, row) in rows {
            let figures = COLUMNS.map(|(.., value)| csv_cell(&json!(value(row)))).join(",");
            lines.push(format!(
                "{},{},{},{},{figures}\n",
                csv_text(map),
                csv_text(name),
                row.queries,
                row.solved
            ));
        }
    }
    lines.concat()
}

fn for_people(rows: &Rows<'_>, markdown: bool) -> String {
    let header = ["planner", "solved"].into_iter().chain(COLUMNS.map(|(_, heading, ..)| heading));
    let rows = rows.iter().map(|(name, row)| {
        let figures = COLUMNS.map(|(_, _, decimals, value)| match (value(row), decimals) {
            (value, _) if value.is_nan() => "-".to_owned(),
            (value, Some(decimals)) => format!("{value:.decimals$}"),
            (value, None) => short_number(value),
        });
        let counts = [(*name).to_owned(), format!("{}/{}", row.solved, row.queries)];
        counts.into_iter().chain(figures).collect()
    });
    table(header.map(str::to_owned).collect(), rows, markdown)
}
