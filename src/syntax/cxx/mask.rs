//! Blanks what the grammars cannot parse, keeping every offset: modules, torn `#if` groups, macros, newer syntax.

use std::ops::Range;

use super::code::Code;
use super::conditionals::{self, Group};
use super::gaps;
use super::lex::{Class, Lexer, Token};
use super::macros;
use super::scan::module_line;
use super::spelling::is_macro;
use crate::syntax::language::Masked;
use crate::syntax::mask::Mask;

struct Preprocessed<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// For each token, whether the grammar still sees it.
    visible: Vec<bool>,
    shown: Mask<'a>,
}

pub fn mask(text: &str, is_cpp: bool) -> Masked {
    let mut mask = Preprocessed { text, tokens: Vec::new(), visible: Vec::new(), shown: Mask::new(text) };
    mask.read_tokens(is_cpp);
    for group in conditionals::groups(&mask.tokens) {
        mask.torn_group(&group);
    }
    mask.directives();
    let shown = mask
        .tokens
        .iter()
        .zip(&mask.visible)
        .filter(|(token, visible)| **visible && token.class != Class::Preprocessor);
    let tokens: Vec<Token> = shown.map(|(token, _)| *token).collect();
    let code = Code { tokens: &tokens, is_cpp };
    gaps::fill(code, &mut mask.shown);
    macros::hide(code, &mut mask.shown);
    mask.shown.finish()
}

impl<'a> Preprocessed<'a> {
    fn hide(&mut self, tokens: Range<usize>) {
        for at in tokens {
            if std::mem::take(&mut self.visible[at]) {
                self.shown.blank(self.tokens[at].range());
            }
        }
    }

    /// Module lines and `export` are blanked on the way.
    fn read_tokens(&mut self, is_cpp: bool) {
        let (mut lexer, mut after_module_line) = (Lexer::new(self.text), false);
        while let Some(token) = lexer.next() {
            let may_be_line = is_cpp && (std::mem::take(&mut after_module_line) || token.starts_line);
            if let Some((_, end)) = may_be_line.then(|| module_line(self.text, token, &mut lexer)).flatten() {
                self.shown.blank(token.start..end);
                after_module_line = true;
            } else if is_cpp && token.text == "export" {
                self.shown.attach(token.range());
            } else {
                self.tokens.push(token);
            }
            // The grammars miss a line continuation in a string when the line ends in CRLF.
            if token.class == Class::Literal {
                for at in memchr::memmem::find_iter(token.text.as_bytes(), "\\\r\n") {
                    self.shown.bytes()[token.start + at..][..2].copy_from_slice(b" \\");
                }
            }
        }
        self.visible = vec![true; self.tokens.len()];
    }

    fn is_code(&self, at: usize) -> bool {
        self.visible[at] && self.tokens[at].class != Class::Preprocessor
    }

    /// Whether a statement can start after the last code among `tokens`.
    fn ends_statement(&self, tokens: Range<usize>) -> bool {
        const REACH: usize = 64;
        let mut code = tokens.rev().take(REACH).filter(|&at| self.is_code(at)).map(|at| &self.tokens[at]);
        let Some(last) = code.next() else { return true };
        let first_of_line = if last.starts_line { Some(last) } else { code.clone().find(|token| token.starts_line) };
        let is_macro_line = first_of_line.is_some_and(is_macro) && (last.starts_line || last.text == ")");
        let is_label = last.text == ":"
            && first_of_line.is_some_and(|first| matches!(first.text, "public" | "private" | "protected"));
        let mut head = code.take(4).take_while(|token| !matches!(token.text, ";" | "{" | "}" | ")"));
        let opens_values = last.text == "{" && head.any(|token| matches!(token.text, "enum" | "="));
        matches!(last.text, ";" | "{" | "}") && !opens_values || is_macro_line || is_label
    }

    fn torn_group(&mut self, group: &Group) {
        let (first, last) = (group.lines()[0], group.lines()[group.lines().len() - 1]);
        let continues = |from: usize| {
            let next = (from..self.tokens.len()).take(8).find(|&at| self.is_code(at));
            next.is_some_and(|at| matches!(self.tokens[at].text, "else" | "catch" | "case" | "default" | "," | ")"))
        };
        let are_statements = group.is_balanced()
            && self.ends_statement(0..first)
            && group.branches().all(|branch| self.ends_statement(branch));
        if are_statements && !group.lines().iter().any(|line| continues(*line)) {
            return;
        }
        // Items of a list can all be shown at once.
        let ends_item = |branch: Range<usize>| {
            branch.rev().find(|&at| self.is_code(at)).is_none_or(|at| self.tokens[at].text == ",")
        };
        let are_items = group.is_balanced() && group.branches().all(ends_item);
        let stands_alone = are_statements && !continues(first) && !continues(last);
        if !are_items && !stands_alone {
            group.other_branches(&self.tokens).into_iter().for_each(|branch| self.hide(branch));
        }
        group.lines().iter().for_each(|&line| self.hide(line..line + 1));
    }

    /// The grammars parse a directive only between statements, and stumble over much that it can hold.
    fn directives(&mut self) {
        for at in 0..self.tokens.len() {
            let line = self.tokens[at];
            if line.class != Class::Preprocessor || !self.visible[at] {
                continue;
            }
            let first_argument = line.arguments().nth(1).map_or(line.end()..line.end(), |first| first.range());
            let is_plain = !line.text.contains(['\n', '/', '<', '"', '?', ':', '.']);
            match line.keyword() {
                "if" | "elif" if !is_plain && !first_argument.is_empty() => {
                    self.shown.overwrite(first_argument.start..line.end(), "X")
                }
                "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif" => {}
                "define" | "include" if !self.ends_statement(0..at) => self.hide(at..at + 1),
                // An item of an enum that can be tested for, as in `#define RED RED`.
                "define"
                    if line
                        .arguments()
                        .skip(1)
                        .map(|word| word.text)
                        .eq([self.tokens[at.saturating_sub(1)].text; 2]) =>
                {
                    self.hide(at..at + 1)
                }
                "define" if first_argument.end == line.end() => self.hide(at..at + 1),
                "define" => self.stand_in_for_value(first_argument.end..line.end()),
                "include" if self.ends_cleanly(line) => {}
                _ => self.hide(at..at + 1),
            }
        }
    }

    /// Blanks may not end an `#include`, and nor may the file.
    fn ends_cleanly(&self, line: Token) -> bool {
        let rest = self.text[line.end()..].split_once('\n').map(|(rest, _)| rest.trim_end_matches('\r'));
        rest.is_some_and(|rest| !rest.ends_with([' ', '\t']))
    }

    /// A macro with only blanks after its name would take the next line for its value.
    fn stand_in_for_value(&mut self, value: Range<usize>) {
        self.shown.blank(value.clone());
        for at in value.start + 1..value.end {
            if let [before @ b' ', b'\n'] = &mut self.shown.bytes()[at - 1..=at] {
                *before = b'\\';
            }
        }
        self.shown.bytes()[value.end - 1] = b'0';
    }
}
