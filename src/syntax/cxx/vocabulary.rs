//! What a file's code spells, and what it does to the text of the files around it.

use super::lex::{Class, Lexer, Token};
use super::scan::guard_start;
use crate::text::{Word, Words};

/// A macro with one of these may declare more than it seems to.
#[rustfmt::skip]
const STRUCTURAL: [&str; 19] = [
    ";", "{", "}", "virtual", "override", "final", "friend", "operator", "namespace", "template", "typedef", "using",
    "class", "struct", "union", "enum", "public", "private", "protected",
];

#[derive(Debug, Default)]
pub struct Vocabulary {
    /// Outside comments and `#include` lines.
    pub words: Words,
    /// Each `#define` and `#undef`.
    pub macros: Vec<Macro>,
    /// A second `#include` of it adds nothing.
    pub is_guarded: bool,
    /// Where its first code or `#pragma` stands. What it includes after that is read in another context.
    pub first_code: Option<usize>,
    /// Where its last code stands. What it includes after that sees all of it.
    pub last_code: Option<usize>,
    /// What its explicit instantiations of classes spell.
    pub instantiates: Words,
    /// One of its macros makes such an instantiation.
    pub may_instantiate_any: bool,
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Word,
    pub body: Words,
    /// It has a `##`.
    pub pastes: bool,
    pub is_structural: bool,
    /// It leaves a brace open that is no namespace's, so that what follows may lie in a class or a function.
    pub opens_block: bool,
}

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let tokens = Vec::from_iter(Lexer::new(text));
        let is_once = |token: &Token| token.keyword() == "pragma" && token.arguments().any(|it| it.text == "once");
        let is_code = |token: &&Token| match token.class {
            Class::Preprocessor => token.keyword() == "pragma" && !is_once(token),
            _ => !matches!(token.text, "module" | ";"),
        };
        let guard = guard_start(text).and_then(|start| tokens.iter().position(|token| token.start == start));
        let guard_end = guard.and_then(|at| super::conditionals::group_end(&tokens, at));
        let definitions = || tokens.iter().filter(|token| matches!(token.keyword(), "define" | "undef"));
        Self {
            words: Words::of(tokens.iter().filter(|token| token.keyword() != "include").map(|token| token.text)),
            macros: definitions().filter_map(Macro::of).collect(),
            is_guarded: tokens.iter().any(is_once) || guard_end.is_some_and(|end| end + 1 == tokens.len()),
            first_code: tokens.iter().find(is_code).map(|token| token.start),
            last_code: tokens.iter().rfind(|token| token.class != Class::Preprocessor).map(|token| token.start),
            instantiates: Words::of(instantiations(&tokens).flatten().map(|token| token.text)),
            may_instantiate_any: definitions()
                .any(|line| instantiations(&Vec::from_iter(line.arguments())).next().is_some()),
        }
    }
}

/// Each from `template` to its semicolon.
fn instantiations<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let starts = (0..tokens.len()).filter(move |&at| {
        word(at) == "template"
            && matches!(word(at + 1), "class" | "struct" | "union")
            && word(at.wrapping_sub(1)) != "extern"
    });
    starts.filter_map(|at| tokens[at..].split(|token| token.text == ";").next())
}

impl Macro {
    fn of(line: &Token) -> Option<Self> {
        let tokens = Vec::from_iter(line.arguments().skip(1));
        let (name, mut body) = tokens.split_first()?;
        let mut parameters = &body[..0];
        if body.first().is_some_and(|open| open.text == "(" && open.start == name.end()) {
            (parameters, body) = body.split_at(body.iter().position(|token| token.text == ")")? + 1);
        }
        let count = |text: &str| body.iter().filter(|token| token.text == text).count();
        let is_own = |token: &&Token| parameters.iter().all(|parameter| parameter.text != token.text);
        Some(Self {
            name: Word::of(name.text),
            body: Words::of(body.iter().filter(is_own).map(|token| token.text)),
            pastes: body.windows(2).any(|pair| pair[0].text == "#" && pair[1].text == "#"),
            is_structural: body.iter().any(|token| STRUCTURAL.contains(&token.text)),
            opens_block: count("{") > count("}") + count("namespace") + count("extern") + count("export"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macros_are_told_by_what_they_can_do() {
        let text = "#pragma once\n#include \"order.h\"\n#define GET(x) get_##x\n#define BEGIN(x) struct x {\n\
                    #define OPEN namespace a {\n// remark\ntemplate class Box<int>;\nextern template class Bag<int>;\n";
        let found = Vocabulary::of(text);
        let facts = Vec::from_iter(found.macros.iter().map(|it| (it.pastes, it.is_structural, it.opens_block)));
        assert_eq!(facts, [(true, false, false), (false, true, true), (false, true, false)]);
        assert!(found.is_guarded && !found.words.has_any(&["order", "remark"].map(Word::of)));
        assert!(found.instantiates.has(Word::of("Box")) && !found.instantiates.has(Word::of("Bag")));
        assert_eq!(found.first_code, text.find("template"));
    }
}
