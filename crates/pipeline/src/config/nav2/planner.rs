//! The planner's plugin: what it says of the drive, and its preferences.

use std::path::Path;

use clearway_map::text;

use super::import::Import;
use super::motion::Motion;
use super::node::{Node, Parameter};

/// A planner's parameter, and the setting that takes its value unchanged.
const PREFERENCES: [(&str, &str); 8] = [
    ("allow_unknown", "allow_unknown"),
    ("tolerance", "goal_tolerance"),
    ("max_planning_time", "time_limit"),
    ("how_many_corners", "neighbours"),
    ("w_euc_cost", "length_weight"),
    ("w_heuristic_cost", "heuristic_weight"),
    ("w_traversal_cost", "cost_weight"),
    ("cost_travel_multiplier", "cost_weight"),
];

/// The ends of the types of planners on cells, which ignore a turning radius left in the file.
const ON_CELLS: [&str; 3] = ["navfnplanner", "smacplanner2d", "thetastarplanner"];

pub(super) fn read_motion(motion: &mut Motion, server: &mut Node, planner: &str, folder: &Path) {
    let kind = server.type_of(planner);
    if ON_CELLS.iter().any(|end| kind.ends_with(end)) {
        return;
    }
    // Smac's own defaults are a car that only goes forwards.
    let (is_lattice, is_smac) = (kind.ends_with("lattice"), kind.contains("smacplanner"));
    let mut value = |key: &str, default: &str| {
        let default = is_smac.then(|| Parameter::default_of(&format!("{planner}.{key}"), default));
        server.take_from(planner, key).or(default)
    };
    if is_lattice {
        if let Some(file) = value("lattice_filepath", "ackermann") {
            let model = lattice_model(&folder.join(&file.text));
            motion.model(file, &model);
        }
        if let Some(switch) = value("allow_reverse_expansion", "false") {
            motion.reverse_switch(switch);
        }
        return;
    }
    if let Some(radius) = value("minimum_turning_radius", "0.4") {
        motion.turning_radius(radius);
    }
    if let Some(model) = value("motion_model_for_search", "DUBIN") {
        let reverses = match model.text.to_uppercase().as_str() {
            "DUBIN" => Some(false),
            "REEDS_SHEPP" | "STATE_LATTICE" | "2D" | "MOORE" | "VON_NEUMANN" => Some(true),
            _ => None,
        };
        motion.reverse(model, reverses);
    }
}

/// The motion model that a file of primitives states. If the file is on the robot and not here, the
/// folders of Nav2's samples are named for theirs.
fn lattice_model(path: &Path) -> String {
    let stated = || {
        let json = text::read(path, text::MAX_SETTINGS_BYTES).ok()?;
        let json: serde_json::Value = serde_json::from_str(&json).ok()?;
        Some(json["lattice_metadata"]["motion_model"].as_str()?.to_owned())
    };
    let is_model = |part: &&str| ["ackermann", "diff", "omni"].contains(part);
    let named = || path.iter().rev().take(2).filter_map(|part| part.to_str()).find(is_model);
    stated().or_else(|| named().map(str::to_owned)).unwrap_or_default()
}

pub(super) fn take_preferences(import: &mut Import, server: &mut Node, planner: &str) {
    for (key, setting) in PREFERENCES {
        if let Some(source) = server.take_from(planner, key) {
            let value = source.switch().map_or_else(|| source.text.clone(), |on| on.to_string());
            import.prefer(&source, setting, &value);
        }
    }
    for key in ["goal_heading_mode", "use_final_approach_orientation"] {
        let Some(source) = server.take_from(planner, key) else { continue };
        match (source.switch(), source.text.to_uppercase().as_str()) {
            (Some(true), _) | (_, "ALL_DIRECTION") => {
                import.prefer(&source, "goal_heading", "free");
            }
            (_, "BIDIRECTIONAL") => import.prefer(&source, "goal_heading", "either"),
            (Some(false), _) | (_, "DEFAULT") => {
                import
                    .report
                    .taken
                    .push(format!("{} {}, as is the default", source.key, source.text));
            }
            _ => import.report.ignored.push(source.unreadable()),
        }
    }
    import.ignore_rest(server, &format!("{planner}."), &format!("{planner}'s"));
}
