//! Which parameters reach which node, as ROS 2 decides it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clearway_map::{FileError, text};
use serde::{Deserialize, Deserializer};

use super::node::Node;
use super::yaml::Yaml;

const GLOBAL_COSTMAP: &str = "global_costmap";
const LOCAL_COSTMAP: &str = "local_costmap";

/// Keys that mark a file of `move_base`, when they stand outside any `ros__parameters`.
const ROS_1_KEYS: [&str; 7] = [
    "footprint",
    "robot_radius",
    "inflation_radius",
    "global_frame",
    "base_global_planner",
    "base_local_planner",
    "max_vel_x",
];

/// Nav2's parameters, from a file or from running nodes. It deserialises from a file's structure.
///
/// ```
/// let mut live = clearway::Nav2Params::default();
/// live.set("/global_costmap/global_costmap", "robot_radius", "0.3");
/// live.set("/controller_server", "FollowPath.vx_min", "0.0");
/// let mut config = clearway::Config::default();
/// config.apply_nav2(&live)?;
/// assert!(config.robot().is_some() && !config.settings.reverse);
/// # Ok::<(), clearway::SetupError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Nav2Params {
    /// By the node's name as written, which may hold wildcards.
    blocks: BTreeMap<String, Block>,
    /// Where a relative file name starts.
    folder: PathBuf,
    has_ros_1_keys: bool,
}

#[derive(Clone, Debug)]
struct Block {
    /// How many other names came before this one first did. A later block wins, however general.
    rank: usize,
    values: Node,
}

/// The nodes of one robot.
pub(super) struct Nodes {
    pub global_costmap: Node,
    pub local_costmap: Node,
    pub planner_server: Node,
    pub controller_server: Node,
    pub velocity_smoother: Node,
    /// Every node that the file names, with what it gives that name alone.
    pub named: BTreeMap<String, Node>,
    /// The names of blocks that give a robot and seem meant for the global costmap, but miss it.
    pub astray: Vec<String>,
}

impl Nav2Params {
    /// Reads a `nav2_params.yaml`.
    ///
    /// # Errors
    /// If it cannot be read, or is not YAML.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let mut params = Self { folder, ..Self::default() };
        text::read_yaml(path)?.into_iter().for_each(|document| params.add_nodes("", document));
        Ok(params)
    }

    /// Gives a node a parameter. `name` has dots between its parts, and `value` is as ROS prints
    /// it: `0.22`, `true` or `[static_layer, inflation_layer]`.
    pub fn set(&mut self, node: &str, name: &str, value: &str) {
        let rank = self.blocks.len();
        let block = self.blocks.entry(node.to_owned());
        block.or_insert(Block { rank, values: Node::default() }).values.set(name, value);
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    fn add_nodes(&mut self, name: &str, yaml: Yaml) {
        let Yaml::Mapping(entries) = yaml else { return };
        for (key, value) in entries {
            self.has_ros_1_keys |= ROS_1_KEYS.contains(&key.as_str());
            if key == "ros__parameters" {
                self.add_values(name, "", value);
            } else {
                self.add_nodes(&join(name, '/', &key), value);
            }
        }
    }

    fn add_values(&mut self, node: &str, name: &str, yaml: Yaml) {
        match yaml {
            Yaml::Value(value) => self.set(node, name, &value),
            Yaml::Mapping(entries) => {
                for (key, value) in entries {
                    self.add_values(node, &join(name, '.', &key), value);
                }
            }
        }
    }

    pub(super) fn nodes(&self) -> Result<Nodes, String> {
        let namespace = self.namespace()?;
        let full = |name: &[&'static str]| [namespace.as_slice(), name].concat();
        let costmap = self.costmap_name(&namespace, GLOBAL_COSTMAP);
        let is_astray = |(pattern, block): &(&String, &Block)| {
            pattern.contains(GLOBAL_COSTMAP) && block.gives_robot() && !matches(pattern, &costmap)
        };
        let named = self.blocks.iter().filter_map(|(pattern, block)| {
            let name = parts(pattern).pop().filter(|name| !is_wildcard(name))?;
            let is_ours = matches(pattern, &[namespace.as_slice(), &[name]].concat());
            is_ours.then(|| (name.to_owned(), block.values.clone()))
        });
        let nodes = Nodes {
            global_costmap: self.node(&costmap),
            local_costmap: self.node(&self.costmap_name(&namespace, LOCAL_COSTMAP)),
            planner_server: self.node(&full(&["planner_server"])),
            controller_server: self.node(&full(&["controller_server"])),
            velocity_smoother: self.node(&full(&["velocity_smoother"])),
            named: named.fold(BTreeMap::new(), |mut all, (name, values)| {
                all.entry(name).or_insert_with(Node::default).merge(&values);
                all
            }),
            astray: self.blocks.iter().filter(is_astray).map(|(name, _)| name.clone()).collect(),
        };
        let telling = [&nodes.global_costmap, &nodes.planner_server, &nodes.controller_server];
        if !telling.into_iter().all(Node::is_empty) {
            return Ok(nodes);
        }
        Err(if self.blocks.is_empty() && self.has_ros_1_keys {
            "it is a ROS 1 parameter file, with no `ros__parameters`; give a Nav2 one, or give the \
             robot as a radius or a footprint instead"
        } else {
            "it has no `ros__parameters` for `global_costmap`, `planner_server` or \
             `controller_server`; give the parameters that Nav2 is launched with"
        }
        .to_owned())
    }

    /// The robot's namespace, which only its launch file knows, as the blocks' names imply it.
    fn namespace(&self) -> Result<Vec<&str>, String> {
        let implied = self.blocks.iter().filter_map(|(pattern, block)| {
            let mut parts = parts(pattern);
            let own = [GLOBAL_COSTMAP, LOCAL_COSTMAP, "planner_server", "controller_server"];
            let end = parts.iter().position(|part| own.contains(part)).or_else(|| {
                (parts.last() == Some(&"**") && block.gives_robot()).then_some(parts.len())
            })?;
            // In `/*/global_costmap`, the star stands for the costmap's own namespace.
            let is_inner = parts[end..] == [GLOBAL_COSTMAP] || parts[end..] == [LOCAL_COSTMAP];
            parts.truncate(end);
            parts.pop_if(|last| is_inner && *last == "*");
            let is_exact = !parts.iter().any(|part| is_wildcard(part));
            parts.retain(|part| *part != "**");
            Some((is_exact, parts))
        });
        let (exact, loose): (BTreeSet<_>, BTreeSet<_>) = implied.partition(|(exact, _)| *exact);
        let is_named = |(_, parts): &(bool, Vec<&str>)| parts.iter().any(|part| *part != "*");
        let named: BTreeSet<_> = exact
            .iter()
            .chain(loose.iter().filter(|one| is_named(one)))
            .map(|one| &one.1)
            .collect();
        if named.len() > 1 {
            let names: Vec<_> = named.iter().map(|parts| format!("/{}", parts.join("/"))).collect();
            let names = names.join(", ");
            return Err(format!("its nodes are in several namespaces ({names}); keep one robot's"));
        }
        Ok(named
            .into_iter()
            .chain(loose.last().map(|one| &one.1))
            .next()
            .cloned()
            .unwrap_or_default())
    }

    /// A costmap's node lies in a namespace of its own name. Where no block spells that out, the
    /// name given once can only mean the costmap.
    fn costmap_name<'a>(&self, namespace: &[&'a str], name: &'a str) -> Vec<&'a str> {
        let [nested, single] = [&[name, name][..], &[name]].map(|end| [namespace, end].concat());
        let is_named = |full: &[&str]| {
            self.blocks.keys().any(|pattern| pattern.contains(name) && matches(pattern, full))
        };
        if is_named(&single) && !is_named(&nested) { single } else { nested }
    }

    fn node(&self, name: &[&str]) -> Node {
        let reaching = self.blocks.iter().filter(|(pattern, _)| matches(pattern, name));
        let mut blocks: Vec<&Block> = reaching.map(|(_, block)| block).collect();
        blocks.sort_by_key(|block| block.rank);
        let mut node = Node::default();
        for block in blocks {
            node.merge(&block.values);
        }
        node
    }
}

impl Block {
    fn gives_robot(&self) -> bool {
        ["footprint", "robot_radius"].iter().any(|key| self.values.get(key).is_some())
    }
}

impl<'de> Deserialize<'de> for Nav2Params {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut params = Self::default();
        params.add_nodes("", Yaml::deserialize(deserializer)?);
        Ok(params)
    }
}

fn join(head: &str, separator: char, tail: &str) -> String {
    if head.is_empty() { tail.to_owned() } else { format!("{head}{separator}{tail}") }
}

fn parts(pattern: &str) -> Vec<&str> {
    pattern.split('/').filter(|part| !part.is_empty()).collect()
}

fn is_wildcard(part: &str) -> bool {
    matches!(part, "*" | "**")
}

/// `*` stands for one part of a node's full name, and `**` for any number.
fn matches(pattern: &str, name: &[&str]) -> bool {
    // Each number of the name's parts that the pattern so far can stand for, in rising order.
    let mut counts = vec![0];
    for part in parts(pattern) {
        counts = match counts.first() {
            Some(&least) if part == "**" => (least..=name.len()).collect(),
            _ => {
                let fits =
                    |&at: &usize| name.get(at).is_some_and(|&own| part == "*" || part == own);
                counts.into_iter().filter(fits).map(|count| count + 1).collect()
            }
        };
    }
    counts.last() == Some(&name.len())
}
