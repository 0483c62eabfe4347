//! A function's head, as a declaration and a definition apart from it must each spell it.

use std::ops::Range;

use super::surroundings::Surroundings;
use crate::syntax::{CxxLexer, Kind, Parsed, Symbol, is_word, tokens};
use crate::text::{Splice, take_spliced, words_in};

const ONLY_DECLARED: [&str; 7] = ["inline", "static", "virtual", "explicit", "export", "override", "final"];

pub struct Outlined {
    pub declaration: String,
    /// For the namespace that held it. Its first line keeps the indentation that it had.
    pub definition: String,
}

/// The words of a function's head outside all brackets, each with the white space that follows it or leads to it.
fn words<'f>(file: &'f Parsed, symbol: &Symbol) -> Vec<(&'f str, Range<usize>, Range<usize>)> {
    let (start, source, mut depth) = (symbol.range.start, file.source(), 0);
    let tokens = Vec::from_iter(CxxLexer::new(&file.text()[start..file.signature(symbol).end]));
    let mut words = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_attribute = token.text == "[" && tokens.get(index + 1).is_some_and(|next| next.text == "[");
        if depth == 0 && (is_attribute || token.text.starts_with(is_word)) {
            // A macro takes its arguments along, and an attribute its brackets.
            let opening = index + usize::from(!is_attribute);
            let is_macro =
                !token.text.contains(char::is_lowercase) && tokens.get(opening).is_some_and(|it| it.text == "(");
            let mut inner = 0;
            let closing = tokens[opening.min(tokens.len())..].iter().find(|it| {
                inner += i32::from(["(", "["].contains(&it.text)) - i32::from([")", "]"].contains(&it.text));
                inner == 0
            });
            let word = start + token.start..start + closing.filter(|_| is_attribute || is_macro).unwrap_or(token).end();
            let spaced = if word.start < symbol.name_range.start {
                word.start..source.text_after(word.end)
            } else {
                source.text_before(word.start)..word.end
            };
            words.push((token.text, word, spaced));
        }
        depth += i32::from(["(", "["].contains(&token.text)) - i32::from([")", "]"].contains(&token.text));
    }
    words
}

fn removals(file: &Parsed, symbol: &Symbol, is_unwanted: impl Fn(&str, &Range<usize>) -> bool) -> Vec<Splice> {
    let unwanted = words(file, symbol)
        .into_iter()
        .filter(|(text, word, _)| word.start != symbol.name_range.start && is_unwanted(text, word));
    unwanted.map(|(.., range)| Splice { range, text: String::new() }).collect()
}

/// What makes a declaration fit a definition in another unit.
pub fn without_inline(file: &Parsed, symbol: &Symbol, is_member: bool) -> Vec<Splice> {
    removals(file, symbol, |word, _| word == "inline" || word.contains("INLINE") || word == "static" && !is_member)
}

/// What lets a header hold the function's definition.
pub fn inlined(file: &Parsed, symbol: &Symbol) -> Option<Splice> {
    let is_enough = |word: &str| ["inline", "static", "template", "constexpr", "consteval"].contains(&word);
    let start = file.signature(symbol).start;
    let text = if file.language().conventions.needs_no_parameters { "static inline " } else { "inline " };
    (!words(file, symbol).iter().any(|(word, ..)| is_enough(word)))
        .then(|| Splice { range: start..start, text: text.to_owned() })
}

/// Whether it is a variable that can change, or a function that keeps one.
pub fn has_state(file: &Parsed, symbol: &Symbol) -> bool {
    let is_fixed = |text: &str| {
        let head = text.split(['=', ';', '(', '{']).next().unwrap_or(text);
        tokens(head).any(|it| it == "constexpr")
            || tokens(head.rsplit('*').next().unwrap_or(head)).any(|it| it == "const")
    };
    match &symbol.body {
        Some(body) => {
            let code = &file.text()[body.range.clone()];
            CxxLexer::new(code).any(|token| token.text == "static" && !is_fixed(&code[token.start..]))
        }
        None => symbol.kind == Kind::Variable && !is_fixed(&file.text()[symbol.range.clone()]),
    }
}

pub fn declaration_of(file: &Parsed, symbol: &Symbol, mut splices: Vec<Splice>) -> String {
    take_spliced(file.text(), symbol.range.start..file.signature(symbol).end, &mut splices) + ";"
}

/// Fails with the reason why its callers need its body.
pub fn outlined(file: &Parsed, symbol: &Symbol, around: &Surroundings) -> Result<Outlined, String> {
    let (all, parameters) = (words(file, symbol), file.parameters(symbol).ok_or("it has no parameters")?);
    let before = &all[..all.partition_point(|(_, word, _)| word.start < symbol.name_range.start)];
    let has = |wanted: &str| before.iter().any(|(word, ..)| *word == wanted);
    let has_trailing_type = file.text()[parameters.list.inside.end..file.signature(symbol).end].contains("->");
    let is_generic = parameters.list.items.iter().any(|it| words_in(&file.text()[it.clone()]).any(|it| it == "auto"));
    if around.is_template || is_generic {
        return Err("it is a template".to_owned());
    } else if let Some(word) = ["constexpr", "consteval", "friend"].into_iter().find(|word| has(word)) {
        return Err(format!("it is declared `{word}`"));
    } else if has("auto") && !has_trailing_type {
        return Err("its return type is deduced".to_owned());
    } else if around.classes.iter().any(String::is_empty) || around.namespace_path().is_none() {
        return Err("it lies in a class or namespace that has no name".to_owned());
    }
    let is_annotation = |word: &str, range: &Range<usize>| {
        let is_needed = ["NOEXCEPT", "NOTHROW", "CALL"].iter().any(|it| word.contains(it));
        file.masked_in(range.clone()).next().is_some() && !word.contains(char::is_lowercase) && !is_needed
    };
    let mut splices = removals(file, symbol, |word, range| {
        word == "[" || ONLY_DECLARED.contains(&word) || is_annotation(word, range)
    });
    for (item, parameter) in parameters.list.items.iter().zip(&parameters.each).filter(|(_, it)| it.has_default) {
        splices.push(Splice { range: file.source().text_before(parameter.typed.end)..item.end, text: String::new() });
    }
    let qualifier = |depth: usize| String::from_iter(around.classes[..depth].iter().map(|class| format!("{class}::")));
    let mut insert = |at: usize, text: String| splices.push(Splice { range: at..at, text });
    // A return type stands before the class is named, and so outside its scope.
    let classes = Vec::from_iter(
        std::iter::successors(file.outline().parent(symbol), |it| file.outline().parent(it)).take(around.classes.len()),
    );
    for (word, range, _) in before.iter().filter(|(_, range, _)| !file.text()[..range.start].ends_with("::")) {
        let has_it = |class: &&Symbol| {
            file.outline().members(Some(class)).iter().any(|it| it.name == *word && !it.kind.is_callable())
        };
        classes
            .iter()
            .position(has_it)
            .into_iter()
            .for_each(|inner| insert(range.start, qualifier(classes.len() - inner)));
    }
    insert(symbol.name_range.start, qualifier(classes.len()));
    let definition = take_spliced(file.text(), symbol.range.clone(), &mut splices);
    Ok(Outlined {
        declaration: declaration_of(file, symbol, without_inline(file, symbol, !classes.is_empty())),
        definition: format!("{}{definition}", file.source().indentation_at(symbol.range.start)),
    })
}

/// Whether the file also declares the class without defining it, as `struct Node;` does.
pub fn declares_ahead(file: &Parsed, class: &Symbol) -> bool {
    let words = Vec::from_iter([""].into_iter().chain(tokens(&file.text()[..class.range.start])));
    words
        .windows(4)
        .any(|it| it[0] != "friend" && ["class", "struct"].contains(&it[1]) && it[2..] == [&*class.name, ";"])
}
