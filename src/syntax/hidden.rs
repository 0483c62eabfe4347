//! Whether an edit stays inside function bodies that no other file can see.

use std::ops::Range;

use super::language::Version;
use super::{Parsed, Symbol};

/// True only if the texts differ solely inside bodies that provably cannot affect another file.
pub fn hidden_bodies(before: &Parsed, after: &Parsed) -> bool {
    if !std::ptr::eq(before.language(), after.language()) {
        return false;
    }
    let hides_body = before.language().hooks.hides_body.unwrap_or(is_sealed_alike);
    let (old, new) = (outermost_functions(before), outermost_functions(after));
    let is_sound = |file: &Parsed, function: &Symbol| {
        file.node(&function.node).is_some_and(|node| !node.has_error()) && !file.is_in_doubt(function, &function.range)
    };
    let (mut old_at, mut new_at) = (0, 0);
    for ((old, old_body), (new, new_body)) in old.iter().zip(&new) {
        let same_between = before.text()[old_at..old_body.start] == after.text()[new_at..new_body.start];
        let same_body = before.text()[old_body.clone()] == after.text()[new_body.clone()];
        let is_hidden = || is_sound(before, old) && is_sound(after, new) && hides_body((before, old), (after, new));
        if !same_between || !(same_body || is_hidden()) {
            return false;
        }
        (old_at, new_at) = (old_body.end, new_body.end);
    }
    before.text()[old_at..] == after.text()[new_at..] && super::gate(Some(before), after).is_empty()
}

fn is_sealed_alike(old: Version, new: Version) -> bool {
    let [old, new] = [old, new].map(|(file, function)| file.seal(file.node(&function.node)?));
    old.is_some() && old == new
}

/// Closures are left out: the type of the variable that holds one can depend on its body.
fn outermost_functions(file: &Parsed) -> Vec<(&Symbol, Range<usize>)> {
    let mut functions: Vec<(&Symbol, Range<usize>)> = Vec::new();
    for symbol in file.outline().symbols().iter().filter(|symbol| symbol.kind.is_callable() && symbol.value.is_none()) {
        let is_outermost = |body: &Range<usize>| functions.last().is_none_or(|(_, last)| last.end <= body.start);
        if let Some(body) = symbol.body.as_ref().map(|body| body.range.clone()).filter(is_outermost) {
            functions.push((symbol, body));
        }
    }
    functions
}
