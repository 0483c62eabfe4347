//! Finds the macros that would derail the grammars, by their spelling and their place.

use std::ops::Range;

use super::code::{Code, REACH, is_builtin_type};
use super::heads::Heads;
use super::spelling::{is_annotation, is_macro, names_attribute, names_nullability};
use crate::syntax::mask::Mask;

#[derive(Clone, Copy, PartialEq)]
enum Scope<'a> {
    Namespace,
    /// With its name, which is empty if it has none.
    Class(&'a str),
    Statements,
    /// An enum or an initialiser.
    Values,
}

struct Finder<'m, 'a> {
    code: Code<'m>,
    mask: &'m mut Mask<'a>,
}

pub fn hide(code: Code, mask: &mut Mask) {
    let mut finder = Finder { code, mask };
    let mut scopes = vec![Scope::Namespace];
    let (mut at, mut statement, mut is_value) = (0, 0, false);
    while let Some(token) = code.tokens.get(at) {
        let scope = scopes.last().copied().unwrap_or(Scope::Namespace);
        if at == statement && scope != Scope::Values {
            if let Some(end) = finder.statement(at, scope) {
                (at, statement) = (end, end);
                continue;
            }
            is_value = false;
        }
        match token.text {
            "{" => scopes.push(finder.scope_after(statement..at, scope)),
            "}" => drop(scopes.pop()),
            "=" => is_value = true,
            "(" if is_value || matches!(scope, Scope::Statements | Scope::Values) => finder.arguments(at),
            "*" if code.is(at + 1, names_nullability)
                && (code.is_word(at + 2) || matches!(code.word(at + 2), ">" | "*")) =>
            {
                finder.mask.blank(code.span(at + 1..at + 2));
            }
            _ => {}
        }
        let is_access = token.text == ":" && matches!(code.before(at), "public" | "private" | "protected");
        at += 1;
        if is_access || matches!(token.text, ";" | "{" | "}") {
            statement = at;
        }
    }
}

impl<'m> Finder<'m, '_> {
    /// Blanks the macros at the start of a statement. Where they are all of it, gives the index after them.
    fn statement(&mut self, at: usize, scope: Scope) -> Option<usize> {
        let code = self.code;
        let class = if let Scope::Class(name) = scope { name } else { "" };
        let end =
            (code.word(at) != class).then(|| self.whole_statement(at, scope).or_else(|| self.macro_line(at, class)));
        if end.flatten().is_none() {
            let mut heads = Heads { code, mask: self.mask, class };
            if scope == Scope::Statements { heads.local(at) } else { heads.declaration(at) }
        }
        end.flatten()
    }

    fn scope_after(&self, head: Range<usize>, outer: Scope<'m>) -> Scope<'m> {
        let code = self.code;
        let (mut at, end) = (head.start, head.end.min(head.start + REACH));
        let mut scope = if head.is_empty() { outer } else { Scope::Statements };
        while at < end {
            match code.word(at) {
                "template" => at = code.skip(at + 1, "<", ">") - 1,
                "operator" => return Scope::Statements,
                "=" | "enum" if code.before(head.end) != ")" => return Scope::Values,
                "class" | "struct" | "union" => scope = Scope::Class(self.class_name(at + 1..end)),
                "namespace" => scope = Scope::Namespace,
                "extern" if at + 2 == head.end => scope = Scope::Namespace,
                "(" if code.is(at.wrapping_sub(1), is_annotation) && code.before(head.end) != ")" => {}
                "(" if matches!(code.before(at), "alignas" | "decltype" | "sizeof" | "noexcept" | "requires") => {
                    at = code.skip(at, "(", ")").max(at + 1) - 1;
                }
                "<" if matches!(scope, Scope::Class(_)) => at = code.skip(at, "<", ">").max(at + 1) - 1,
                "(" if code.word(head.start) != "namespace" => scope = Scope::Statements,
                _ => {}
            }
            at += 1;
        }
        if outer == Scope::Values && scope != Scope::Statements { outer } else { scope }
    }

    /// The last name before the bases.
    fn class_name(&self, head: Range<usize>) -> &'m str {
        let (code, mut at, mut name) = (self.code, head.start, "");
        while at < head.end && (code.word(at) != ":" || code.word(at + 1) == ":" || code.before(at) == ":") {
            if code.is_name(at) && code.word(at) != "final" {
                name = code.word(at);
            }
            at = code.skip(code.skip(at + 1, "<", ">"), "(", ")");
        }
        name
    }

    /// A macro that stands for declarations, for the label of a section, or for the head of a block.
    fn whole_statement(&mut self, at: usize, scope: Scope) -> Option<usize> {
        let (code, name) = (self.code, self.code.word(at));
        let end = code.skip(at + 1, "(", ")");
        let (is_call, is_macro) = (end > at + 1, code.is(at, is_macro));
        let end = match (scope, code.word(end)) {
            (Scope::Statements, "{")
                if is_macro || is_call && ["foreach", "for_each"].iter().any(|it| name.contains(it)) =>
            {
                end
            }
            (Scope::Statements, _) => return None,
            (_, ";") if is_call && (is_macro || !code.is_cpp && name.ends_with("tatic_assert")) => end + 1,
            (Scope::Class(_), ":") if is_macro && !is_call && code.is(end + 1, |next| next.starts_line) => end + 1,
            _ => return None,
        };
        self.mask.blank(code.span(at..end));
        Some(end)
    }

    /// Blanks a macro that has a line to itself and no semicolon, and gives the index after it.
    fn macro_line(&mut self, at: usize, class: &str) -> Option<usize> {
        let (code, name) = (self.code, &self.code.tokens[at]);
        let end = code.skip(at + 1, "(", ")");
        let (next, is_call) = (code.tokens.get(end), end > at + 1);
        let may_be_macro = is_macro(name) || name.text == "_Pragma" || (is_call && name.text.starts_with("__"));
        let ends_line = next.is_none_or(|next| next.starts_line && (code.is_word(end) || "}~[".contains(next.text)));
        if !may_be_macro || !ends_line || code.word(end) == "try" {
            return None;
        }
        let span = code.span(at..end);
        let stands_apart = next.is_none_or(|next| self.mask.text[span.end..next.start].matches('\n').count() > 1);
        // A return type can have a line to itself, too.
        let heads_function = code.word(code.qualified_name(end)) == "(" && code.is_name(end) && !code.is(end, is_macro);
        if !is_call && !stands_apart && heads_function && !name.text.starts_with("Q_") && code.word(end) != class {
            return None;
        }
        let is_attribute = names_attribute(name) || name.text.starts_with("__attr");
        if is_attribute && !stands_apart {
            self.mask.attach(span)
        } else {
            self.mask.blank(span)
        }
        Some(end)
    }

    /// A macro in an expression can take types and operators. Its other arguments are left to the grammar.
    fn arguments(&mut self, open: usize) {
        let (code, name) = (self.code, open.wrapping_sub(1));
        let takes_types = code.is(name, is_annotation)
            || matches!(code.word(name), "va_arg" | "typeid" | "offsetof" | "container_of");
        if !takes_types
            || code.is_name(name.wrapping_sub(1))
            || is_builtin_type(code.before(name))
            || code.word(name).starts_with("__as")
        {
            return;
        }
        for item in code.items(open) {
            let first = code.word(item.start);
            let is_plain = |at| code.is_word(at) || matches!(code.word(at), "*" | "&" | ":" | "<" | ">" | ",");
            let is_marked = is_builtin_type(first)
                || matches!(first, "const" | "volatile" | "struct" | "union" | "enum" | "typename")
                || code.is_word(item.start) && matches!(code.before(item.end), "*" | "&");
            let is_operator = item.len() <= 2 && item.clone().all(|at| "=!<>+-*/%&|^".contains(code.word(at)));
            if is_operator || is_marked && item.clone().all(is_plain) {
                self.mask.overwrite(code.span(item), "0");
            }
        }
    }
}
