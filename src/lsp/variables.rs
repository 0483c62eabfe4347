//! The `{name}`s in a profile, and a `~/` at the start of a value.

use std::collections::BTreeMap;

use serde_json::Value;

use super::installation::Installation;
use super::{Launch, Project};

/// These stand for nothing where no toolchain gives them a value.
const OPTIONAL: [&str; 3] = ["database", "interpreter", "site_packages"];

/// Each name stands for any number of paths, as the server sees them.
#[derive(Debug)]
pub struct Variables {
    paths: BTreeMap<String, Vec<String>>,
    home: Option<String>,
}

impl Variables {
    pub fn gather(project: &Project, installation: &Installation, launch: &Launch) -> Self {
        let Installation { launcher, needs, .. } = installation;
        let mut paths = BTreeMap::from(OPTIONAL.map(|name| (name, Vec::new())));
        paths.insert("root", vec![project.root.clone()]);
        paths.extend(needs.iter().map(|(name, path)| (name.as_str(), vec![path.clone()])));
        paths.extend(launch.variables.clone());
        let seen = paths
            .iter()
            .map(|(name, paths)| (format!("{{{name}}}"), paths.iter().map(|path| launcher.to_guest(path)).collect()));
        Self { paths: seen.collect(), home: launcher.home() }
    }

    /// The text once for each path that its variable stands for, so not at all for one that stands for none.
    pub fn expand(&self, text: &str) -> Vec<String> {
        let at_home = self.home.as_ref().zip(text.strip_prefix("~/")).map(|(home, rest)| format!("{home}/{rest}"));
        let text = at_home.as_deref().unwrap_or(text);
        match self.paths.iter().find(|(name, _)| text.contains(*name)) {
            Some((name, paths)) => paths.iter().map(|path| text.replace(name, path)).collect(),
            None => vec![text.to_owned()],
        }
    }

    pub fn fill(&self, value: &Value) -> Value {
        self.spread(value).into_iter().next().unwrap_or_default()
    }

    fn spread(&self, value: &Value) -> Vec<Value> {
        match value {
            Value::String(text) => self.expand(text).into_iter().map(Value::String).collect(),
            Value::Array(items) => vec![items.iter().flat_map(|item| self.spread(item)).collect()],
            Value::Object(fields) => vec![fields.iter().map(|(key, value)| (key.clone(), self.fill(value))).collect()],
            other => vec![other.clone()],
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_variable_spreads_into_a_list_and_an_empty_one_leaves_it() {
        let paths = [("{two}".into(), vec!["a".into(), "b".into()]), ("{none}".into(), vec![])].into();
        let variables = Variables { paths, home: Some("/me".into()) };
        let filled = variables.fill(&json!({ "list": ["-I{two}", "--dir={none}", "{other}", "~/x"], "one": "{two}" }));
        assert_eq!(filled, json!({ "list": ["-Ia", "-Ib", "{other}", "/me/x"], "one": "a" }));
    }
}
