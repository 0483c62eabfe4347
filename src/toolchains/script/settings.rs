//! Whether a change to a JSON file alters how scripts are compiled or resolved.

use std::path::Path;

use serde_json::Value;

use crate::files::FileChange;
use crate::ops::File;

const RESOLVING: [&str; 7] = ["main", "module", "types", "typings", "exports", "imports", "typesVersions"];

pub fn differ(path: &Path, change: &FileChange) -> bool {
    let read = |file: &Option<File>| {
        let parsed = jsonc_parser::parse_to_serde_value(file.as_ref()?.source().text(), &Default::default());
        parsed.ok()
    };
    let [old, new]: [Value; 2] = [&change.before, &change.after].map(|file| read(file).unwrap_or_default());
    match path.file_name().unwrap_or_default().to_string_lossy() {
        name if name == "package.json" => {
            ["name", "type"].iter().any(|key| old[key] != new[key])
                || RESOLVING
                    .iter()
                    .any(|key| old[key].is_null() != new[key].is_null() || !only_grows(&old[key], &new[key]))
        }
        name => {
            let has_options = [&old, &new].iter().any(|it| it.get("compilerOptions").is_some());
            old != new && (name.starts_with("tsconfig") || name.starts_with("jsconfig") || has_options)
        }
    }
}

/// A new entry point takes nothing from the old ones. A new condition of an old one may.
fn only_grows(old: &Value, new: &Value) -> bool {
    match (old.as_object(), new.as_object()) {
        (Some(old), Some(new)) => {
            let is_entry_point = |key: &String| key.starts_with(['.', '#']) || new[key].is_array();
            old.iter().all(|(key, value)| new.get(key).is_some_and(|kept| only_grows(value, kept)))
                && new.keys().all(|key| old.contains_key(key) || is_entry_point(key))
        }
        _ => old == new,
    }
}
