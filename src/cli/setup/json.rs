//! Merging dryfit's entries into a client's JSON, which may have comments. All else in it stays as it is.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::hooks::is_ours;

pub fn merge(text: &str, wanted: &Map<String, Value>) -> Result<String, String> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let top = root.object_value_or_create().ok_or("it holds no object")?;
    for (key, value) in wanted {
        match value {
            Value::Object(events) if key == "hooks" => merge_hooks(&object_in(&top, key)?, events)?,
            // What version of its format a file has is for its owner to say.
            Value::Number(_) if top.get(key).is_some() => {}
            _ => merge_value(&top, key, value)?,
        }
    }
    Ok(root.to_string())
}

/// An empty list gives way to the user's own.
fn merge_value(object: &CstObject, key: &str, value: &Value) -> Result<(), String> {
    match (value, object.get(key)) {
        (Value::Object(fields), _) => {
            let inner = object_in(object, key)?;
            fields.iter().try_for_each(|(key, value)| merge_value(&inner, key, value))?;
        }
        (_, None) => drop(object.append(key, input(value))),
        (Value::Array(items), Some(_)) if items.is_empty() => {}
        (_, Some(old)) if old.value().is_some_and(|old| value_of(&old) == *value) => {}
        (_, Some(old)) => old.set_value(input(value)),
    }
    Ok(())
}

fn merge_hooks(hooks: &CstObject, events: &Map<String, Value>) -> Result<(), String> {
    for property in hooks.properties() {
        let is_unwanted = property.decoded_name().is_some_and(|event| !events.contains_key(&event));
        if let Some(list) = property.array_value().filter(|list| is_unwanted && !list.elements().is_empty()) {
            merge_entry(&list, None);
            if list.elements().is_empty() {
                property.remove();
            }
        }
    }
    for (event, entries) in events {
        let list = hooks.array_value_or_create(event).ok_or_else(|| format!("its `{event}` is no list"))?;
        merge_entry(&list, Some(&entries[0]));
    }
    Ok(())
}

/// The entry takes the place of the first that is all dryfit's.
fn merge_entry(list: &CstArray, mut wanted: Option<&Value>) {
    for entry in list.elements() {
        let Some(object) = entry.as_object() else { continue };
        let handlers = object.array_value("hooks").map_or_else(|| vec![entry.clone()], |hooks| hooks.elements());
        let (ours, others): (Vec<_>, Vec<_>) = handlers.into_iter().partition(|handler| is_ours(&value_of(handler)));
        if ours.is_empty() || !others.is_empty() {
            ours.into_iter().for_each(CstNode::remove);
            continue;
        }
        match wanted.take() {
            Some(wanted) if value_of(&entry) == *wanted => {}
            Some(wanted) => drop(object.replace_with(input(wanted))),
            None => entry.remove(),
        }
    }
    wanted.map(|wanted| list.append(input(wanted)));
}

fn object_in(object: &CstObject, key: &str) -> Result<CstObject, String> {
    if object.properties().iter().filter(|property| property.decoded_name().as_deref() == Some(key)).count() > 1 {
        return Err(format!("it has `{key}` twice"));
    }
    object.object_value_or_create(key).ok_or_else(|| format!("its `{key}` is no object"))
}

fn value_of(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
