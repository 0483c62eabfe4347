//! What the fixtures cannot show of data files: how they end, what they are called, and how large they get.

use std::path::Path;

use super::{attempt, open, step};
use crate::ops::Step;
use crate::syntax::gate_at;

fn edited(name: &str, text: &str, operation: &str, target: &str, content: &str) -> Result<String, String> {
    let step = Step { key: Some("k".to_owned()), ..step(target, content) };
    attempt(&open(name, text), operation, &step).map(|(file, _)| file.source().text().to_owned())
}

#[test]
fn a_block_scalar_at_the_end_of_a_file_keeps_its_value() {
    for (before, operation, target, content, after) in [
        ("m: |+\n  hi\n\n", "add_key", "", "1", "m: |+\n  hi\n\nk: 1\n"),
        ("m: |\n  hi", "add_key", "", "1", "m: |-\n  hi\nk: 1"),
        ("m: |\r\n  hi\r\nk: 1", "delete_key", "k", "", "m: |\r\n  hi\r\n"),
        ("m: |-\n  hi\nk: 1", "delete_key", "k", "", "m: |-\n  hi"),
        ("m: |+\n  hi\n\nk: 1\n", "delete_key", "k", "", "m: |+\n  hi\n\n"),
        ("m: 1", "replace_value", "m", "|\n  hi", "m: |\n  hi"),
        ("m: 1", "replace_value", "m", "|\n  hi\n", "m: |\n  hi\n"),
        ("m: |\n \t\n", "replace_value", "m", "1", "m: 1\n"),
        ("m: |+\n  hi\n\n", "replace_symbol", "m", "n: 1", "n: 1\n"),
        ("m: |\n  hi\n    \n", "add_key", "", "1", "m: |\n  hi\n    \nk: 1\n"),
    ] {
        assert_eq!(edited("a.yaml", before, operation, target, content).as_deref(), Ok(after), "{before:?}");
    }
}

#[test]
fn only_some_files_take_the_extensions_of_their_format() {
    let passes = |name: &str, before: &str, after: &str| {
        let [before, after] = [before, after].map(|text| open(name, text).parsed().unwrap().clone());
        gate_at(Path::new(name), Some(&before), &after).is_empty()
    };
    for extended in ["[1,]", "// why\n[1]"] {
        for name in ["tsconfig.json", "a/tsconfig.app.json", ".vscode/tasks.json", "a.jsonc", "deno.json"] {
            assert!(passes(name, "[1]", extended), "{name}");
        }
        for name in ["package.json", "a.json", ".vscode/deep/a.json", ".devcontainer/package.json"] {
            assert!(!passes(name, "[1]", extended), "{name}");
        }
        assert!(passes("a.json", "/* own */ [1]", extended));
    }
    assert!(passes("package.json", "[[1,],\n[2]]", "[[1,],\n[3]]"));
    assert!(!passes("package.json", "[[1,],\n[2]]", "[[1,],\n[2,]]"));
    assert!(!passes("a.jsonc", "[1]", "[1,,]") && !passes("a.jsonc", "[1]", "[1] /* open"));
    let template = "{{- if .on }}\na: 1\n{{- end }}\n";
    assert!(passes("chart/templates/a.yaml", "a: 1\n", template) && !passes("a.yaml", "a: 1\n", template));
    assert!(!passes("a.yaml", "a: ${{ b }}\n", "a: [${{ b }}]\n"));
}

#[test]
fn valid_yaml_that_the_grammar_refuses_is_taken() {
    let deep: String = (0..150).map(|level| format!("{}a:\n", " ".repeat(level))).collect();
    assert!(open("a.yaml", &deep).parsed().unwrap().is_beyond_grammar());
    let step = Step { snippet: Some("x:".to_owned()), ..step("", &format!("{deep}x:")) };
    assert_eq!(attempt(&open("a.yaml", "x: 1\ny: 2\n"), "replace_text", &step).err(), None);
}

#[test]
fn valid_yaml_that_only_the_parser_refuses_is_taken() {
    for value in ["[k: {a: 1, b: 2}]", "[k: [1, 2]]"] {
        assert_eq!(edited("a.yaml", "a: 1\n", "replace_value", "a", value), Ok(format!("a: {value}\n")));
    }
}

#[test]
fn an_alias_is_never_expanded() {
    let levels = (1..60).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
    assert_eq!(edited("a.yaml", &bomb, "replace_value", "a0", "y"), Ok(bomb.replace("&a0 x", "&a0 y")));
}

#[test]
fn deep_nesting_overflows_no_stack() {
    for depth in [70, 250, 500, 5_000] {
        let nest = "[".repeat(depth) + &"]".repeat(depth);
        for (name, form) in [("a.json", "{\"a\": 1, \"b\": @}"), ("a.yaml", "a: 1\nb: @"), ("a.toml", "a = 1\nb = @")] {
            let text = form.replace('@', &nest);
            assert_eq!(edited(name, &text, "replace_value", "a", "2"), Ok(text.replace('1', "2")), "{name} {depth}");
        }
    }
}
