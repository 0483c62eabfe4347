//! Function bodies that do not belong in a module's interface, read from clangd's AST. Pure.
//!
//! Any change to such a body rebuilds every importer, which in an implementation unit it would not.

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;

use crate::text::Position;

const FUNCTIONS: &[&str] = &["Function", "CXXMethod", "CXXConstructor", "CXXDestructor", "CXXConversion"];
const BODIES: &[&str] = &["Compound", "CXXTry", "CoroutineBody"];
const BRANCHES: &[&str] = &["If", "Switch", "For", "CXXForRange", "While", "Do"];
const MIN_BRANCHES: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub lines: usize,
    pub statements: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub struct HeavyBody {
    pub name: String,
    pub position: Position,
    /// From brace to brace.
    pub lines: usize,
    pub statements: usize,
    pub branches: usize,
}

/// In file order. Templates and constant functions are left out, since importers need their bodies.
pub fn heavy_bodies(ast: &Value, least: Thresholds) -> Vec<HeavyBody> {
    let (mut found, mut pending) = (Vec::new(), vec![ast]);
    while let Some(node) = pending.pop() {
        if is(node, "declaration", FUNCTIONS) {
            found.extend(measure(node).filter(|_| !is_constant(node)));
        } else if !node["kind"].as_str().is_some_and(|kind| kind.contains("Template")) {
            pending.extend(children(node).iter().rev().filter(|child| child["role"] == "declaration"));
        }
    }
    found.retain(|body| {
        body.lines >= least.lines || body.statements >= least.statements || body.branches >= MIN_BRANCHES
    });
    found
}

fn measure(function: &Value) -> Option<HeavyBody> {
    let range = |node: &Value| Range::<Position>::deserialize(&node["range"]).ok();
    let body = children(function).iter().find(|child| is(child, "statement", BODIES))?;
    let (mut statements, mut branches, mut pending) = (0, 0, vec![body]);
    while let Some(node) = pending.pop() {
        branches += usize::from(is(node, "statement", BRANCHES));
        if is(node, "statement", &["Compound"]) {
            statements += children(node).len();
        }
        pending.extend(children(node));
    }
    let Range { start, end } = range(body)?;
    // A destructor and a conversion have their names only in the source.
    let name = function["detail"].as_str().or(function["kind"].as_str())?.to_owned();
    let lines = end.line.saturating_sub(start.line) as usize + 1;
    Some(HeavyBody { name, position: range(function)?.start, lines, statements, branches })
}

/// clangd tells this only in the line that clang's own dump would print, as in `... line:7:5 constexpr f 'int ()'`.
fn is_constant(function: &Value) -> bool {
    function["arcana"]
        .as_str()
        .is_some_and(|dump| dump.split(' ').any(|word| word == "constexpr" || word == "consteval"))
}

fn is(node: &Value, kind: &str, kinds: &[&str]) -> bool {
    node["role"] == kind && kinds.iter().any(|kind| node["kind"] == *kind)
}

fn children(node: &Value) -> &[Value] {
    node["children"].as_array().map_or(&[], Vec::as_slice)
}
