//! Telling by its tokens that a text uses a name, and cannot declare it.

use super::lex::{Class, Lexer};
use super::scan::{Branch, Conditions};

/// Whether each spelling is such a use, in code that is compiled whatever the macros and template arguments are.
/// `is_member` admits those after a `.` or `->`.
pub fn only_uses(text: &str, name: &str, is_member: bool) -> bool {
    let (tokens, mut conditions) = (Vec::from_iter(Lexer::new(text)), Conditions::new(text));
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let is_use = |at: usize| match [word(at.wrapping_sub(2)), word(at.wrapping_sub(1)), word(at + 1)] {
        [".", ".", _] => false,
        [_, ".", _] | ["-", ">", _] => is_member,
        // A namespace may be opened by a qualified name.
        [":", ":", next] => !matches!(next, "{" | ":"),
        [_, "=" | "return" | "+" | "-" | "/" | "%" | "|" | "!" | "?" | "<", _] => true,
        [_, ";" | "{", "("] | ["if" | "while" | "switch", "(", "("] => true,
        _ => false,
    };
    tokens.iter().enumerate().all(|(at, token)| match token.class {
        Class::Preprocessor => {
            conditions.follow(token);
            token.keyword() == "include" || token.arguments().all(|it| it.text != name)
        }
        _ if token.text == name => conditions.state() == Branch::Compiled && is_use(at),
        _ => token.text != "template",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_use_is_told_from_all_that_may_declare_the_name() {
        for used in
            ["a.f()", "a->f", "n::f(1)", "x = f(1)", "return f", "{ f(1); }", "if (f(1))", "#include <f>\nx = f"]
        {
            assert!(only_uses(used, "f", true), "{used}");
        }
        let declaring = ["int f(1);", "int a, f(1);", "T* f;", "T<a> f;", "} f(1);", "T (f(1));", "M(f)", "T... f"];
        let others =
            ["namespace n::f {", "{ f: }", "#if A\na.f();\n#endif", "#define M a.f", "template <class T> a.f()"];
        for text in declaring.iter().chain(&others) {
            assert!(!only_uses(text, "f", true), "{text}");
        }
        assert!(!only_uses("a.f()", "f", false));
    }
}
