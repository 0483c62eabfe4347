//! The set `index` and `search_symbols`, on a machine that has no language server.

mod ignored;
mod lsp;
mod search;
mod structure;
mod upkeep;

use serde_json::Value;

use crate::client::{Dryfit, Project};

fn start(files: &[(&str, &str)]) -> (Project, Dryfit) {
    let project = Project::new(files);
    let dryfit = project.start_without_servers(&[]);
    (project, dryfit)
}

/// What stands at a JSON pointer in each item of a list, joined by spaces.
#[track_caller]
fn each(list: &Value, pointer: &str) -> String {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter();
    let values = items.map(|item| item.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {item}")));
    values.map(|value| value.as_str().map_or(value.to_string(), str::to_owned)).collect::<Vec<_>>().join(" ")
}
