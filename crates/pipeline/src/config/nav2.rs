//! Taking a robot and its preferences from a `nav2_params.yaml`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use clearway_map::{FileError, Point, text};
use serde_json::Value;

use super::Config;
use crate::Robot;

/// Nav2's `footprint_padding` where none is written.
const DEFAULT_PADDING: f64 = 0.01;

/// A planner's parameter, and the setting that takes its value unchanged.
const PLANNER_KEYS: [(&str, &str); 8] = [
    ("allow_unknown", "allow_unknown"),
    ("tolerance", "goal_tolerance"),
    ("max_planning_time", "time_limit"),
    ("how_many_corners", "neighbours"),
    ("w_euc_cost", "length_weight"),
    ("w_heuristic_cost", "heuristic_weight"),
    ("w_traversal_cost", "cost_weight"),
    ("cost_travel_multiplier", "cost_weight"),
];

/// What became of a Nav2 parameter file. It displays as one line an entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nav2Report {
    /// Each parameter that was used, and what it set.
    pub taken: Vec<String>,
    /// The parameters of the global costmap and the planner that were not.
    pub ignored: Vec<String>,
}

impl fmt::Display for Nav2Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.taken.iter().try_for_each(|line| writeln!(f, "  took {line}"))?;
        self.ignored.iter().try_for_each(|line| writeln!(f, "  ignored {line}"))
    }
}

impl Config {
    /// Takes the robot and the preferences that a `nav2_params.yaml` states.
    ///
    /// # Errors
    /// If the file has no global costmap or several, or a malformed robot. Nothing is changed then.
    pub fn apply_nav2_params(&mut self, path: impl AsRef<Path>) -> Result<Nav2Report, FileError> {
        let path = path.as_ref();
        let mut parameters = Parameters::new();
        for document in text::read_yaml(path)? {
            flatten("", document, &mut parameters);
        }
        let mut import = Import { config: self.clone(), report: Nav2Report::default() };
        import.all(&parameters).map_err(|problem| FileError::new(path, problem))?;
        *self = import.config;
        Ok(import.report)
    }
}

/// Values by their dotted names: ROS treats `a: {b: 1}` and `a.b: 1` alike.
type Parameters = BTreeMap<String, Value>;

fn flatten(name: &str, value: Value, into: &mut Parameters) {
    if let Value::Object(entries) = value {
        for (key, value) in entries {
            flatten(&format!("{name}.{}", key.trim_matches('/').replace('/', ".")), value, into);
        }
    } else {
        into.insert(name.to_owned(), value);
    }
}

/// One node's parameters, under whichever namespace the file puts it.
fn node(all: &Parameters, name: &str) -> Result<Parameters, String> {
    let marker = format!(".{name}.ros__parameters.");
    let (mut found, mut namespace) = (Parameters::new(), None);
    for (key, value) in all {
        let Some((before, parameter)) = key.split_once(&marker) else { continue };
        if *namespace.get_or_insert(before) != before {
            return Err(format!("`{name}` appears in several namespaces; keep one robot's"));
        }
        found.insert(parameter.to_owned(), value.clone());
    }
    Ok(found)
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(
        || value.to_string(),
        |text| text.split_whitespace().collect::<Vec<_>>().join(" "),
    )
}

fn names(list: Option<Value>) -> Option<Vec<String>> {
    Some(list?.as_array()?.iter().map(as_text).collect())
}

/// Removes what is left under `prefix`, and lists it.
fn drain(parameters: &mut Parameters, prefix: &str) -> Vec<String> {
    let drained = parameters.extract_if(.., |key, _| key.starts_with(prefix));
    let first_part = |key: &str| key[prefix.len()..].split('.').next().map(str::to_owned);
    let mut names: Vec<_> = drained.filter_map(|(key, _)| first_part(&key)).collect();
    names.dedup();
    names
}

struct Import {
    config: Config,
    report: Nav2Report,
}

impl Import {
    fn all(&mut self, parameters: &Parameters) -> Result<(), String> {
        let (mut costmap, mut server) =
            (node(parameters, "global_costmap")?, node(parameters, "planner_server")?);
        if costmap.is_empty() && server.is_empty() {
            return Err(
                "it has no `ros__parameters` for `global_costmap` or `planner_server`; give \
                        the parameter file that Nav2 is launched with"
                    .to_owned(),
            );
        }
        let inscribed = self.robot(&mut costmap)?;
        self.layers(&mut costmap, inscribed);
        self.planner(&mut server);
        self.ignore_rest(&mut costmap, "", "the global costmap's");
        self.ignore_rest(&mut server, "", "the planner server's");
        self.report.ignored.push("every other node".to_owned());
        Ok(())
    }

    fn take(&mut self, key: &str, written: &str, setting: &str, value: &str) -> Result<(), String> {
        self.config.set_text(setting, value).map_err(|error| format!("`{key}`: {error}"))?;
        let source = if written == value { String::new() } else { format!(" {written}") };
        self.report.taken.push(format!("{key}{source} as {setting} = {value}"));
        Ok(())
    }

    /// A preference that cannot be read, such as a launch placeholder, is safe to leave out.
    fn prefer(&mut self, key: &str, written: &str, setting: &str, value: &str) {
        if let Err(problem) = self.take(key, written, setting, value) {
            self.report.ignored.push(problem);
        }
    }

    fn ignore_rest(&mut self, parameters: &mut Parameters, prefix: &str, owner: &str) {
        let rest = drain(parameters, prefix);
        if !rest.is_empty() {
            self.report.ignored.push(format!("{owner} {}", rest.join(", ")));
        }
    }

    /// How far the robot and its padding reach on their nearest side, if there is a robot.
    fn robot(&mut self, costmap: &mut Parameters) -> Result<Option<f64>, String> {
        let footprint =
            costmap.remove("footprint").filter(|value| !value.is_null()).map(|v| as_text(&v));
        if let Some(text) =
            footprint.filter(|text| !matches!(text.replace(' ', "").as_str(), "" | "[]"))
        {
            self.take("footprint", &text, "footprint", &text)?;
        } else if let Some(radius) = costmap.remove("robot_radius").map(|value| as_text(&value)) {
            self.take("robot_radius", &radius, "radius", &radius)?;
        } else {
            self.report.ignored.push("the default robot, since the file names none".to_owned());
        }
        let default = DEFAULT_PADDING.to_string();
        match costmap.remove("footprint_padding").map(|value| as_text(&value)) {
            Some(padding) => self.take("footprint_padding", &padding, "margin", &padding)?,
            None => self.take("footprint_padding's default", &default, "margin", &default)?,
        }
        let nearest_side = |robot: &Robot| match robot.outline() {
            Some(outline) => (-outline.signed_distance(Point::origin())).max(0.0),
            None => robot.bounding_radius(),
        };
        let inscribed = self.config.shape.as_ref().map(nearest_side);
        Ok(inscribed.map(|radius| radius + self.config.settings.margin))
    }

    fn layers(&mut self, costmap: &mut Parameters, inscribed: Option<f64>) {
        let usual = || vec!["inflation_layer".to_owned()];
        let mut layers = names(costmap.remove("plugins")).unwrap_or_else(usual);
        layers.extend(names(costmap.remove("filters")).unwrap_or_default());
        let mut widest: Option<(String, f64)> = None;
        for layer in layers {
            let text = |key: &str| costmap.get(&format!("{layer}.{key}")).map(as_text);
            let kind = text("plugin").unwrap_or_else(|| layer.replace('_', "")).to_lowercase();
            if text("enabled").is_some_and(|enabled| enabled.eq_ignore_ascii_case("false")) {
                continue;
            }
            let radius = text("inflation_radius").and_then(|radius| radius.parse::<f64>().ok());
            if kind.ends_with("keepoutfilter") {
                drain(costmap, &format!("{layer}."));
                let advice = "its zones are not in this file; give the mask as a keepout";
                self.report.ignored.push(format!("{layer}: {advice}"));
            } else if let Some(radius) = radius.filter(|_| kind.ends_with("inflationlayer"))
                && widest.as_ref().is_none_or(|(_, other)| radius > *other)
            {
                widest = Some((layer, radius));
            }
        }
        // Nav2 measures from the obstacle to the robot's centre, and clearway to its edge.
        if let Some(((layer, radius), inscribed)) = widest.zip(inscribed) {
            let gap = ((radius - inscribed).max(0.0) * 1e4).round() / 1e4;
            let key = format!("{layer}.inflation_radius");
            self.prefer(&key, &radius.to_string(), "clearance", &gap.to_string());
            costmap.remove(&key);
            costmap.remove(&format!("{layer}.plugin"));
            self.ignore_rest(costmap, &format!("{layer}."), &format!("{layer}'s"));
        }
    }

    fn planner(&mut self, server: &mut Parameters) {
        // Nav2's behaviour trees ask for this one unless told otherwise.
        let usual = "GridBased".to_owned();
        let listed = names(server.remove("planner_plugins")).filter(|all| !all.contains(&usual));
        let planner = listed.and_then(|all| all.into_iter().next()).unwrap_or(usual);
        let mut written = |key: &str| {
            let key = format!("{planner}.{key}");
            server.remove(&key).map(|value| (key, as_text(&value)))
        };
        for (key, setting) in PLANNER_KEYS {
            if let Some((key, value)) = written(key) {
                self.prefer(&key, &value, setting, &value);
            }
        }
        let headings = ["goal_heading_mode", "use_final_approach_orientation"];
        for (key, value) in headings.into_iter().filter_map(written) {
            match value.to_lowercase().as_str() {
                "true" | "all_direction" => self.prefer(&key, &value, "goal_heading", "free"),
                "bidirectional" => self.prefer(&key, &value, "goal_heading", "either"),
                "false" | "default" => {
                    self.report.taken.push(format!("{key} {value}, as is the default"));
                }
                _ => self.report.ignored.push(format!("`{key}`, which is {value:?}")),
            }
        }
        self.ignore_rest(server, &format!("{planner}."), &format!("{planner}'s"));
    }
}
