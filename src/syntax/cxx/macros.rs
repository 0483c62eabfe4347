//! Finds the macros that would derail the grammars, by their spelling and their place.

use std::ops::Range;

use super::code::{Code, REACH, is_builtin_type};
use super::gaps::call_operator;
use super::heads::Heads;
use super::spelling::{is_annotation, is_macro, names_attribute, names_layout, qualifies_pointer, starts_like_macro};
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

/// An open brace.
struct Open<'a> {
    scope: Scope<'a>,
    /// Where the statement that it belongs to starts.
    statement: usize,
}

pub fn hide(code: Code, mask: &mut Mask) {
    let (mut finder, mut open) = (Finder { code, mask }, Vec::<Open>::new());
    let (mut at, mut statement, mut is_value) = (0, 0, false);
    while let Some(token) = code.tokens.get(at) {
        let scope = open.last().map_or(Scope::Namespace, |brace| brace.scope);
        if at == statement && scope != Scope::Values {
            if let Some(end) = finder.statement(at, scope) {
                (at, statement) = (end, end);
                continue;
            }
            is_value = false;
        }
        finder.anywhere(at);
        match token.text {
            "{" => {
                open.push(Open { scope: finder.scope_after(statement..at, scope), statement });
                statement = at + 1;
            }
            "}" => {
                let closed = open.pop();
                at = closed.as_ref().map_or(at, |closed| finder.after_class(at, closed));
                // Braces in the head of a declaration, as in `Box() : side{1} {`, do not end it.
                let declares =
                    open.last().is_none_or(|outer| matches!(outer.scope, Scope::Namespace | Scope::Class(_)));
                let goes_on = declares && matches!(code.word(at + 1), "," | ")" | ">" | "{" | ".");
                statement = closed.filter(|_| goes_on).map_or(at + 1, |closed| closed.statement);
            }
            ";" => statement = at + 1,
            ":" if is_access(code, at) => statement = at + 1,
            "=" => is_value = true,
            // The end of a template's parameters, which may have had defaults.
            ">" if code.is_word(at + 1) && code.before(at) != "-" => is_value = false,
            "(" if is_value || matches!(scope, Scope::Statements | Scope::Values) => finder.arguments(at),
            "operator" if scope == Scope::Statements && code.is_cpp && is_operand(code, at) => {
                call_operator(code, finder.mask, at)
            }
            _ if scope == Scope::Values => finder.values(at),
            _ => {}
        }
        at += 1;
    }
}

/// Whether the colon ends `public:`, and does not start the name of a base.
fn is_access(code: Code, colon: usize) -> bool {
    matches!(code.before(colon), "public" | "private" | "protected")
        && !code.is(colon + 1, |next| next.text == ":" && next.start == code.tokens[colon].end())
}

/// Whether the `operator` at `at` has no return type before it.
fn is_operand(code: Code, at: usize) -> bool {
    let at = at - usize::from(matches!(code.before(at), "*" | "&"));
    matches!(code.before(at), "return" | "template" | "else")
        || !code.is_word(at.wrapping_sub(1)) && !">&*".contains(code.before(at))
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
        // In C, a brace without a head opens the body of an old-style definition.
        let mut scope = if head.is_empty() && code.is_cpp { outer } else { Scope::Statements };
        while at < end {
            match code.word(at) {
                "template" => at = code.skip(at + 1, "<", ">") - 1,
                "operator" => return Scope::Statements,
                "=" if code.word(at + 1) == "[" => return Scope::Statements,
                "=" | "enum" if code.before(head.end) != ")" => return Scope::Values,
                "class" | "struct" | "union" => scope = Scope::Class(self.class_name(at + 1..end)),
                "namespace" => scope = Scope::Namespace,
                "extern" if at + 2 == head.end => scope = Scope::Namespace,
                "<" if matches!(scope, Scope::Class(_)) => at = code.skip(at, "<", ">").max(at + 1) - 1,
                "(" => {
                    let is_prefix = code.is(at.wrapping_sub(1), is_annotation) && code.before(head.end) != ")"
                        || matches!(code.before(at), "alignas" | "decltype" | "requires");
                    if !is_prefix && code.word(head.start) != "namespace" {
                        scope = Scope::Statements;
                    }
                    // The brace may lie inside.
                    let after = code.skip(at, "(", ")");
                    if at < after && after <= end {
                        at = after - 1;
                    }
                }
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
                self.mask.attach(code.span(at..end));
                return Some(end);
            }
            (Scope::Statements, _) => return None,
            (_, ";" | "{") if is_macro && self.wraps_signature(at + 1) => {
                self.mask.attach(code.span(at..at + 2));
                self.mask.blank(code.span(end - 1..end));
                return None;
            }
            (_, ";") if is_call && (is_macro || code.is(at, starts_like_macro)) => end + 1,
            (_, ";") if is_call && !code.is_cpp && matches!(name, "static_assert" | "_Static_assert") => end + 1,
            (_, "{") if is_macro && is_call => {
                self.show_as_parameters(at + 1..end);
                return None;
            }
            (Scope::Class(_), ":") if is_macro && !is_call && code.is(end + 1, |next| next.starts_line) => end + 1,
            _ => return None,
        };
        self.mask.blank(code.span(at..end));
        Some(end)
    }

    /// The arguments of a macro that heads a function, such as a test, may be strings and keywords.
    fn show_as_parameters(&mut self, list: Range<usize>) {
        let code = self.code;
        // In C, only one name parses there without a return type.
        let items = if code.is_cpp {
            code.items(list.start)
        } else {
            Vec::from_iter((list.len() > 2).then(|| list.start + 1..list.end - 1))
        };
        for item in items {
            if !code.is_cpp
                || code.is_literal(item.start)
                || item.len() == 1 && code.is_word(item.start) && !code.is_name(item.start)
            {
                self.mask.name(code.span(item));
            }
        }
    }

    /// As in `PRIVATE(void run(int times))`.
    fn wraps_signature(&self, open: usize) -> bool {
        let (code, first) = (self.code, open + 1);
        let is_typed = code.is_word(first + 1) || is_builtin_type(code.word(first)) && code.word(first + 1) == "*";
        code.is_word(first) && is_typed && matches!(&code.items(open)[..], [only] if code.before(only.end) == ")")
    }

    /// Blanks a macro after the brace at `close` that ends a class or an enum, and gives the index of the last token read.
    fn after_class(&mut self, close: usize, closed: &Open) -> usize {
        let (code, name) = (self.code, close + 1);
        let end = code.skip(name + 1, "(", ")");
        let may_be_declared = code.word(closed.statement) == "typedef" && end == name + 1 && !code.is_word(end);
        let is_attribute = code.is(name, names_layout) || end > name + 1 && code.is(name, is_macro);
        if matches!(closed.scope, Scope::Class(_) | Scope::Values) && is_attribute && !may_be_declared {
            self.mask.blank(code.span(name..end));
            return end - 1;
        }
        close
    }

    /// A macro with a line to itself and no comma, which stands for several items.
    fn values(&mut self, at: usize) {
        let code = self.code;
        if code.is(at, |name| name.starts_line && is_macro(name)) && matches!(code.before(at), "," | "{" | ")") {
            let end = code.skip(at + 1, "(", ")");
            let is_next_item = code.is_word(end) || end > at + 1 && matches!(code.word(end), "}" | "{");
            if is_next_item && code.is(end, |next| next.starts_line) {
                self.mask.blank(code.span(at..end));
            }
        }
    }

    /// The macros that their neighbours give away.
    fn anywhere(&mut self, at: usize) {
        let (code, name) = (self.code, at + 1);
        let is_string = |at: usize| code.word(at).starts_with('"');
        let end = match code.word(at) {
            "*" if code.is(name, qualifies_pointer) => {
                let follows_type = code.is_word(at.wrapping_sub(1)) || matches!(code.before(at), ">" | "*");
                let is_declarator = code.before(at) == "("
                    && (code.is_name(name + 1)
                        || code.word(name + 1) == ")" && matches!(code.word(name + 2), "(" | "["));
                let goes_on = code.is_word(name + 1) || matches!(code.word(name + 1), ">" | "*");
                if follows_type && goes_on || is_declarator { name + 1 } else { return }
            }
            "if" if code.is(name, is_macro) && code.word(name + 1) == "(" && code.is(name, names_attribute) => name + 1,
            // A call among strings that stand side by side.
            _ if code.word(name + 1) == "(" && code.is(name, is_macro) => {
                let end = code.skip(name + 1, "(", ")");
                let is_joined = is_string(at) && code.before(at) != "extern" || is_string(end);
                if is_joined && end > name + 1 { end } else { return }
            }
            _ => return,
        };
        self.mask.blank(code.span(name..end));
    }

    /// Blanks a macro that has a line to itself and no semicolon, and gives the index after it.
    fn macro_line(&mut self, at: usize, class: &str) -> Option<usize> {
        let (code, name) = (self.code, &self.code.tokens[at]);
        let end = code.skip(at + 1, "(", ")");
        let (next, is_call) = (code.tokens.get(end), end > at + 1);
        let is_short = name.text.chars().all(|letter| letter.is_ascii_uppercase());
        let may_be_macro =
            is_macro(name) || name.text == "_Pragma" || is_call && (is_short || name.text.starts_with("__"));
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
        let is_declared = code.is_name(name.wrapping_sub(1)) || is_builtin_type(code.before(name));
        let is_known = code.word(name).starts_with("__as") || code.word(name) == "offsetof";
        if is_declared || is_known || !code.is_name(name) && code.word(name) != "typeid" {
            return;
        }
        let is_macro = code.is(name, is_annotation) || matches!(code.word(name), "va_arg" | "typeid");
        if !is_macro && code.is_cpp {
            return;
        }
        for item in code.items(open) {
            let first = code.word(item.start);
            // No function takes `struct node`, so in C even a name in lower case is a macro's.
            if !is_macro && (first != "struct" || item.len() != 2) {
                continue;
            }
            if first == "throw" && item.len() > 1 {
                self.mask.blank(code.span(item.start..item.start + 1));
            }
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
