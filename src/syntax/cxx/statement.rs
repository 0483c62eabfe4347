//! Where one declaration ends, and what it declares, by its tokens alone.

use std::ops::Range;

use super::lex::{Class, Token, is_keyword};
use super::spelling::is_macro;

const CLASS_KEYS: [&str; 3] = ["class", "struct", "union"];
/// Words before a parenthesis that holds no parameters.
const SPECIFIERS: [&str; 8] =
    ["decltype", "alignas", "__attribute__", "__declspec", "noexcept", "explicit", "requires", "typeof"];
/// Words that make a declaration more than a function or a variable.
#[rustfmt::skip]
const NOT_PLAIN: [&str; 15] = [
    "virtual", "override", "final", "friend", "operator", "static_assert", "_Static_assert", "namespace", "module",
    "import", "try", "catch", "return", "asm", "_Pragma",
];
/// Words that may stand before a constructor's name, and so are no return type.
const NO_TYPE: [&str; 9] =
    ["inline", "static", "extern", "export", "constexpr", "consteval", "explicit", "template", "const"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// A free function, or a member function that is not virtual. No operator, constructor or destructor.
    Function,
    /// One outside any class.
    Variable,
    /// An enumeration, an alias, a concept, or any part of a class that belongs to no other kind.
    Type,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Class,
    /// A namespace, or the braces of `extern "C"` or `export`.
    Block,
}

/// All places are those of tokens.
#[derive(Default)]
pub struct Statement {
    start: usize,
    /// Past its semicolon, its body, or the brace that it opens.
    pub end: usize,
    pub opening: Option<Opening>,
    /// A function's.
    pub body: Option<Range<usize>>,
    /// The tokens outside all brackets, with those that open one.
    outer: Vec<usize>,
    /// Its angle brackets do not pair off, so nothing can be said of it.
    is_garbled: bool,
}

impl Statement {
    /// `None` where brackets do not pair off.
    pub fn read(tokens: &[Token], start: usize, may_open: bool) -> Option<Self> {
        let (mut found, mut at, mut angles) = (Self { start, ..Self::default() }, start, 0);
        let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
        // A macro may end a file or a block with no semicolon.
        while !matches!(word(at), "" | "}") {
            let (text, before) = (word(at), if at > start { word(at - 1) } else { "" });
            found.outer.extend((angles == 0).then_some(at));
            let follows_name = at > start && tokens[at - 1].class == Class::Word && before != "operator";
            match text {
                ";" => return Some(Self { end: at + 1, is_garbled: angles > 0, ..found }),
                "<" if follows_name && (angles > 0 || found.initialiser(tokens).is_none()) => angles += 1,
                ">" if angles > 0 && before != "-" => angles -= 1,
                "(" | "[" => at = past_brackets(tokens, at)? - 1,
                "{" => {
                    found.is_garbled = angles > 0;
                    found.opening = found.opens(tokens).filter(|_| may_open && angles == 0);
                    if found.opening.is_some() {
                        return Some(Self { end: at + 1, ..found });
                    }
                    let end = past_brackets(tokens, at)?;
                    if found.is_garbled || found.is_body(tokens, at) {
                        return Some(Self { end: end + usize::from(word(end) == ";"), body: Some(at..end), ..found });
                    }
                    at = end - 1;
                }
                _ => {}
            }
            at += 1;
        }
        Some(Self { end: at, is_garbled: true, ..found })
    }

    fn find(&self, tokens: &[Token], words: &[&str]) -> Option<usize> {
        self.outer.iter().copied().find(|at| words.contains(&tokens[*at].text))
    }

    fn has(&self, tokens: &[Token], words: &[&str]) -> bool {
        self.find(tokens, words).is_some()
    }

    fn initialiser(&self, tokens: &[Token]) -> Option<usize> {
        self.find(tokens, &["=", "operator"]).filter(|at| tokens[*at].text == "=")
    }

    /// A colon that is no half of `::`.
    fn colon(&self, tokens: &[Token]) -> Option<usize> {
        let is_colon = |at: usize| tokens.get(at).is_some_and(|token| token.text == ":");
        self.outer.iter().copied().find(|&at| is_colon(at) && !is_colon(at + 1) && !is_colon(at.wrapping_sub(1)))
    }

    /// The parenthesis that opens a function's parameters.
    fn parameters(&self, tokens: &[Token]) -> Option<usize> {
        let limit = self.initialiser(tokens).unwrap_or(usize::MAX);
        let is_list = |at: &usize| tokens[*at].text == "(" && !SPECIFIERS.contains(&tokens[at - 1].text);
        let lists = || self.outer.iter().copied().filter(|at| (self.start + 1..limit).contains(at)).filter(is_list);
        lists().find(|at| !is_macro(&tokens[at - 1])).or_else(|| lists().next())
    }

    fn opens(&self, tokens: &[Token]) -> Option<Opening> {
        let brace = *self.outer.last()?;
        let before = tokens[self.start..brace].last()?;
        if self.has(tokens, &["namespace"]) || before.text == "export" || before.text.starts_with("\"C") {
            return Some(Opening::Block);
        }
        let key = self.outer.iter().copied().rfind(|at| CLASS_KEYS.contains(&tokens[*at].text))?;
        let is_function = self.parameters(tokens).is_some_and(|list| {
            list > key && (!is_macro(&tokens[list - 1]) || (before.text == ")" && self.colon(tokens).is_none()))
        });
        (!is_function && !self.has(tokens, &["enum", "=", "operator"])).then_some(Opening::Class)
    }

    fn is_body(&self, tokens: &[Token], brace: usize) -> bool {
        let Some(list) = self.parameters(tokens).filter(|_| !self.has(tokens, &["enum"])) else { return false };
        let before = &tokens[brace - 1];
        let initialises_member =
            self.colon(tokens).is_some_and(|colon| colon > list) && (before.class == Class::Word || before.text == ">");
        let outer = |back: usize| self.outer.iter().rev().nth(back).map_or("", |at| tokens[*at].text);
        let clause = if outer(1) == "(" { 2 } else { 1 };
        let is_requirement = outer(clause) == "requires" && (clause == 1 || matches!(outer(3), "requires" | "&" | "|"));
        !initialises_member && !is_requirement
    }

    /// The place of its name.
    fn name(&self, tokens: &[Token]) -> Option<usize> {
        let is_name = |at: &usize| tokens[*at].class == Class::Word && !is_keyword(tokens[*at].text);
        if let Some(operator) = self.find(tokens, &["operator"]) {
            return Some(operator);
        }
        let list = self.parameters(tokens).filter(|_| self.opening.is_none());
        let is_end = |at: &usize| {
            matches!(tokens[*at].text, "=" | "{" | ";") || (tokens[*at].text == "[" && tokens[at + 1].text != "[")
        };
        let end = list.or_else(|| self.outer.iter().copied().find(is_end).into_iter().chain(self.colon(tokens)).min());
        let mut before = self.outer.iter().copied().rev().filter(|at| *at < end.unwrap_or(self.end));
        let last = before.find(|at| !matches!(tokens[*at].text, "<" | "final" | "["));
        last.filter(is_name)
    }

    /// `class` is the name of the one that it lies in.
    pub fn classify<'a>(&self, tokens: &[Token<'a>], class: Option<&str>) -> (ItemKind, &'a str) {
        let Some(at) = self.name(tokens) else { return (ItemKind::Other, "") };
        let (name, word) = (tokens[at].text, |at: usize| tokens.get(at).map_or("", |token| token.text));
        let is_instantiation = self.find(tokens, &["template"]).is_some_and(|at| word(at + 1) != "<");
        let has_more = self.has(tokens, &[","]) && self.opening.is_none();
        if self.is_garbled || is_instantiation || has_more || word(at + 1) == "<" || self.has_odd_word(tokens) {
            return (ItemKind::Other, name);
        }
        let is_typed = self.outer.iter().any(|&before| {
            let token = &tokens[before];
            before < self.qualified_from(tokens, at) && token.class == Class::Word && !NO_TYPE.contains(&token.text)
        });
        let names_type = self.opening.is_some()
            || self.has(tokens, &["concept"])
            || (self.has(tokens, &["using"]) && word(at + 1) == "=")
            || (self.has(tokens, &["typedef"]) && self.parameters(tokens).is_none() && !self.has(tokens, &["{"]))
            || ["enum", "class", "struct", "union"].contains(&word(at.wrapping_sub(1)));
        let kind = match self.parameters(tokens).filter(|_| self.opening.is_none()) {
            None if names_type => ItemKind::Type,
            _ if self.has(tokens, &["using", "typedef"]) || !is_typed => ItemKind::Other,
            None if self.has(tokens, &["enum"]) && self.has(tokens, &["{"]) => ItemKind::Other,
            None if class.is_some() => ItemKind::Type,
            None => ItemKind::Variable,
            Some(list) => {
                let after = past_brackets(tokens, list).unwrap_or(list);
                let is_pointer = matches!(word(list + 1), "*" | "&") || matches!(word(after), "(" | "[");
                let is_pure = self.initialiser(tokens).is_some_and(|equals| word(equals + 1) != "delete");
                let is_special = class == Some(name) || self.qualifiers(tokens).any(|it| it == name);
                if is_pointer || is_pure || is_special || word(at - 1) == "~" {
                    ItemKind::Other
                } else {
                    ItemKind::Function
                }
            }
        };
        (kind, name)
    }

    fn has_odd_word(&self, tokens: &[Token]) -> bool {
        let is_harmless = |word: &str| self.opening == Some(Opening::Class) && matches!(word, "final" | "virtual");
        self.outer.iter().map(|at| tokens[*at].text).any(|word| NOT_PLAIN.contains(&word) && !is_harmless(word))
    }

    /// Where `a::b<c>::` begins before the name at `at`.
    fn qualified_from(&self, tokens: &[Token], at: usize) -> usize {
        let before =
            Vec::from_iter(self.outer.iter().copied().filter(|&it| it < at && !matches!(tokens[it].text, "<" | "~")));
        let (mut rest, mut from) = (&before[..], at);
        while let [earlier @ .., scope, first, second] = rest
            && [first, second].iter().all(|at| tokens[**at].text == ":")
            && !is_keyword(tokens[*scope].text)
        {
            (rest, from) = (earlier, *scope);
        }
        from
    }

    pub fn qualifiers<'a>(&self, tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
        let range = self.name(tokens).map_or(0..0, |at| self.qualified_from(tokens, at)..at);
        let outer = self.outer.iter().filter(move |at| range.contains(at)).map(|at| &tokens[*at]);
        outer.filter(|token| token.class == Class::Word).map(|token| token.text)
    }

    /// Its enumerators, and each tag that it may be the first to mention.
    pub fn brings<'a>(&self, tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
        let own = &tokens[self.start..self.body.as_ref().map_or(self.end, |body| body.start)];
        let is_open_enum = self
            .find(tokens, &["enum"])
            .is_some_and(|at| tokens.get(at + 1).is_none_or(|it| !CLASS_KEYS.contains(&it.text)));
        let parameters = Vec::from_iter(self.template_parameters(tokens));
        let is_brought = move |pair: &&[Token]| {
            let leads = CLASS_KEYS.contains(&pair[0].text) || (is_open_enum && matches!(pair[0].text, "{" | ","));
            leads
                && pair[1].class == Class::Word
                && !parameters.contains(&pair[1].text)
                && !is_macro(&pair[1]) | is_open_enum
        };
        own.windows(2).filter(is_brought).map(|pair| pair[1].text)
    }

    /// The names in `template <...>`, and perhaps a few more.
    pub fn template_parameters<'a>(&self, tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
        let lists =
            self.outer.windows(3).filter(|outer| tokens[outer[0]].text == "template" && tokens[outer[1]].text == "<");
        let inside = lists.flat_map(|outer| &tokens[outer[1]..outer[2]]);
        inside.filter(|token| token.class == Class::Word && !is_keyword(token.text)).map(|token| token.text)
    }

    pub fn may_define_variable(&self, tokens: &[Token], is_in_class: bool) -> bool {
        let has_value = self.has(tokens, &["=", "{"]);
        let is_declaration = self.parameters(tokens).is_some() || self.has(tokens, &["extern", "using", "typedef"]);
        // `Box Shelf::first(1);` looks like a function, which could not be declared there.
        self.opening.is_none()
            && !is_in_class
            && (has_value || !is_declaration || self.qualifiers(tokens).next().is_some())
    }
}

/// The place after the bracket that closes the one at `open`.
fn past_brackets(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"));
        depth == 0
    };
    Some(open + tokens[open..].iter().position(closes)? + 1)
}
