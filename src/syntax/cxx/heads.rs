//! Finds the macros inside a declaration: the words that it has beyond one type and one name.

use std::ops::Range;

use super::code::{Code, REACH, is_builtin_type};
use super::lex::is_keyword;
use super::spelling::{is_annotation, is_macro, names_attribute, qualifies_pointer};
use crate::syntax::mask::Mask;

pub struct Heads<'m, 'a> {
    pub code: Code<'m>,
    pub mask: &'m mut Mask<'a>,
    /// The name of the class that the declaration stands in, if any.
    pub class: &'m str,
}

/// What a declaration has before its parameters, its value or its body.
#[derive(Default)]
struct Head<'a> {
    /// The words that are no keywords, each with its qualifiers or its arguments.
    names: Vec<Range<usize>>,
    has_builtin_type: bool,
    /// `struct` or the like, unless a pointer to that is declared.
    key: Option<&'a str>,
    start: usize,
    end: usize,
}

impl<'m> Heads<'m, '_> {
    pub fn declaration(&mut self, mut at: usize) {
        let code = self.code;
        loop {
            if code.is(at, is_macro) && code.word(at + 1) == "template" {
                self.mask.attach(code.span(at..at + 1));
                at += 1;
            }
            if code.word(at) != "template" {
                break;
            }
            at = code.skip(at + 1, "<", ">");
        }
        if code.word(at) == "requires" {
            at = self.constraint(at);
        }
        let head = self.read(at);
        let mut end = head.end;
        self.blank_surplus(&head);
        match code.word(end) {
            "~" => end += 2,
            "operator" => {
                // After `inline`, the grammar takes `Box::operator` for a type and `bool` for the function.
                if self.is_conversion(end) && code.before(end) == ":" {
                    let specifiers =
                        (at..end).filter(|&at| matches!(code.word(at), "inline" | "constexpr" | "consteval"));
                    specifiers.for_each(|at| self.mask.attach(code.span(at..at + 1)));
                }
                end = code.find(end + 2, &["(", ";"]).unwrap_or(end);
            }
            "(" => end = self.name_in_parentheses(&head).unwrap_or(end),
            "[" => return self.tail(code.skip(code.skip(end, "[", "]"), "[", "]")),
            ":" if code.is_literal(end + 1) => return self.tail(end + 2),
            _ => {}
        }
        let after = code.skip(end, "(", ")");
        if after > end {
            code.items(end).into_iter().for_each(|parameter| self.parameter(parameter));
            self.tail(after);
        }
    }

    /// In a function, only what cannot be an expression is looked at.
    pub fn local(&mut self, at: usize) {
        let (code, first) = (self.code, self.code.word(at));
        let is_specifier =
            is_builtin_type(first) || matches!(first, "const" | "constexpr" | "static" | "typedef" | "using");
        if is_specifier || code.is_name(at) && code.is_word(at + 1) {
            self.blank_surplus(&self.read(at));
        }
    }

    /// The index after a `requires` clause.
    fn constraint(&self, mut at: usize) -> usize {
        let code = self.code;
        loop {
            at = code.skip(at + 1, "(", ")").max(code.qualified_name(at + 1));
            if !code.has(at, &["&", "&"]) && !code.has(at, &["|", "|"]) {
                return at;
            }
            at += 1;
        }
    }

    fn read(&self, start: usize) -> Head<'m> {
        let (code, mut head, mut at) = (self.code, Head::default(), start);
        while at < start + REACH {
            let (word, mut end) = (code.word(at), at + 1);
            match word {
                "[" if code.word(at + 1) == "[" => end = code.skip(at, "[", "]").max(end),
                "__attribute__" | "__declspec" | "alignas" | "explicit" => end = code.skip(end, "(", ")"),
                "decltype" | "typeof" | "typeof_unqual" | "__typeof__" | "_BitInt" => {
                    end = code.skip(end, "(", ")");
                    end = if code.word(end) == ":" { code.qualified_name(end) } else { end };
                    head.has_builtin_type = true;
                }
                "class" | "namespace" | "using" if code.is_cpp => head.key = Some(word),
                "struct" | "union" | "enum" => head.key = Some(word),
                "operator" | "static_assert" | "concept" => break,
                "*" | "&" => head.key = None,
                "final" | "_Complex" | "_Imaginary" | "_Noreturn" | "_Thread_local" => {}
                _ if is_builtin_type(word) => head.has_builtin_type = true,
                _ if is_keyword(word) || code.is_literal(at) => {}
                _ if code.qualified_name(at) > at => {
                    end = code.qualified_name(at);
                    if end == at + 1 && self.has_arguments(&head, at) {
                        end = code.skip(end, "(", ")");
                    }
                    head.names.push(at..end);
                }
                _ => break,
            }
            at = end;
        }
        Head { start, end: at, ..head }
    }

    /// Whether the parentheses after the name at `at` are a macro's, and not the parameters of a function.
    fn has_arguments(&self, head: &Head, at: usize) -> bool {
        let code = self.code;
        if !code.is(at, is_annotation) || code.word(at) == self.class {
            return false;
        }
        let after = code.skip(at + 1, "(", ")");
        let own_names = head.names.iter().filter(|name| !code.is(name.start, is_annotation)).count();
        let is_complete =
            own_names + usize::from(head.has_builtin_type) >= 2 || matches!(head.key, Some("namespace" | "using"));
        let has_type = head.has_builtin_type || own_names > 0;
        let precedes_function = code.word(after + 1) == "(" && code.is_name(after) && !code.is(after, is_annotation);
        let is_suffix = matches!(code.word(after), "const" | "noexcept" | "override" | "final");
        let precedes_type = code.is_word(after) && (head.names.is_empty() || !is_suffix) && !has_type;
        // A library's own functions have reserved names, too.
        let is_plain_macro = code.is(at, is_macro) || head.names.is_empty() && !head.has_builtin_type;
        is_complete || is_plain_macro && (precedes_type || precedes_function)
    }

    /// How many of its names a declaration needs.
    fn needed(&self, head: &Head) -> usize {
        let (code, end, builtin) = (self.code, head.end, usize::from(head.has_builtin_type));
        match (code.word(end), head.key) {
            ("~", _) => usize::from(code.before(end) == ":"),
            ("operator", _) => {
                usize::from(builtin == 0 && !self.is_conversion(end)) + usize::from(code.before(end) == ":")
            }
            ("{" | ":", Some(_)) | (_, Some("using")) => 1,
            ("(", _) if self.wraps_name(end) => 1 - builtin,
            ("(", _) if head.names.last().is_some_and(|name| self.is_constructor(name)) => 1,
            _ => 2 - builtin,
        }
    }

    fn is_conversion(&self, operator: usize) -> bool {
        self.code.is_word(operator + 1) && !matches!(self.code.word(operator + 1), "new" | "delete" | "co_await")
    }

    /// Whether the parentheses at `open` hold the declared name, and not parameters.
    fn wraps_name(&self, open: usize) -> bool {
        let code = self.code;
        matches!(code.word(open + 1), "*" | "&")
            || code.is_name(open + 1) && code.word(code.skip(open, "(", ")")) == "("
    }

    fn is_constructor(&self, name: &Range<usize>) -> bool {
        let (code, last) = (self.code, name.end - 1);
        let after = code.skip(name.end, "(", ")");
        let after = code.skip(after + usize::from(code.word(after) == "noexcept"), "(", ")");
        let has_initializers = code.word(after) == ":" && code.word(after + 1) != ":";
        let is_named_twice = (name.start..last).any(|at| code.word(at) == code.word(last));
        code.is_cpp && (code.word(last) == self.class || is_named_twice || has_initializers)
    }

    fn blank_surplus(&mut self, head: &Head) {
        let (code, names) = (self.code, &head.names);
        let surplus = names.len().saturating_sub(self.needed(head));
        if surplus == 0 {
            // A macro with arguments for a type, which only C's grammar knows.
            let types = names.iter().filter(|name| code.is_cpp && name.len() > 1 && code.word(name.start + 1) == "(");
            return types.for_each(|name| self.mask.blank(code.span(name.start + 1..name.end)));
        }
        let is_class = head.key == Some("class") && matches!(code.word(head.end), "{" | ":");
        let may_go = |name: &&Range<usize>| {
            let is_last = Some(*name) == names.last();
            let is_plain = name.len() == 1 || code.word(name.start + 1) == "(";
            let is_function = is_last && name.len() == 1 && code.word(head.end) == "(" && !self.wraps_name(head.end);
            is_plain && !is_function && (code.is(name.start, is_annotation) || is_class && !is_last)
        };
        let mut spare: Vec<_> = names.iter().filter(may_go).collect();
        spare.sort_by_key(|name| {
            let word = &code.tokens[name.start];
            let may_be_type = code.before(name.start) != "*" || code.word(name.end) != "(";
            (may_be_type, !names_attribute(word) && !qualifies_pointer(word), name.len() == 1, !is_macro(word))
        });
        spare.into_iter().take(surplus).for_each(|name| self.mask.attach(code.span(name.clone())));
    }

    /// Reads `Count (max)()` and `Count (*next)()`, which the grammars take for calls. Gives the parameters' place.
    fn name_in_parentheses(&mut self, head: &Head) -> Option<usize> {
        let (code, open) = (self.code, head.end);
        let close =
            code.skip(open, "(", ")").checked_sub(1).filter(|&close| close > open && code.word(close + 1) == "(")?;
        if code.is_name(open + 1) && code.qualified_name(open + 1) == close {
            [open, close].into_iter().for_each(|at| self.mask.blank(code.span(at..at + 1)));
        }
        // A calling convention, as in `(CALL *next)`.
        let has_convention = code.is(open + 1, is_annotation) && code.word(open + 2) == "*";
        if has_convention {
            self.mask.blank(code.span(open + 1..open + 2));
        }
        let is_tagged = (head.start..open).any(|at| matches!(code.word(at), "struct" | "union" | "enum" | "typename"));
        if (has_convention || code.word(open + 1) == "*") && !head.has_builtin_type && !is_tagged {
            let name = head.names.last().filter(|name| code.word(name.start).len() >= "int".len());
            name.into_iter().for_each(|name| self.mask.overwrite(code.span(name.clone()), "int"));
        }
        Some(close + 1)
    }

    fn parameter(&mut self, tokens: Range<usize>) {
        let (code, mut head) = (self.code, self.read(tokens.start));
        // What follows a pack's dots or an array's length is read on its own.
        let rest = match code.word(head.end) {
            "." if code.has(head.end, &[".", ".", "."]) && code.is_name(head.end + 3) => head.end + 4,
            "[" => code.skip(head.end, "[", "]"),
            "(" => code.skip(code.skip(head.end, "(", ")"), "(", ")"),
            _ => tokens.end,
        };
        if rest + 1 == tokens.end && code.is(rest, is_annotation) {
            self.mask.blank(code.span(rest..tokens.end));
        }
        if code.has(head.end, &["(", "&"]) && code.is(head.end + 3, is_annotation) && code.word(head.end + 4) == ")" {
            self.mask.blank(code.span(head.end + 3..head.end + 4));
        }
        if code.has(head.end, &["=", "{"]) && code.skip(head.end + 1, "{", "}") == tokens.end {
            self.mask.overwrite(code.span(head.end + 1..tokens.end), "0");
        }
        head.key = None;
        self.blank_surplus(&head);
    }

    /// Blanks the macros and contracts between a function's parameters and its body.
    fn tail(&mut self, mut at: usize) {
        let code = self.code;
        while let Some(token) = code.tokens.get(at) {
            let mut end = code.skip(at + 1, "(", ")");
            match token.text {
                "const" | "volatile" | "&" | "*" | "noexcept" | "throw" | "override" | "final" | "__attribute__" => {}
                "-" if code.word(at + 1) == ">" => {
                    let is_prefix = |at: &usize| matches!(code.word(*at), "const" | "typename" | "unsigned" | "long");
                    let name = at + 2 + (at + 2..).take_while(is_prefix).count();
                    end = code.skip(code.qualified_name(name), "(", ")");
                }
                "pre" | "post" if code.is_cpp && end > at + 3 => self.mask.blank(code.span(at..end)),
                // The parameters of an old-style definition are declared here.
                _ if is_annotation(token) && !self.starts_declaration(end) => self.mask.blank(code.span(at..end)),
                _ => return,
            }
            at = end;
        }
    }

    fn starts_declaration(&self, at: usize) -> bool {
        let is_plain_name = self.code.is_name(at) && !self.code.is(at, is_annotation);
        self.code.word(at) == "*"
            || (is_plain_name && !matches!(self.code.word(at), "override" | "final" | "pre" | "post"))
    }
}
