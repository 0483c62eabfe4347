//! Files written once for both sides of an edit: `«old¦new»` marks what changes. A file that is empty is not there.

use regex::Regex;
use serde_json::{Value, json};

use super::{Dryfit, Project, Reply};

pub type Files<'a> = &'a [(&'a str, &'a str)];

fn side(text: &str, group: &str) -> String {
    Regex::new("(?s)«(.*?)¦(.*?)»").unwrap().replace_all(text, group).into_owned()
}

/// The project that `make` gives for the old side.
pub fn before(make: fn(Files<'_>) -> Project, files: Files<'_>) -> Project {
    let texts = Vec::from_iter(files.iter().map(|(path, text)| (*path, side(text, "$1"))));
    make(&Vec::from_iter(texts.iter().filter(|it| !it.1.is_empty()).map(|(path, text)| (*path, text.as_str()))))
}

/// The steps give the new side, and one undo the old. So it is again with a BOM and CRLF. Gives the first reply.
#[track_caller]
pub fn ensure_changes(dryfit: &mut Dryfit, project: &Project, files: Files<'_>, steps: &[Value]) -> Reply {
    let mut change = |saved: fn(String) -> String| {
        let old = files.iter().map(|(path, text)| (path, side(text, "$1"))).filter(|(_, old)| !old.is_empty());
        old.for_each(|(path, old)| project.write(path, saved(old)));
        let start = project.snapshot();
        let reply = dryfit.edit(steps.to_vec());
        reply.is("applied");
        for (path, text) in files {
            let found = std::fs::read_to_string(project.path(path)).unwrap_or_default();
            let (new, has_bom) = (side(text, "$2"), found.starts_with('\u{FEFF}'));
            let wanted = if new.is_empty() { new } else { saved(new) };
            let is_new = side(text, "$1").is_empty() && !has_bom;
            let wanted = if is_new { wanted.trim_start_matches('\u{FEFF}') } else { &wanted };
            assert_eq!(found, wanted, "{path}, after {}", reply.text);
        }
        dryfit.call("undo", json!({"check": "off"})).is("applied");
        assert_eq!(project.snapshot(), start);
        reply
    };
    let reply = change(|text| text);
    change(|text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")));
    reply
}
