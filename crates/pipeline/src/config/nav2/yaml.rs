//! A parameter file's tree, with its order and its repeated keys, on which ROS's merging depends.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

pub(super) enum Yaml {
    /// A scalar or a list, as ROS prints it.
    Value(String),
    Mapping(Vec<(String, Yaml)>),
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyYaml)
    }
}

struct AnyYaml;

macro_rules! scalars {
    ($($method:ident: $kind:ty),+) => {$(
        fn $method<E: Error>(self, value: $kind) -> Result<Yaml, E> {
            Ok(Yaml::Value(value.to_string()))
        }
    )+};
}

impl<'de> Visitor<'de> for AnyYaml {
    type Value = Yaml;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ROS parameters")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    /// A key without a value sets nothing.
    fn visit_unit<E: Error>(self) -> Result<Yaml, E> {
        Ok(Yaml::Mapping(Vec::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Yaml, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(match item {
                Yaml::Value(text) => text,
                Yaml::Mapping(_) => "{...}".to_owned(),
            });
        }
        Ok(Yaml::Value(format!("[{}]", items.join(", "))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Yaml, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Yaml::Mapping)
    }
}
