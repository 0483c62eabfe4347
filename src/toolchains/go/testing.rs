//! The functions that `go test` calls by their names. With one of another signature, it runs no test of the package.

use std::ops::Range;

use tree_sitter::Node;

use crate::syntax::{Parsed, named_parts};

/// How a name starts, and the type in `testing` to which its one parameter points.
const KINDS: [(&str, &str); 3] = [("Test", "T"), ("Benchmark", "B"), ("Fuzz", "F")];
pub const MAIN: &str = "TestMain";

pub fn wrong_signatures(file: &Parsed) -> Vec<(Range<usize>, String)> {
    let fault = |function: Node<'_>| {
        let name = function.child_by_field_name("name")?;
        let (spelled, taken) = (file.text_of(name), only_parameter(file, function));
        let wanted = wanted_by(spelled)?;
        let wanted = if spelled == MAIN && taken != Some(wanted) { "M" } else { wanted };
        let message = || format!("go test needs the signature func {spelled}(*testing.{wanted})");
        (taken != Some(wanted)).then(|| (name.byte_range(), message()))
    };
    named_parts(file.tree().root_node())
        .filter(|node| node.kind() == "function_declaration")
        .filter_map(fault)
        .collect()
}

fn wanted_by(name: &str) -> Option<&'static str> {
    let fits = |start| name.strip_prefix(start).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    KINDS.into_iter().find_map(|(start, wanted)| fits(start).then_some(wanted))
}

/// The name of the type that it points to, if the function has nothing else. `go test` ignores the package too.
fn only_parameter<'t>(file: &'t Parsed, function: Node<'t>) -> Option<&'t str> {
    let is_empty = |list: Node<'_>| list.kind() == "parameter_list" && named_parts(list).next().is_none();
    let has = |field| function.child_by_field_name(field).is_some_and(|part| !is_empty(part));
    let [parameter] = Vec::from_iter(named_parts(function.child_by_field_name("parameters")?))[..] else { return None };
    let is_one = parameter.kind() == "parameter_declaration" && named_parts(parameter).count() <= 2;
    let pointer =
        parameter.child_by_field_name("type").filter(|_| is_one && !has("result") && !has("type_parameters"))?;
    file.text_of(pointer).strip_prefix('*')?.rsplit('.').next().map(str::trim)
}
