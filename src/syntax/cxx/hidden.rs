//! Which function bodies the code that imports a file cannot see.

use super::lex::{Class, Lexer, Token};
use super::spelling::is_macro;
use super::{DirectiveKind, scan_cxx};
use crate::syntax::language::Version;
use crate::syntax::{Kind, Parsed, Symbol};

pub fn hides_body(old: Version, new: Version) -> bool {
    is_compiled_once(old) && is_compiled_once(new) && directives(old).eq(directives(new))
}

fn is_compiled_once((file, function): Version) -> bool {
    let outline = file.outline();
    let around = std::iter::successors(outline.parent(function), |outer| outline.parent(outer));
    // A member that is defined in its class is inline, except in a module.
    let is_exposed_by_type = around.filter(|outer| outer.kind != Kind::Module).any(|outer| {
        !is_in_module(&file.text()[..outer.range.start]) || header(file, outer).any(|token| exposes_body(&token))
    });
    // An earlier declaration can make it inline, too.
    let mut declarations =
        outline.symbols().iter().filter(|other| other.name == function.name && other.kind.is_callable());
    !is_exposed_by_type && !declarations.any(|declaration| header(file, declaration).any(|token| exposes_body(&token)))
}

fn is_in_module(above: &str) -> bool {
    !above.contains("extern \"C")
        && scan_cxx(above).iter().any(|line| matches!(line.kind, DirectiveKind::Module { .. }))
}

fn header<'a>(file: &'a Parsed, function: &Symbol) -> Lexer<'a> {
    let end = function.body.as_ref().map_or(function.range.end, |body| body.range.start);
    Lexer::new(&file.text()[function.range.start..end])
}

/// A macro may stand for any of these words.
pub(super) fn exposes_body(token: &Token) -> bool {
    let is_specifier = matches!(token.text, "constexpr" | "consteval" | "template" | "auto" | "friend");
    is_specifier || token.text.contains("inline") || token.class == Class::Preprocessor || is_macro(token)
}

fn directives<'a>((file, function): Version<'a>) -> impl Iterator<Item = &'a str> {
    let text = &file.text()[function.range.clone()];
    // What a `_Pragma` does is in its argument, so the rest of the body must be the same.
    Lexer::new(text).filter_map(move |token| match token.class {
        Class::Preprocessor => Some(token.text),
        _ => matches!(token.text, "_Pragma" | "__pragma").then(|| &text[token.start..]),
    })
}
