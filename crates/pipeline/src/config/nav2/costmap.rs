//! The global costmap: the robot, what counts as an obstacle, and inflation.

use super::import::Import;
use super::node::{Node, Parameter};
use super::params::Nodes;
use crate::config::{corners_in, round_length};

/// Nav2's `footprint_padding` where none is written.
const DEFAULT_PADDING: &str = "0.01";

/// A layer or a filter that is not switched off.
pub(super) struct Layer {
    pub name: String,
    /// Its plugin's type in lower case.
    pub kind: String,
    /// Its `enabled`, if that is neither true nor false: a launch file decides.
    pub undecided: Option<Parameter>,
}

pub(super) fn layers(costmap: &mut Node) -> Result<Vec<Layer>, String> {
    let mut list = |key: &str| costmap.take(key).map(|list| list.required_items()).transpose();
    let mut names = list("plugins")?.unwrap_or_else(|| vec!["inflation_layer".to_owned()]);
    names.extend(list("filters")?.unwrap_or_default());
    let mut layers = Vec::new();
    while let Some(name) = names.pop() {
        let enabled = costmap.take_from(&name, "enabled");
        if enabled.as_ref().and_then(Parameter::switch) == Some(false) {
            continue;
        }
        // A container's layers are named under it.
        if let Some(inner) = costmap.take_from(&name, "plugins") {
            names.extend(inner.required_items()?.iter().map(|inner| format!("{name}.{inner}")));
        }
        let kind = costmap.take_from(&name, "plugin");
        let kind = kind.map_or_else(|| name.replace('_', ""), |kind| kind.text).to_lowercase();
        let undecided = enabled.filter(|enabled| enabled.switch().is_none());
        layers.push(Layer { name, kind, undecided });
    }
    layers.reverse();
    Ok(layers)
}

pub(super) fn take_robot(import: &mut Import, nodes: &mut Nodes) -> Result<(), String> {
    for name in &nodes.astray {
        import.report.notices.push(format!(
            "ROS does not pass the block `{name}` to the global costmap, so its robot is not used"
        ));
    }
    let costmap = &mut nodes.global_costmap;
    let padding = costmap.take("footprint_padding");
    let padding =
        padding.unwrap_or_else(|| Parameter::default_of("footprint_padding", DEFAULT_PADDING));
    // A margin cannot be negative, so a negative padding shrinks the robot itself.
    let inset = padding.number().filter(|&metres| metres < 0.0).map(f64::abs);
    let is_given =
        |outline: &Parameter| !matches!(outline.text.replace(' ', "").as_str(), "" | "[]");
    if let Some(outline) = costmap.take("footprint").filter(is_given) {
        let shrunk = inset.zip(corners_in(&outline.text)).map(|(inset, corners)| {
            let corners = corners.iter().map(|corner| corner.map(|at| shrink(at, inset)));
            format!("{:?}", corners.collect::<Vec<_>>())
        });
        import.require(&outline, "footprint", shrunk.as_ref().unwrap_or(&outline.text))?;
    } else if let Some(radius) = costmap.take("robot_radius") {
        let shrunk = inset.zip(radius.number()).map(|(inset, at)| shrink(at, inset).to_string());
        import.require(&radius, "radius", shrunk.as_ref().unwrap_or(&radius.text))?;
    } else if import.config.robot().is_none() {
        let notice = "the global costmap names no robot, and Nav2's default is not assumed";
        import.report.notices.push(notice.to_owned());
    }
    import.require(&padding, "margin", if inset.is_some() { "0" } else { &padding.text })
}

/// Nav2 pads each coordinate away from zero, and leaves a zero alone.
fn shrink(coordinate: f64, inset: f64) -> f64 {
    if coordinate == 0.0 { 0.0 } else { round_length(coordinate - inset.copysign(coordinate)) }
}

pub(super) fn take_thresholds(import: &mut Import, costmap: &mut Node) -> Result<(), String> {
    if let Some(threshold) = costmap.take("lethal_cost_threshold") {
        // Nav2 reads a threshold above 100 as 100.
        let is_above = threshold.number().is_some_and(|occupancy| occupancy > 100.0);
        let value = if is_above { "100" } else { &threshold.text };
        import.require(&threshold, "lethal_cost_threshold", value)?;
    }
    // These close cells of one occupancy, which clearway would read as floor.
    let tracks_unknown = costmap.take("track_unknown_space").and_then(|value| value.switch());
    let unknown = costmap.take("unknown_cost_value").filter(|_| tracks_unknown == Some(true));
    for special in unknown.into_iter().chain(costmap.take("inscribed_obstacle_cost_value")) {
        if special.number().is_some_and(|occupancy| (0.0..99.0).contains(&occupancy)) {
            let Parameter { key, text } = special;
            return Err(format!(
                "`{key}` closes the cells of occupancy {text}, which clearway would cross; draw \
                 them as obstacles in the map, and remove the parameter"
            ));
        }
    }
    Ok(())
}

/// The widest inflation layer: its radius as a number and as written, and its name.
pub(super) fn widest_inflation<'a>(
    costmap: &mut Node,
    layers: &'a [Layer],
    ignored: &mut Vec<String>,
) -> Option<(f64, Parameter, &'a str)> {
    let radii = layers.iter().filter(|layer| layer.kind.ends_with("inflationlayer"));
    let radii = radii.filter_map(|layer| {
        let radius = costmap.take_from(&layer.name, "inflation_radius")?;
        let metres = radius.number();
        if metres.is_none() {
            ignored.push(radius.unreadable());
        }
        Some((metres?, radius, layer.name.as_str()))
    });
    radii.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The widest inflation layer gives the preferred clearance.
pub(super) fn take_inflation(import: &mut Import, costmap: &mut Node, layers: &[Layer]) {
    let widest = widest_inflation(costmap, layers, &mut import.report.ignored);
    let Some((metres, radius, layer)) = widest else { return };
    if !import.gives_way(&radius.key, "clearance") {
        import.config.set_inflation_radius(metres);
        let clearance = import.config.inflated_clearance();
        let clearance = clearance.map_or("what lies beyond the robot".into(), |m| m.to_string());
        import.record(&radius, "clearance", &clearance);
    }
    import.ignore_rest(costmap, &format!("{layer}."), &format!("{layer}'s"));
}
