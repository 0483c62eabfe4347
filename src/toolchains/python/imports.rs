//! A Python file's imports, found in one pass without a grammar.

use std::fmt;

/// A word, and where it stands.
pub type Name = (Box<str>, usize);

#[derive(Debug, Default)]
pub struct Statement {
    /// The dots that it starts with.
    pub level: usize,
    pub module: Vec<Name>,
    /// What `from` takes, `*` too. `None` for a plain `import`.
    pub names: Option<Vec<Name>>,
    pub at: usize,
}

impl Statement {
    /// The module as far as this many parts.
    pub fn written(&self, parts: usize) -> String {
        ".".repeat(self.level) + &Vec::from_iter(self.module[..parts].iter().map(|(part, _)| &**part)).join(".")
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.written(self.module.len()))?;
        self.names.iter().flatten().try_for_each(|(name, _)| write!(formatter, " {name}"))
    }
}

pub fn scan(text: &str) -> Vec<Statement> {
    let (mut statements, mut tokens) = (Vec::new(), Tokens { text, at: 0 }.peekable());
    // Most of a file lies below its last import, and a search passes over that far faster than the tokens do.
    let is_whole = |at: &usize| !text[at + "import".len()..].starts_with(is_word);
    let last = memchr::memmem::find_iter(text.as_bytes(), "import").filter(is_whole).last();
    while let Some((keyword, at)) = tokens.next_if(|(_, at)| Some(*at) <= last) {
        if keyword == "from" {
            let level = std::iter::from_fn(|| tokens.next_if(|(token, _)| *token == ".")).count();
            let module = dotted(&mut tokens);
            if tokens.next_if(|(token, _)| *token == "import").is_some() {
                statements.push(Statement { level, module, names: Some(imported_names(&mut tokens)), at });
            }
        } else if keyword == "import" {
            loop {
                statements.push(Statement { module: dotted(&mut tokens), at, ..Statement::default() });
                skip_alias(&mut tokens);
                if tokens.next_if(|(token, _)| *token == ",").is_none() {
                    break;
                }
            }
        }
    }
    statements
}

type Stream<'a> = std::iter::Peekable<Tokens<'a>>;

fn word(tokens: &mut Stream<'_>) -> Option<Name> {
    tokens.next_if(|(token, _)| token.starts_with(is_word) && *token != "import").map(|(word, at)| (word.into(), at))
}

fn dotted(tokens: &mut Stream<'_>) -> Vec<Name> {
    let mut parts = Vec::from_iter(word(tokens));
    while tokens.next_if(|(token, _)| *token == ".").is_some() {
        parts.extend(word(tokens));
    }
    parts
}

fn skip_alias(tokens: &mut Stream<'_>) {
    if tokens.next_if(|(token, _)| *token == "as").is_some() {
        word(tokens);
    }
}

fn imported_names(tokens: &mut Stream<'_>) -> Vec<Name> {
    let is_bracketed = tokens.next_if(|(token, _)| *token == "(").is_some();
    let mut names = Vec::from_iter(tokens.next_if(|(token, _)| *token == "*").map(|(star, at)| (star.into(), at)));
    loop {
        while tokens.next_if(|(token, _)| *token == "," || (is_bracketed && *token == "\n")).is_some() {}
        let Some(name) = word(tokens) else { return names };
        names.push(name);
        skip_alias(tokens);
    }
}

fn is_word(character: char) -> bool {
    character == '_' || character.is_ascii_alphanumeric() || !character.is_ascii()
}

/// Words, single marks and line ends. A string is one token, and a comment none.
struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (&'a str, usize);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, rest) = (self.at, &self.text[self.at..]);
            let first = rest.chars().next()?;
            self.at += match first {
                '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                '"' | '\'' => string_length(rest),
                '\\' if rest[1..].starts_with("\r\n") => 3,
                '\\' if rest[1..].starts_with(['\n', '\r']) => 2,
                _ if is_word(first) => rest.find(|character| !is_word(character)).unwrap_or(rest.len()),
                _ => 1,
            };
            match first {
                '#' | '\\' | ' ' | '\t' | '\x0c' => {}
                '\r' => return Some(("\n", start)),
                _ => return Some((&self.text[start..self.at], start)),
            }
        }
    }
}

/// One in single quotes that is not closed ends with its line.
fn string_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let quote = &bytes[..if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if bytes[at + 1..].starts_with(b"\r\n") => at += 3,
            b'\\' => at += 2,
            b'\n' | b'\r' if quote.len() == 1 => return at,
            _ if bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::scan;

    fn found(text: &str) -> String {
        Vec::from_iter(scan(text).iter().map(ToString::to_string)).join("; ")
    }

    #[test]
    fn every_form_of_import_is_found_wherever_it_stands() {
        assert_eq!(found("import a.b as c, año\nif x: from .. import d as e, f; import g\r"), "a.b; año; .. d f; g");
        assert_eq!(found("from .a \\\r\n import (  # )\n  b,\n  c as d,\n)\nfrom e import *"), ".a b c; e *");
    }

    #[test]
    fn strings_comments_and_other_uses_of_from_hold_none() {
        assert_eq!(
            found("'''\nimport a\n\\''''\n# import b\nx = 'import c\nyield from d\nraise e from f\nimport g"),
            "g"
        );
    }
}
