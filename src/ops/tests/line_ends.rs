//! A lone carriage return among other line ends. The fixtures cover files that have no others.

use super::{attempt, open, step};
use crate::ops::Step;

fn edited(name: &str, text: &str, operation: &str, step: &Step) -> Result<String, String> {
    attempt(&open(name, text), operation, step).map(|(file, _)| String::from_utf8(file.source().encode()).unwrap())
}

#[test]
fn it_ends_a_line_where_the_language_says_so() {
    for (name, before, content, after) in [
        ("a.py", "def f():\n    # c\r    return 1\n", "x()", "def f():\n    # c\r    return 1\n    x()\n"),
        ("a.py", "# c\rdef f():\r\n    a()\rb()\r\n\r\n", "x()", "# c\rdef f():\r\n    a()\r    x()\r\nb()\r\n\r\n"),
        ("a.py", "def f():\r    a()\r\rb()\n", "x()\ny()", "def f():\r    a()\r    x()\r    y()\r\rb()\n"),
        ("a.js", "// c\rfunction f() {\n  a();\n}\n", "x();", "// c\rfunction f() {\n  a();\n  x();\n}\n"),
        ("a.c", "// c\rvoid f() {\n  a();\n}\n", "x();\ry();", "// c\rvoid f() {\n  a();\n  x();\n  y();\n}\n"),
        ("a.go", "func f() {\n\t// c\r}\n}\n", "x()", "func f() {\n\t// c\r}\n\tx()\n}\n"),
    ] {
        assert_eq!(edited(name, before, "append_to_body", &step("f", content)).as_deref(), Ok(after), "{before:?}");
    }
}

#[test]
fn two_line_ends_never_become_one() {
    let source = open("a.txt", "a\rb\nc\r").source().clone();
    assert_eq!(source.apply(&crate::text::TextEdit::replace(2..3, "")).unwrap().encode(), b"a\r\rc\r");
}

#[test]
fn replace_text_names_it_and_can_mend_it() {
    let replace = |old: &str| Step { content: Some("\n".to_owned()), ..step("", old) };
    assert_eq!(edited("a.py", "a = 1\rb = 2\n\n", "replace_text", &replace("\r")).as_deref(), Ok("a = 1\nb = 2\n\n"));
    let refusal = edited("a.py", "a = 1\rb = 2\n\n", "replace_text", &replace("1\nb")).unwrap_err();
    assert!(refusal.contains("U+000D (a lone carriage return)"), "{refusal}");
}
