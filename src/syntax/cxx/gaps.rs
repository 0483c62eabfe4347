//! Valid C and C++ that the grammars refuse, most of it newer than they are.

use std::ops::Range;

use super::code::{Code, REACH, is_builtin_type};
use super::spelling::is_macro;
use crate::syntax::mask::Mask;

pub fn fill(code: Code, mask: &mut Mask) {
    let mut gaps = Gaps { code, mask };
    for at in 0..code.tokens.len() {
        gaps.in_both(at);
        if code.is_cpp { gaps.in_cpp(at) } else { gaps.in_c(at) }
    }
}

/// Shows the operator that an expression calls by its name as a plain function.
pub fn call_operator(code: Code, mask: &mut Mask, at: usize) {
    if let Some(open) = code.find(at + 2, &["(", ";"]).filter(|&open| code.word(open) == "(") {
        mask.overwrite(code.span(at..open), "_");
    }
}

struct Gaps<'m, 'a> {
    code: Code<'m>,
    mask: &'m mut Mask<'a>,
}

impl Gaps<'_, '_> {
    fn show(&mut self, tokens: Range<usize>, text: &str) {
        if !tokens.is_empty() {
            self.mask.overwrite(self.code.span(tokens), text);
        }
    }

    fn blank(&mut self, tokens: Range<usize>) {
        self.show(tokens, "");
    }

    fn starts_statement(&self, at: usize) -> bool {
        matches!(self.code.before(at), "" | ";" | "{" | "}")
    }

    fn is_ellipsis(&self, at: usize) -> bool {
        self.code.has(at, &[".", ".", "."])
    }

    fn in_both(&mut self, at: usize) {
        let code = self.code;
        match code.word(at) {
            "[" if code.word(at + 1) == "[" => self.attribute(at),
            // A range of cases.
            "case" => {
                let dots = code.find(at, &[".", ":"]).filter(|&dots| self.is_ellipsis(dots));
                dots.into_iter().for_each(|dots| self.show(dots..dots + 3, "+"));
            }
            // A label that ends its block.
            ":" if code.word(at + 1) == "}" && code.is_name(at.wrapping_sub(1)) && self.starts_statement(at - 1) => {
                self.show(at..at + 1, ";");
            }
            // A bit-field without a name.
            ":" if code.is_literal(at + 1) && code.word(at + 2) == ";" => {
                let start = at - (0..at).rev().take(4).take_while(|&word| is_builtin_type(code.word(word))).count();
                let start = if start == at && code.is_name(at.wrapping_sub(1)) { at - 1 } else { start };
                // After a brace, the word is the name of a field.
                if start < at && matches!(code.before(start), ";" | "{") {
                    self.blank(start..at + 3);
                }
            }
            // The type under an enum, which C++'s grammar knows only after a name.
            "enum" if !code.is_cpp || code.word(at + 1) == ":" => {
                let colon = at + 1 + usize::from(code.is_name(at + 1));
                let end = (0..4).fold(colon + 1, |end, _| code.qualified_name(end));
                if code.word(colon) == ":" && end > colon + 1 && matches!(code.word(end), "{" | ";") {
                    self.blank(colon..end);
                }
            }
            _ => {}
        }
    }

    /// After a name or a lambda's captures, in C also after `struct`, and as an annotation.
    fn attribute(&mut self, at: usize) {
        let code = self.code;
        let follows =
            code.is_name(at.wrapping_sub(1)) || code.before(at) == "]" && !code.has(at.wrapping_sub(2), &["]"]);
        let is_unknown = follows && !code.tokens[at].starts_line
            || !code.is_cpp && matches!(code.before(at), "struct" | "union" | "enum")
            || code.word(at + 2) == "=";
        let end = if is_unknown { code.skip(at, "[", "]") } else { at };
        if end > at && code.word(end - 2) == "]" {
            self.mask.attach(code.span(at..end));
        }
    }

    fn in_c(&mut self, at: usize) {
        let code = self.code;
        match code.word(at) {
            "typeof" | "typeof_unqual" | "__typeof" | "__typeof__" | "_BitInt" | "_Atomic" => {
                let end = code.skip(at + 1, "(", ")");
                let is_whole = |last| code.is_word(last) || code.is_literal(last) || ")]*".contains(code.word(last));
                if end > at + 3 && is_whole(end - 2) {
                    self.show(at..end, "int");
                }
            }
            "_Thread_local" => self.show(at..at + 1, "static"),
            "_Complex" | "_Imaginary" => self.show(at..at + 1, "const"),
            "auto" if code.is_name(at + 1) && code.word(at + 2) == "=" => self.show(at..at + 1, "int"),
            // The storage of a compound literal.
            "static" | "constexpr" | "register" | "thread_local"
                if code.before(at) == "("
                    && (code.before(at - 1) == "return" || !code.is_word(at.wrapping_sub(2)))
                    && code.word(code.skip(at - 1, "(", ")")) == "{" =>
            {
                self.blank(at..at + 1);
            }
            _ => {}
        }
    }

    fn in_cpp(&mut self, at: usize) {
        let code = self.code;
        let (token, before) = (code.tokens[at], code.before(at));
        match (token.text, code.word(at + 1), code.word(at + 2), code.word(at + 3)) {
            ("=", "{", "}", "," | ")") | ("co_return" | "co_yield", "{", "}", _) => self.show(at + 1..at + 3, "0"),
            ("if", "consteval", ..) => self.show(at + 1..at + 2, "(1)"),
            ("if", "!", "consteval", _) => self.show(at + 1..at + 3, "(0)"),
            ("consteval", "{", ..) if self.starts_statement(at) => self.mask.attach(token.range()),
            ("template", "for", ..) => self.mask.attach(token.range()),
            ("this", "and" | "or" | "not_eq", ..) => {}
            // An explicit object parameter.
            ("this", ..) if matches!(before, "(" | "]") && (code.is_word(at + 1) || code.has(at + 1, &[":", ":"])) => {
                self.mask.attach(token.range());
            }
            // Qt's sections of a class.
            ("signals" | "Q_SIGNALS", ":", next, _) if token.starts_line && next != ":" => {
                self.show(at..at + 2, "public:")
            }
            ("public" | "protected" | "private", "slots" | "Q_SLOTS", ":", next) if next != ":" => {
                self.blank(at + 1..at + 2)
            }
            // Explicit instantiations of classes.
            ("extern", "template", ..) | ("template", "class" | "struct", ..) => {
                let end = code.find(at, &[";", "{"]).filter(|&end| code.word(end) == ";");
                end.into_iter().for_each(|end| self.blank(at..end + 1));
            }
            ("=", "delete", ";", _) => self.blank(at..at + 2),
            ("=", "delete", "(", _) if code.is_literal(at + 3) => self.blank(at..code.skip(at + 2, "(", ")")),
            ("using", "typename", ..) => self.blank(at + 1..at + 2),
            ("unsigned" | "signed" | "long" | "short", "(" | "{", ..) if !is_builtin_type(before) => {
                self.show(at..at + 1, "int")
            }
            // A pointer without a name, with its default.
            ("*", "=", "nullptr" | "NULL" | "0", ">" | "," | ")") if token.end() < code.tokens[at + 1].start => {
                self.blank(at..at + 1)
            }
            ("decltype", "(", ..) => self.decltype(at),
            ("template", "<", ..) => code.items(at + 1).into_iter().for_each(|item| self.template_parameter(item)),
            // A bit-field with a first value.
            (":", _, "=" | "{", _)
                if code.is_literal(at + 1)
                    && code.is_name(at.wrapping_sub(1))
                    && code.is_word(at.wrapping_sub(2))
                    && code.word(at + 3) != "=" =>
            {
                self.blank(at..at + 2);
            }
            // A designator before braces.
            (".", _, "{", _) if matches!(before, "{" | ",") && code.is_name(at + 1) => self.blank(at..at + 2),
            ("-", ">", "*", _) if before != "operator" => self.show(at..at + 3, "+"),
            (".", "*", ..) if !matches!(before, "." | "operator") => self.show(at..at + 2, "+"),
            (":", ":", "*", _) => self.pointer_to_member(at),
            ("?" | ":", "throw", next, _) if next != ";" && next != ":" => self.blank(at + 1..at + 2),
            ("typename", ..) if matches!(code.word(code.qualified_name(at + 1)), "(" | "{") && code.is_word(at + 1) => {
                self.mask.attach(token.range());
            }
            ("operator", ..) if before == "." || code.has(at.wrapping_sub(2), &["-", ">"]) => {
                call_operator(code, self.mask, at)
            }
            (".", ".", ".", _) => self.pack(at),
            ("friend", ..) => self.friends(at),
            ("static_assert", "(", ..) => self.computed_message(at + 1),
            ("^", "^", ..) => self.reflection(at),
            ("[", ":", next, _) if next != ":" || code.word(at + 3) == ":" => self.splice(at),
            ("[", ..)
                if !code.is_name(at.wrapping_sub(1))
                    && !matches!(before, ")" | "[" | "]" | "operator")
                    && code.word(at + 1) != "[" =>
            {
                self.lambda(at)
            }
            (text, ..) if code.is_literal(at) => {
                let escapes = text
                    .match_indices('{')
                    .filter(|(brace, _)| ["\\N", "\\u", "\\x", "\\o"].iter().any(|it| text[..*brace].ends_with(it)));
                escapes.for_each(|(brace, _)| self.mask.bytes()[token.start + brace - 1] = b'n');
            }
            _ => {}
        }
    }

    /// With a comma, as a base, and before a value in braces.
    fn decltype(&mut self, at: usize) {
        let (code, end) = (self.code, self.code.skip(at + 1, "(", ")"));
        let items = code.items(at + 1);
        if !items.is_empty() && code.word(end) == "{" && matches!(code.before(at), ":" | "," | "public" | "return") {
            return self.show(at..end, "_");
        }
        items.iter().skip(1).for_each(|item| self.show(item.start - 1..item.start, "+"));
    }

    /// A macro for a whole parameter, and a default that is more than a type's name.
    fn template_parameter(&mut self, item: Range<usize>) {
        let code = self.code;
        if code.is(item.start, is_macro) && item.len() > 1 && code.skip(item.start + 1, "(", ")") == item.end {
            return self.show(item, "int");
        }
        let sign = item.clone().take(3).find(|&at| code.word(at) == "=");
        if let Some(sign) =
            sign.filter(|&sign| matches!(code.word(item.start), "class" | "typename") && code.is_word(sign + 1))
            && matches!(code.before(item.end), "*" | "&" | ")" | "]")
        {
            self.show(sign + 1..item.end, "_");
        }
    }

    /// `int Box<T>::*` is shown as `int *`.
    fn pointer_to_member(&mut self, colons: usize) {
        let code = self.code;
        let starts = (colons.saturating_sub(32)..colons).filter(|&start| code.is_name(start));
        if let Some(start) = starts.into_iter().find(|&start| code.qualified_name(start) == colons + 2) {
            let is_rooted = code.has(start.wrapping_sub(2), &[":", ":"]);
            self.blank(start - 2 * usize::from(is_rooted)..colons + 2);
        }
    }

    /// A pack that is indexed, bound by `auto [a, ...b]` or expanded by `using`.
    fn pack(&mut self, dots: usize) {
        let (code, after) = (self.code, dots + 3);
        let is_using = || {
            let start = (dots.saturating_sub(REACH)..dots).rfind(|&at| matches!(code.word(at), "using" | "=" | ";"));
            start.is_some_and(|start| code.word(start) == "using")
        };
        match code.word(after) {
            "[" if code.is_name(dots.wrapping_sub(1)) && code.word(after + 1) != "[" && code.word(after + 1) != "]" => {
                // A type takes no subscript.
                self.blank(dots..if code.word(after + 2) == "]" { after + 3 } else { after });
            }
            ";" if is_using() => self.blank(dots..after),
            _ if matches!(code.before(dots), "[" | ",")
                && code.is_name(after)
                && matches!(code.word(after + 1), "]" | ",") =>
            {
                self.blank(dots..after);
            }
            _ => {}
        }
    }

    /// `friend` parses only as the first word. Of `friend A, B...;`, only `A` is shown.
    fn friends(&mut self, at: usize) {
        let code = self.code;
        let earlier = (0..at).rev().take(4).find(|&earlier| !code.is(earlier, is_macro));
        if earlier.is_some_and(|earlier| matches!(code.word(earlier), "]" | "inline" | "constexpr")) {
            return self.mask.attach(code.span(at..at + 1));
        }
        let type_end =
            |at| code.qualified_name(at + usize::from(matches!(code.word(at), "class" | "struct" | "typename")));
        let first = type_end(at + 1);
        let mut end = first;
        while end < first + REACH {
            end += 3 * usize::from(self.is_ellipsis(end));
            match code.word(end) {
                "," if code.is_word(end + 1) => end = type_end(end + 1),
                ";" => return self.blank(first..end),
                _ => return,
            }
        }
    }

    /// The grammar takes only a literal for the message, so any other joins the condition.
    fn computed_message(&mut self, open: usize) {
        if let [_, message] = &self.code.items(open)[..]
            && !self.code.is_literal(message.start)
            && self.code.find(message.start, &["<", ">", ";"]).is_some_and(|mark| self.code.word(mark) != ">")
        {
            self.show(message.start - 1..message.start, "+");
        }
    }

    /// `^^` with a name or a type.
    fn reflection(&mut self, at: usize) {
        let code = self.code;
        let is_type = |word: &usize| is_builtin_type(code.word(*word)) || matches!(code.word(*word), "const" | "*");
        match (at + 2..).take(8).take_while(is_type).count() {
            0 if code.has(at + 2, &[":", ":"]) && !code.is_word(at + 4) => self.show(at..at + 4, "0"),
            0 => self.blank(at..at + 2),
            _ if code.word(at + 2) == "*" => {}
            words => self.show(at..code.qualified_name(at + 2 + words).max(at + 2 + words), "0"),
        }
    }

    /// `[: ... :]` can stand wherever a name can.
    fn splice(&mut self, at: usize) {
        let end = self.code.skip(at, "[", "]");
        if end > at + 4 && self.code.word(end - 2) == ":" {
            self.mask.name(self.code.span(at..end));
        }
    }

    /// `static`, a macro, and all that a lambda without parameters has before its body.
    fn lambda(&mut self, at: usize) {
        let code = self.code;
        let head = code.skip(code.skip(code.skip(at, "[", "]"), "<", ">"), "[", "]");
        let start = code.skip(head, "(", ")");
        let is_specifier =
            |at: &usize| matches!(code.word(*at), "static" | "mutable" | "constexpr" | "consteval" | "noexcept");
        let mut end = start + (start..).take(4).take_while(is_specifier).count();
        if head == at {
            return;
        }
        if start > head {
            (start..end).filter(|&at| code.word(at) == "static").for_each(|at| self.blank(at..at + 1));
            let after = code.skip(end + 1, "(", ")");
            if code.is(end, is_macro) && matches!(code.word(after), "{" | "-") {
                self.blank(end..after);
            }
            return;
        }
        if code.has(end, &["-", ">"]) && code.is_word(end + 2) {
            end = code.find(end, &["{", ";"]).unwrap_or(end);
        }
        if code.word(end) == "{" {
            self.blank(start..end);
        }
    }
}
