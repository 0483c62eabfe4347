//! Among awkward neighbours, an edit changes its target and nothing else. The loaders here share no code with the
//! check that the operations make. Seeded.

use fastrand::Rng;
use serde_json::{Value, json};
use yaml_rust2::YamlLoader;

use super::config::from_yaml;
use super::{attempt, open, step};
use crate::ops::Step;

/// In each text, `@` stands for a key.
struct Format {
    file: &'static str,
    /// With `#` for the entries of the table `t`.
    frames: &'static [&'static str],
    entries: &'static [&'static str],
    separator: &'static str,
    indent: &'static str,
    pair: &'static str,
    contents: &'static [&'static str],
    read: fn(&str) -> Value,
}

const YAML: Format = Format {
    file: "a.yaml",
    frames: &["t:\n#\n", "base: &b [1]\nt:\n#\nz: *b\n", "---\nt: !!map\n#\n...\n"],
    entries: &[
        "@: 1",
        "@: 1\n      # deep",
        "# above\n@: x # beside\n",
        "@: |\n  text",
        "@: |\n  text\n\n# below",
        "@: |+\n  text\n\n",
        "@: >+\n  text",
        "@: >-\n  año\n\n  two  ",
        "@: |\n  text\n      ",
        "? @",
        "? @\n: - 1",
        "@:\n- |+\n  item\n",
        "@: two\n  lines",
        "@: {a: [1,\n  2]}",
    ],
    separator: "\n",
    indent: "  ",
    pair: "@: ",
    contents: &["7", "|\n    new", "|+\n    new\n\n", "[1, 'two']"],
    read: |text| from_yaml(&YamlLoader::load_from_str(text).expect(text)[0]),
};

const TOML: Format = Format {
    file: "a.toml",
    frames: &["[t]\n#\n", "a.b = 1\n[[l]]\n[t]\n#\n[[l]]\n[l.sub]\nk = 1\n"],
    entries: &[
        "@ = 1",
        "# above\n@ = 'x' # beside\n",
        "@ = \"\"\"\n[t]\n# text\"\"\"",
        "@ = [\n  1, # one\n]",
        "@ = {\n  a = \"\\e\", # one\n}",
    ],
    separator: "\n",
    indent: "",
    pair: "@ = ",
    contents: &["7", "'''\nnew\n  lines'''", "{ a = [1] }"],
    read: |text| toml::from_str(&text.replace("\r\n", "\n")).expect(text),
};

const JSON: Format = Format {
    file: "a.jsonc",
    frames: &["{\"t\": {\n#\n}}\n", "{\"l\": [{}],\n\"t\": {\n#,\n},\n}\n"],
    entries: &[
        "\"@\": 1",
        "// above\n\"@\": \"//\" /* beside */",
        "\"@\": [\n  1, // one\n]",
        "\"@\":\n  {\"a\": 1e+3}",
    ],
    separator: ",\n",
    indent: "  ",
    pair: "\"@\": ",
    contents: &["7", "{\n  \"a\": [1]\n}"],
    read: |text| jsonc_parser::parse_to_serde_value(text, &Default::default()).expect(text),
};

fn random_file(format: &Format, keys: usize, dice: &mut Rng) -> String {
    let entry = |key| dice.choice(format.entries).unwrap().replace('@', &format!("k{key}"));
    let entries = (0..keys).map(entry).collect::<Vec<_>>().join(format.separator);
    let lines: Vec<_> = entries.split('\n').map(|line| format!("{}{line}", format.indent)).collect();
    let text = dice.choice(format.frames).unwrap().replace('#', &lines.join("\n"));
    text.replace('\n', if dice.bool() { "\n" } else { "\r\n" })
}

fn assert_only_targets_change(format: &Format) {
    const ROUNDS: usize = 400;
    let (mut dice, mut refusals) = (Rng::with_seed(1), Vec::new());
    for _ in 0..ROUNDS {
        let keys = dice.usize(1..5);
        let (before, key) = (random_file(format, keys, &mut dice), format!("k{}", dice.usize(..keys)));
        let content = *dice.choice(format.contents).unwrap();
        let pair = format.pair.replace('@', "new") + content;
        let alone = format!("{pair}{}", if pair.ends_with('\n') { "" } else { "\n" });
        let value =
            (format.read)(&if format.separator == "\n" { alone } else { format!("{{{alone}}}") })["new"].clone();
        let (mut expected, target) = ((format.read)(&before), format!("t.{key}"));
        let (operation, step, removes, sets) = match dice.u8(..10) {
            0 => ("replace_value", step(&target, content), false, Some(key.as_str())),
            1 => ("add_key", Step { key: Some("new".to_owned()), ..step("t", content) }, false, Some("new")),
            2 => ("delete_key", step(&target, ""), true, None),
            3 => ("delete_symbol", step(&target, ""), true, None),
            4 => ("replace_symbol", step(&target, &pair), true, Some("new")),
            5 => ("insert_before", step(&target, &pair), false, Some("new")),
            6 => ("insert_after", step(&target, &pair), false, Some("new")),
            7 => ("add_comment_before", step(&target, "Why."), false, None),
            8 => ("replace_leading_comment", step(&target, "Why."), false, None),
            _ => ("remove_leading_comment", step(&target, ""), false, None),
        };
        expected["t"].as_object_mut().unwrap().retain(|own, _| !removes || *own != key);
        sets.into_iter().for_each(|key| expected["t"][key] = json!(value));
        match attempt(&open(format.file, &before), operation, &step) {
            Ok((after, _)) => {
                let after = after.source().text();
                assert_eq!((format.read)(after), expected, "{operation} {step:?}\n{before}\n{after}");
            }
            Err(why) => refusals.push(format!("{operation} {target} {content:?} in {before:?}: {why}")),
        }
    }
    assert!(refusals.len() <= ROUNDS / 100, "{}", refusals.join("\n"));
}

#[test]
fn in_yaml_only_the_target_changes() {
    assert_only_targets_change(&YAML);
}

#[test]
fn in_toml_only_the_target_changes() {
    assert_only_targets_change(&TOML);
}

#[test]
fn in_json_only_the_target_changes() {
    assert_only_targets_change(&JSON);
}
