//! Keepout and speed filters, and the masks that they get from other nodes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::SpeedFilter;
use super::costmap::{self, Layer};
use super::import::Import;
use super::node::Node;
use super::params::Nodes;

const DEFAULT_INFO_TOPIC: &str = "costmap_filter_info";
const DEFAULT_MASK_TOPIC: &str = "filter_mask";

type Named = BTreeMap<String, Node>;

/// The local costmap's filters count too: the controller will not follow a path that defies them.
pub(super) fn take(
    import: &mut Import,
    nodes: &mut Nodes,
    global_layers: &[Layer],
    folder: &Path,
) -> Result<(), String> {
    let local_layers = costmap::layers(&mut nodes.local_costmap)?;
    let mut filters_of = |kind: &str| {
        // Filters that listen to one topic share one mask.
        let mut by_topic = BTreeMap::new();
        for (costmap, layers) in
            [(&mut nodes.global_costmap, global_layers), (&mut nodes.local_costmap, &local_layers)]
        {
            for layer in layers.iter().filter(|layer| layer.kind.ends_with(kind)) {
                let topic = costmap.take_from(&layer.name, "filter_info_topic");
                let topic = topic.map_or(DEFAULT_INFO_TOPIC.to_owned(), |topic| topic.text);
                let known: &mut &Layer =
                    by_topic.entry(base_name(&topic).to_owned()).or_insert(layer);
                if known.undecided.is_some() && layer.undecided.is_none() {
                    *known = layer;
                }
            }
        }
        by_topic
    };
    let (keepouts, speeds) = (filters_of("keepoutfilter"), filters_of("speedfilter"));
    take_keepouts(import, &keepouts, &nodes.named, folder);
    for (topic, filter) in speeds {
        let found = speed_filter(&nodes.named, &topic, folder);
        if let Some(SpeedFilter::Mask { path, .. }) = &found {
            import.report.taken.push(format!(
                "{} as the speed mask {}",
                filter.name,
                path.display()
            ));
        } else if !is_needed(import, filter, "the speed mask") {
            continue;
        }
        // A trajectory takes one mask, so only the user can make one of several.
        let is_first = import.report.speed_filter.is_none();
        import.report.speed_filter = found.filter(|_| is_first).or(Some(SpeedFilter::Missing));
    }
    Ok(())
}

fn take_keepouts(
    import: &mut Import,
    filters: &BTreeMap<String, &Layer>,
    nodes: &Named,
    folder: &Path,
) {
    let mut masks = Vec::new();
    for (topic, filter) in filters {
        if import.config.is_given("keepout") {
            import.report.ignored.push(format!("{}'s mask, since `keepout` is given", filter.name));
            masks.extend(filter.undecided.is_none().then_some(None));
            continue;
        }
        let server = info_server(nodes, topic).map_or_else(
            || {
                only(
                    nodes.iter().filter(|(name, _)| name.contains("keepout")).map(|(_, node)| node),
                )
            },
            |info| mask_server(nodes, info),
        );
        if let Some(path) = server.and_then(|server| mask_file(server, folder)) {
            import.report.taken.push(format!("{} as keepout = {}", filter.name, path.display()));
            masks.push(Some(path));
        } else if is_needed(import, filter, "`keepout`") {
            masks.push(None);
        }
    }
    import.config.require_keepouts(masks);
}

/// Reports a filter whose mask was not found, and says whether the filter is surely enabled.
fn is_needed(import: &mut Import, filter: &Layer, role: &str) -> bool {
    import.report.notices.push(match &filter.undecided {
        Some(enabled) => format!(
            "{} is {}, which a launch file decides; if it is true, give its mask as {role}",
            enabled.key, enabled.text
        ),
        None => {
            format!("{} is enabled, but its mask was not found; give it as {role}", filter.name)
        }
    });
    filter.undecided.is_none()
}

fn speed_filter(nodes: &Named, topic: &str, folder: &Path) -> Option<SpeedFilter> {
    let info = info_server(nodes, topic)?;
    let number = |key, default: f64| info.get(key).map_or(Some(default), |text| text.parse().ok());
    Some(SpeedFilter::Mask {
        path: mask_file(mask_server(nodes, info)?, folder)?,
        is_percent: info.get("type").filter(|kind| ["1", "2"].contains(kind))? == "1",
        base: number("base", 0.0)?,
        multiplier: number("multiplier", 1.0)?,
    })
}

/// The node that tells the filters on `topic` where their mask is published.
fn info_server<'a>(nodes: &'a Named, topic: &str) -> Option<&'a Node> {
    only(nodes.values().filter(|node| {
        let implied = node.get("mask_topic").map(|_| DEFAULT_INFO_TOPIC);
        node.get("filter_info_topic").or(implied).map(base_name) == Some(topic)
    }))
}

fn mask_server<'a>(nodes: &'a Named, info: &Node) -> Option<&'a Node> {
    let topic = base_name(info.get("mask_topic").unwrap_or(DEFAULT_MASK_TOPIC));
    only(nodes.values().filter(|node| node.get("topic_name").map(base_name) == Some(topic)))
}

/// Launch files often replace the name that is written, so it may lead nowhere.
fn mask_file(server: &Node, folder: &Path) -> Option<PathBuf> {
    Some(folder.join(server.get("yaml_filename")?)).filter(|path| path.is_file())
}

/// A topic without its namespace, which is the same for all of one robot's.
fn base_name(topic: &str) -> &str {
    topic.rsplit('/').next().unwrap_or(topic)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
