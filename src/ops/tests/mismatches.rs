//! What is said of a `match` that is not found.

use super::{open, step};
use crate::ops::OPERATIONS;

fn refusal(text: &str, operation: &str, snippet: &str) -> String {
    let operation = OPERATIONS.iter().find(|known| known.name == operation).unwrap();
    let error = operation.apply(&open("a.py", text), &step("f", snippet)).unwrap_err();
    format!("a.py{}: {error}", error.place())
}

#[test]
fn a_lookalike_is_named_with_its_place_on_either_side() {
    for (odd, plain, code, column) in [
        ("10\u{A0}kg", "10 kg", "U+00A0", 3),
        ("\u{201C}a\u{201D}", "\"a\"", "U+201C", 1),
        ("it\u{2019}s", "it's", "U+2019", 3),
        ("a\u{2014}b", "a-b", "U+2014", 2),
        ("2 \u{2212} 1", "2 - 1", "U+2212", 3),
        ("a\u{200B}b", "ab", "U+200B", 2),
        ("p\u{430}y", "pay", "U+0430", 2),
        ("cafe\u{301}", "caf\u{E9}", "U+0301", 5),
        ("x\ty", "x    y", "U+0009", 2),
        ("\tgo", "    go", "U+0009", 1),
        ("f\u{FF08}x)", "f(x)", "U+FF08", 2),
        ("wait\u{2026}", "wait...", "U+2026", 5),
    ] {
        let in_file = refusal(&format!("#\r\n{odd}\r\n"), "replace_text", plain);
        assert!(in_file.starts_with(&format!("a.py:2:{column}: ")), "{in_file}");
        assert!(in_file.split_once("where").unwrap().0.contains(code), "{in_file}");
        let in_match = refusal(&format!("#\n{plain}\n"), "replace_text", odd);
        assert!(
            in_match.starts_with("a.py:2:") && in_match.split_once("where").unwrap().1.contains(code),
            "{in_match}"
        );
    }
}

#[test]
fn every_operation_with_a_match_names_a_lookalike() {
    let function = "x = '1\u{A0}m'\ndef f(size):\n    return '1\u{A0}m'\n";
    for (text, operation, snippet, place, code) in [
        (function, "replace_in_body", "'1 m'", "a.py:3:14", "U+00A0"),
        (function, "delete_in_body", "'1 m'", "a.py:3:14", "U+00A0"),
        (function, "remove_parameter", "siz\u{435}", "a.py:2:10", "U+0435"),
        ("f = ['1\u{A0}m']\n", "remove_from_array", "'1 m'", "a.py:1:8", "U+00A0"),
        ("import os\n", "remove_import", "import \u{43E}s", "a.py:1:8", "U+043E"),
    ] {
        let said = refusal(text, operation, snippet);
        assert!(said.starts_with(place) && said.contains(code), "{said}");
    }
}

#[test]
fn the_nearest_text_is_shown() {
    let lines: String = (0..2_000).map(|number| format!("v{number} = load({number})\n")).collect();
    let text = format!("{lines}if ready:\n    send(total, retries=3)\n{lines}");
    let typo = refusal(&text, "replace_text", "if ready:\n    send(total, retries=5)");
    assert!(typo.ends_with("The nearest text:\n2001: if ready:\n2002:     send(total, retries=3)"), "{typo}");
    let shifted = refusal(&text, "replace_text", "if ready:\n  send(");
    assert!(shifted.contains("other white space") && !shifted.contains("U+"), "{shifted}");
    assert!(refusal(&text, "replace_text", "@@@@@@").contains("nor does anything like it"));
    let minified = refusal(&text.replace('\n', ";"), "replace_text", "send(total, retries=5)");
    assert!(minified.len() < 400 && minified.contains("retries=3"), "{minified}");
}
