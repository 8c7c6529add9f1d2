//! One node's parameters, and how ROS spells their values.

use std::collections::BTreeMap;

/// Values by their dotted names: ROS treats `a: {b: 1}` and `a.b: 1` alike.
#[derive(Clone, Debug, Default)]
pub(super) struct Node(BTreeMap<String, String>);

/// A parameter by its full name.
#[derive(Clone)]
pub(super) struct Parameter {
    pub key: String,
    pub text: String,
}

impl Node {
    pub fn set(&mut self, key: &str, value: &str) {
        self.0.insert(key.to_owned(), value.trim().to_owned());
    }

    pub fn merge(&mut self, later: &Self) {
        self.0.extend(later.0.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Removes a parameter, so that what is left at the end is what was ignored.
    pub fn take(&mut self, key: &str) -> Option<Parameter> {
        self.0.remove_entry(key).map(|(key, text)| Parameter { key, text })
    }

    pub fn take_from(&mut self, plugin: &str, key: &str) -> Option<Parameter> {
        self.take(&format!("{plugin}.{key}"))
    }

    /// A plugin's type in lower case, or nothing if it is not written.
    pub fn type_of(&self, plugin: &str) -> String {
        self.get(&format!("{plugin}.plugin")).unwrap_or_default().to_lowercase()
    }

    /// The plugins in the list `key`, with `usual` first: Nav2's behaviour trees ask for that one
    /// unless told otherwise.
    pub fn take_plugins(&mut self, key: &str, usual: &str) -> Result<Vec<String>, String> {
        let mut names = self.take(key).map_or(Ok(Vec::new()), |list| list.required_items())?;
        names.sort_by_key(|name| name != usual);
        Ok(if names.is_empty() { vec![usual.to_owned()] } else { names })
    }

    /// Removes what is left under `prefix`, and lists the next part of each name.
    pub fn drain(&mut self, prefix: &str) -> Vec<String> {
        let drained = self.0.extract_if(.., |key, _| key.starts_with(prefix));
        let next_part = |key: &str| key[prefix.len()..].split('.').next().map(str::to_owned);
        let mut names: Vec<_> = drained.filter_map(|(key, _)| next_part(&key)).collect();
        names.dedup();
        names
    }
}

impl Parameter {
    /// What Nav2 assumes where `key` is not written.
    pub fn default_of(key: &str, value: &str) -> Self {
        Self { key: format!("{key}'s default"), text: value.to_owned() }
    }

    pub fn number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn switch(&self) -> Option<bool> {
        match self.text.to_lowercase().as_str() {
            "true" | "yes" | "y" | "on" => Some(true),
            "false" | "no" | "n" | "off" => Some(false),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<Vec<String>> {
        let items = self.text.strip_prefix('[')?.strip_suffix(']')?.split(',');
        let items = items.map(|item| item.trim().trim_matches(['"', '\'']).to_owned());
        Some(items.filter(|item| !item.is_empty()).collect())
    }

    /// For a list of plugins, any of which may bear on safety.
    pub fn required_items(&self) -> Result<Vec<String>, String> {
        self.items().ok_or_else(|| format!("{}; write it as a list of names", self.unreadable()))
    }

    pub fn unreadable(&self) -> String {
        format!("`{}` is {:?}, which cannot be read", self.key, self.text)
    }
}
