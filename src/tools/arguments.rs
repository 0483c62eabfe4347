//! A call's arguments: checked against the tool's parameters, under their main names, in their proper types.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Kind, Param, ToolError};

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    values: BTreeMap<&'static str, Value>,
    /// By main name, the name that the caller used.
    spellings: BTreeMap<&'static str, String>,
}

impl PartialEq for Arguments {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Arguments {
    /// `owner` is the tool or operation, for messages.
    pub fn read(owner: &str, params: &[Param], given: Map<String, Value>) -> Result<Self, ToolError> {
        let Self { mut values, mut spellings } = Self::default();
        for (name, value) in given {
            let Some(param) = params.iter().find(|param| param.answers_to(&name)) else {
                let known: Vec<_> = params.iter().map(|param| param.name).collect();
                return Err(ToolError::wrong_call(format!(
                    "unknown argument `{name}`; {owner} takes {}",
                    known.join(", ")
                )));
            };
            if value.is_null() || (value == "" && !matches!(param.kind, Kind::Verbatim)) {
                spellings.entry(param.name).or_insert(name);
                continue;
            }
            let value = coerce(&param.kind, value)
                .map_err(|expected| ToolError::wrong_call(format!("`{name}` must be {expected}")))?;
            if values.get(param.name).is_some_and(|earlier| *earlier != value) {
                let earlier = &spellings[param.name];
                return Err(ToolError::wrong_call(format!(
                    "`{earlier}` and `{name}` are two names of one argument; send one"
                )));
            }
            values.insert(param.name, value);
            spellings.insert(param.name, name);
        }
        let arguments = Self { values, spellings };
        match params.iter().find(|param| param.required && !arguments.values.contains_key(param.name)) {
            Some(param) => {
                let hint =
                    if param.description.is_empty() { String::new() } else { format!(" ({})", param.description) };
                let fault = if matches!(param.kind, Kind::Verbatim) { "missing" } else { "missing or empty" };
                Err(ToolError::wrong_call(format!(
                    "{owner} needs `{}`, which is {fault}{hint}",
                    arguments.spelling(param.name)
                )))
            }
            None => Ok(arguments),
        }
    }

    /// The argument's name as the caller spelt it.
    pub fn spelling<'a>(&'a self, name: &'a str) -> &'a str {
        self.spellings.get(name).map_or(name, String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn without(mut self, name: &str) -> Self {
        self.values.remove(name);
        self
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.values.get(name)?.as_str()
    }

    pub fn required(&self, name: &str) -> Result<&str, ToolError> {
        self.text(name).ok_or_else(|| ToolError::wrong_call(format!("`{name}` is missing")))
    }

    pub fn integer(&self, name: &str) -> Option<usize> {
        self.values.get(name)?.as_u64()?.try_into().ok()
    }

    pub fn boolean(&self, name: &str) -> Option<bool> {
        self.values.get(name)?.as_bool()
    }

    /// A boolean that defaults to false.
    pub fn flag(&self, name: &str) -> bool {
        self.boolean(name).unwrap_or(false)
    }

    /// A choice, as the enum whose values the parameter lists.
    pub fn choice<T: clap::ValueEnum>(&self, name: &str) -> Option<T> {
        T::from_str(self.text(name)?, true).ok()
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        self.items(name).iter().filter_map(Value::as_str).filter(|item| !item.is_empty()).collect()
    }

    pub fn items(&self, name: &str) -> &[Value] {
        self.values.get(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }
}

/// Clients send numbers, booleans and lists as strings, and parse strings that look like JSON.
fn coerce(kind: &Kind, value: Value) -> Result<Value, String> {
    let decoded = |value: Value| value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value);
    match kind {
        Kind::Text | Kind::Verbatim if value.is_string() => Ok(value),
        Kind::Text | Kind::Verbatim => Ok(value.to_string().into()),
        Kind::Integer { min, max } => {
            let number = decoded(value).as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0);
            let whole = number.map(|number| number as u64).filter(|whole| (min..=max).contains(&whole));
            whole.map(Value::from).ok_or_else(|| format!("a whole number from {min} to {max}"))
        }
        Kind::Boolean => {
            let parsed = value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok());
            parsed.map(Value::from).ok_or_else(|| "true or false".to_owned())
        }
        Kind::Choice(choices) => {
            let chosen =
                choices.iter().find(|choice| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(choice)));
            chosen.map(|choice| (*choice).into()).ok_or_else(|| format!("one of {}, not {value}", choices.join(", ")))
        }
        Kind::List => match (decoded(value.clone()), value) {
            (Value::Array(items), _) if items.iter().all(|item| !item.is_array() && !item.is_object()) => {
                items.into_iter().map(|item| coerce(&Kind::Text, item)).collect()
            }
            (_, Value::String(only)) => Ok(vec![only].into()),
            _ => Err("a list of strings".to_owned()),
        },
        Kind::Object(_) => Some(decoded(value))
            .filter(Value::is_object)
            .map(|only| vec![only].into())
            .ok_or_else(|| "a JSON object".to_owned()),
        Kind::Objects(_) => {
            let items: Vec<_> = match decoded(value) {
                Value::Array(items) => items.into_iter().map(decoded).collect(),
                only => vec![only],
            };
            if items.iter().all(Value::is_object) { Ok(items.into()) } else { Err("a JSON list of objects".to_owned()) }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(given: Value) -> Result<Arguments, String> {
        let params = [
            Param::file(),
            Param::new("content", Kind::Verbatim, ""),
            Param::integer("line", 1.., ""),
            Param::boolean("apply", ""),
            Param::list("paths", ""),
        ];
        Arguments::read("tool", &params, given.as_object().unwrap().clone()).map_err(|error| error.message)
    }

    #[test]
    fn strings_stand_for_other_types() {
        let arguments = read(json!({"line": "7", "apply": "True", "paths": "[\"a\", \"b\"]"})).unwrap();
        assert_eq!((arguments.integer("line"), arguments.flag("apply")), (Some(7), true));
        assert_eq!(arguments.list("paths"), ["a", "b"]);
        assert_eq!(read(json!({"paths": "2024"})).unwrap().list("paths"), ["2024"]);
    }

    #[test]
    fn empty_means_absent_except_for_verbatim_text() {
        let arguments = read(json!({"path": "", "line": null, "content": ""})).unwrap();
        assert_eq!(
            (arguments.text("file"), arguments.integer("line"), arguments.text("content")),
            (None, None, Some(""))
        );
    }

    #[test]
    fn a_wrong_argument_is_named() {
        assert!(read(json!({"lines": 1})).unwrap_err().contains("`lines`"));
        assert!(read(json!({"line": 0})).unwrap_err().contains("`line` must be a whole number from 1"));
        assert!(read(json!({"file": "a", "path": "b"})).unwrap_err().contains("two names"));
    }
}
