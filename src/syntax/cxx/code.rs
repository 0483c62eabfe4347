//! The tokens that the grammar sees, read by their index. An index outside them gives an empty word.

use std::ops::Range;

use super::lex::{Class, Token, is_keyword};

/// No bracket's partner, and no head of a declaration, is looked for further than this many tokens.
pub const REACH: usize = 400;

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub tokens: &'a [Token<'a>],
    pub is_cpp: bool,
}

impl<'a> Code<'a> {
    pub fn word(self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn before(self, at: usize) -> &'a str {
        self.word(at.wrapping_sub(1))
    }

    pub fn is(self, at: usize, test: impl Fn(&Token) -> bool) -> bool {
        self.tokens.get(at).is_some_and(test)
    }

    pub fn is_word(self, at: usize) -> bool {
        self.is(at, |token| token.class == Class::Word)
    }

    /// A word that is no keyword.
    pub fn is_name(self, at: usize) -> bool {
        self.is_word(at) && !is_keyword(self.word(at))
    }

    pub fn is_literal(self, at: usize) -> bool {
        self.is(at, |token| token.class == Class::Literal)
    }

    /// Whether these tokens stand at `at`.
    pub fn has(self, at: usize, words: &[&str]) -> bool {
        words.iter().enumerate().all(|(ahead, word)| self.word(at.wrapping_add(ahead)) == *word)
    }

    /// The text that `tokens` cover. They must not be empty.
    pub fn span(self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end()
    }

    /// The first of `words` from `at` on.
    pub fn find(self, at: usize, words: &[&str]) -> Option<usize> {
        (at..self.tokens.len().min(at + REACH)).find(|&at| words.contains(&self.word(at)))
    }

    /// The index after the brackets that open at `at`, or `at` itself where none do.
    pub fn skip(self, at: usize, open: &str, close: &str) -> usize {
        if self.word(at) != open {
            return at;
        }
        let (mut depth, mut inner) = (0, 0);
        for (end, token) in self.tokens.iter().enumerate().skip(at).take(REACH) {
            match token.text {
                // Inside parentheses, `<` and `>` compare.
                "(" if open == "<" => inner += 1,
                ")" if open == "<" => inner -= 1,
                ";" if open == "<" && inner <= 0 => break,
                word if inner == 0 => depth += i32::from(word == open) - i32::from(word == close),
                _ => {}
            }
            if depth == 0 {
                return end + 1;
            }
        }
        at
    }

    /// The index after `a::b<c>::d`.
    pub fn qualified_name(self, mut at: usize) -> usize {
        loop {
            if self.is_word(at) && self.word(at) != "operator" {
                at = self.skip(at + 1, "<", ">");
            }
            if !self.has(at, &[":", ":"]) {
                return at;
            }
            at += 2;
        }
    }

    /// The items between the parentheses or angle brackets that open at `open`.
    pub fn items(self, open: usize) -> Vec<Range<usize>> {
        let end = self.skip(open, "(", ")").max(self.skip(open, "<", ">"));
        let (mut items, mut start, mut at) = (Vec::new(), open + 1, open + 1);
        while at < end {
            if self.word(at) == "," || at + 1 == end {
                items.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            let after =
                [("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")].map(|(open, close)| self.skip(at, open, close));
            at = after.into_iter().filter(|after| *after < end).fold(at + 1, usize::max);
        }
        items
    }
}

pub fn is_builtin_type(word: &str) -> bool {
    matches!(
        word,
        "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "auto"
    )
}
