//! pyright's objections that the project's own checks would not make.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use tree_sitter::Node;

use super::settings::Settings;
use crate::check::{Finding, Suspect, Weight};
use crate::syntax::Parsed;
use crate::text::words_in;

pub fn weigh(suspect: &Suspect<'_>, settings: &Settings, files: impl FnOnce() -> Vec<Arc<Path>>) -> Weight {
    let error = suspect.error;
    if suspect.is_written && settings.leaves_out(&error.path) && !could_not_run(error) {
        return Weight::Warning("the project does not type-check this file");
    }
    let is_pyright_s = settings.is_for_pyright() && !settings.leaves_out(&error.path);
    if suspect.is_written && !is_pyright_s && is_optional_import(suspect) {
        return match settings.has_checker() && !settings.leaves_out(&error.path) {
            true => {
                Weight::Blind("an optional import does not resolve, which the project's checker may refuse".to_owned())
            }
            false => Weight::Warning("the code allows for an import that fails"),
        };
    }
    if !settings.has_checker() && unknown_attribute(error).is_some_and(|name| is_assigned(suspect, name, &files())) {
        return Weight::Warning("the project has no type checker, and its code assigns that attribute");
    }
    Weight::Rejects
}

/// Bad syntax, an undefined name, an unresolved import, or arguments that do not fit in number or name.
pub fn could_not_run(error: &Finding) -> bool {
    match error.code.as_deref() {
        None | Some("reportUndefinedVariable" | "reportUnboundVariable" | "reportMissingImports") => true,
        Some("reportCallIssue") => !["No overloads", "is not callable"].iter().any(|it| error.message.contains(it)),
        Some("reportAttributeAccessIssue") => {
            ["unknown import symbol", "not a known attribute of module"].iter().any(|it| error.message.contains(it))
        }
        Some(_) => false,
    }
}

/// One of an installed package, right in a `try` that catches `ImportError`, or in its handler.
fn is_optional_import(Suspect { error, texts, graph, .. }: &Suspect<'_>) -> bool {
    let is_about_import = error.is_unresolved() || error.message.contains("unknown import symbol");
    let source = texts.source(&error.path).ok().filter(|_| is_about_import);
    let Some(file) = source.and_then(|source| Parsed::new(&error.path, source)) else { return false };
    let at = file.source().offset(error.range.start);
    let around = std::iter::successors(file.tree().root_node().descendant_for_byte_range(at, at), Node::parent);
    let mut around =
        around.skip_while(|node| !node.kind().starts_with("import_") || !node.kind().ends_with("statement"));
    let Some(import) = around.next().map(|statement| &file.text()[statement.byte_range()]) else { return false };
    let links = graph.iter().flat_map(|graph| graph.links(&error.path));
    let mut own = links.filter(|link| link.target().is_some() && !link.written.is_empty());
    let catches = |handler: Node| {
        let caught = handler.named_child(0).filter(|_| handler.kind() == "except_clause");
        let mut words = caught.into_iter().flat_map(|caught| words_in(&file.text()[caught.byte_range()]));
        words.any(|word| word == "ImportError" || word == "ModuleNotFoundError")
    };
    let holder = around.find(|node| !["block", "except_clause"].contains(&node.kind()));
    !import.starts_with("from .")
        && !own.any(|link| import.contains(&*link.written))
        && holder.is_some_and(|holder| holder.named_children(&mut holder.walk()).any(catches))
}

/// Whether a checker may take some code for switched off. Only pyright tells which.
pub fn has_conditions(text: &str) -> bool {
    ["platform", "version_info", "os.name", "not TYPE_CHECKING"].iter().any(|words| text.contains(words))
}

/// By default mypy does not look into a function that has no annotation.
pub fn has_code_that_mypy_skips(text: &str) -> bool {
    static BARE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bdef \w+\s*\([^:]*\)\s*:").expect("a valid pattern"));
    BARE.is_match(text) || ["ignore-errors", "no_type_check"].iter().any(|words| text.contains(words))
}

fn unknown_attribute(error: &Finding) -> Option<&str> {
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"Attribute "(\w+)" is unknown|"(\w+)" is not a known attribute of module"#)
            .expect("a valid pattern")
    });
    let found = UNKNOWN.captures(&error.message)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// What some class assigns to itself does not excuse a use that the edit has broken by taking it from another.
fn is_assigned(suspect: &Suspect<'_>, name: &str, files: &[Arc<Path>]) -> bool {
    let pattern = format!(r#"(\w*)\.{name}\s*(?::[^=\n]+)?=[^=]|setattr\(([^,]+),\s*["']{name}["']"#);
    let Ok(assignment) = Regex::new(&pattern) else { return false };
    let counts =
        |found: regex::Captures| suspect.is_written || found.get(1).is_none_or(|owner| owner.as_str() != "self");
    let mut sources = files.iter().filter_map(|file| suspect.texts.source(file).ok());
    sources.any(|source| assignment.captures_iter(source.text()).any(counts))
}
