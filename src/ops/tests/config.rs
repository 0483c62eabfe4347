//! After an edit of a configuration file, an independent parser sees exactly the intended change. Seeded.

use fastrand::Rng;
use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

use super::{attempt, open, step};
use crate::ops::Step;

struct Format {
    file: &'static str,
    read: fn(&str) -> Value,
    write: fn(&Value) -> String,
    write_value: fn(&Value) -> String,
}

fn random_value(dice: &mut Rng, depth: usize) -> Value {
    const STRINGS: [&str; 7] = ["plain", "two words", "a: b", "# no comment", "it's \"so\"", "año, 🧾", "l1\n  l2\n"];
    match dice.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => json!(dice.i32(-9..99)),
        1 => json!(dice.bool()),
        2 => json!(dice.choice(STRINGS)),
        3 => (0..dice.usize(..4)).map(|_| random_value(dice, depth - 1)).collect(),
        _ => random_object(dice, depth - 1),
    }
}

fn random_object(dice: &mut Rng, depth: usize) -> Value {
    let keys: Vec<_> = ["a", "b-c", "d.e", "f g", "ñ"].into_iter().filter(|_| dice.bool()).collect();
    keys.into_iter().map(|key| (key, random_value(dice, depth))).collect()
}

/// A step on a random part of `value`, which is changed as the step should change it.
fn random_step(value: &mut Value, path: String, format: &Format, dice: &mut Rng) -> (&'static str, Step) {
    let new = random_value(dice, 2);
    let (content, choice) = ((format.write_value)(&new), dice.u8(..5));
    match value {
        Value::Object(keys) if keys.is_empty() || choice == 0 => {
            keys.insert("new key".to_owned(), new);
            ("add_key", Step { key: Some("new key".to_owned()), ..step(&path, &content) })
        }
        Value::Object(keys) => {
            let key = keys.keys().nth(dice.usize(..keys.len())).unwrap().clone();
            let path = format!("{path}{}{}", if path.is_empty() { "" } else { "." }, json!(key));
            if choice == 1 && keys.len() > 1 {
                keys.remove(&key);
                return ("delete_key", step(&path, ""));
            }
            random_step(&mut keys[&key], path, format, dice)
        }
        Value::Array(items) if items.is_empty() || choice == 0 => {
            items.push(new);
            ("append_to_array", step(&path, &content))
        }
        Value::Array(items) => {
            let index = dice.usize(..items.len());
            if choice == 1 && items.len() > 1 {
                items.remove(index);
                return ("delete_key", step(&format!("{path}[{index}]"), ""));
            }
            random_step(&mut items[index], format!("{path}[{index}]"), format, dice)
        }
        _ => {
            *value = new;
            ("replace_value", step(&path, &content))
        }
    }
}

fn assert_exact(format: &Format) {
    let mut dice = Rng::with_seed(1);
    for _ in 0..200 {
        let mut expected = json!({"first": random_value(&mut dice, 3), "second": random_object(&mut dice, 2)});
        let before = (format.write)(&expected);
        let (operation, step) = random_step(&mut expected, String::new(), format, &mut dice);
        match attempt(&open(format.file, &before), operation, &step) {
            Ok((after, _)) => {
                let after = after.source().text();
                assert_eq!((format.read)(after), expected, "{operation} {step:?}\n{before}\n{after}");
            }
            // Only a table can join an array of tables.
            Err(why) => assert!(why.contains("array of tables"), "{operation} {step:?}: {why}\n{before}"),
        }
    }
}

#[test]
fn json_changes_as_intended() {
    let pretty = |value: &Value| serde_json::to_string_pretty(value).unwrap();
    for write in [pretty, Value::to_string] {
        assert_exact(&Format { file: "a.json", read: |text| text.parse().expect(text), write, write_value: pretty });
    }
}

#[test]
fn toml_changes_as_intended() {
    assert_exact(&Format {
        file: "a.toml",
        read: |text| toml::from_str(text).expect(text),
        write: |value| toml::to_string_pretty(value).unwrap(),
        write_value: |value| toml::Value::try_from(value).unwrap().to_string(),
    });
}

#[test]
fn yaml_changes_as_intended() {
    let read = |text: &str| from_yaml(&YamlLoader::load_from_str(text).expect(text)[0]);
    assert_exact(&Format { file: "a.yaml", read, write: block_yaml, write_value: block_yaml });
    assert_exact(&Format { file: "a.yaml", read, write: block_yaml, write_value: Value::to_string });
    assert_exact(&Format { file: "a.yaml", read, write: Value::to_string, write_value: Value::to_string });
}

fn block_yaml(value: &Value) -> String {
    let mut text = String::new();
    let mut emitter = YamlEmitter::new(&mut text);
    emitter.multiline_strings(true);
    emitter.dump(&YamlLoader::load_from_str(&value.to_string()).unwrap()[0]).unwrap();
    format!("{}\n", text.trim_start_matches("---\n"))
}

pub fn from_yaml(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Hash(keys) => keys.iter().map(|(key, value)| (key.as_str().unwrap(), from_yaml(value))).collect(),
        Yaml::Array(items) => items.iter().map(from_yaml).collect(),
        Yaml::String(text) => json!(text),
        Yaml::Integer(number) => json!(number),
        Yaml::Boolean(truth) => json!(truth),
        _ => Value::Null,
    }
}
