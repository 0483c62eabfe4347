//! What a tool is: its name, its parameters and the function that runs it.

use clap::ValueEnum;
use futures::future::LocalBoxFuture;
use serde_json::{Map, Value, json};

use super::{Call, Reply, ToolError};

/// A group of tools that `--tools` can list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Set {
    Core,
    Edit,
    Modules,
    Index,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Changes dryfit's own state or caches, but no file of the user's.
    Configures,
    Writes,
}

type Run = dyn for<'a> Fn(&'a Call) -> LocalBoxFuture<'a, Result<Reply, ToolError>> + Send + Sync;

pub struct Tool {
    pub name: &'static str,
    pub description: String,
    pub sets: &'static [Set],
    pub effect: Effect,
    pub params: Vec<Param>,
    pub(super) run: Box<Run>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
    pub kind: Kind,
    pub required: bool,
    pub description: &'static str,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Text,
    /// Text for which `""` is content, not absence.
    Verbatim,
    /// A whole number from `min` to `max`.
    Integer {
        min: u64,
        max: u64,
    },
    Boolean,
    Choice(Vec<&'static str>),
    /// A list of texts.
    List,
    /// One object, held as a list of one. The tool reads it itself; the fields are for the schema.
    Object(Vec<Param>),
    /// A list of objects. The tool reads each one itself; the fields are for the schema.
    Objects(Vec<Param>),
}

impl Tool {
    /// `run` has a thread to itself, so it may block.
    pub fn new(
        name: &'static str,
        sets: &'static [Set],
        description: impl Into<String>,
        run: impl AsyncFn(&Call) -> Result<Reply, ToolError> + Copy + Send + Sync + 'static,
    ) -> Self {
        let run: Box<Run> = Box::new(move |call| Box::pin(async move { run(call).await }));
        Self { name, description: description.into(), sets, effect: Effect::Reads, params: Vec::new(), run }
    }

    pub fn with(mut self, params: impl IntoIterator<Item = Param>) -> Self {
        self.params.extend(params);
        self
    }

    pub fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub fn is_in(&self, sets: &[Set]) -> bool {
        sets.iter().any(|set| *set == Set::All || self.sets.contains(set))
    }

    /// Its own parameters, then the two that every tool takes.
    pub(super) fn all_params(&self) -> Vec<Param> {
        let common = [Param::choice("output", &["text", "json"], ""), Param::integer("offset", 0.., "")];
        self.params.iter().cloned().chain(common).collect()
    }

    pub fn schema(&self) -> Map<String, Value> {
        object_schema(&self.all_params())
    }
}

impl Param {
    pub fn new(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, aliases: Vec::new(), kind, required: false, description }
    }

    pub fn text(name: &'static str, description: &'static str) -> Self {
        Self::new(name, Kind::Text, description)
    }

    pub fn boolean(name: &'static str, description: &'static str) -> Self {
        Self::new(name, Kind::Boolean, description)
    }

    pub fn list(name: &'static str, description: &'static str) -> Self {
        Self::new(name, Kind::List, description)
    }

    pub fn choice(name: &'static str, choices: &[&'static str], description: &'static str) -> Self {
        Self::new(name, Kind::Choice(choices.to_vec()), description)
    }

    pub fn integer(name: &'static str, from: std::ops::RangeFrom<u64>, description: &'static str) -> Self {
        Self::integer_within(name, from.start..=u32::MAX.into(), description)
    }

    pub fn integer_within(name: &'static str, range: std::ops::RangeInclusive<u64>, description: &'static str) -> Self {
        Self::new(name, Kind::Integer { min: *range.start(), max: *range.end() }, description)
    }

    /// The file argument, under all three of its names.
    pub fn file() -> Self {
        Self::text("file", "").or("file_path").or("path")
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Also accepts this name.
    pub fn or(mut self, alias: &'static str) -> Self {
        self.aliases.push(alias);
        self
    }

    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }

    fn schema(&self) -> Value {
        let mut schema = match &self.kind {
            Kind::Text | Kind::Verbatim => json!({"type": "string"}),
            Kind::Integer { .. } => json!({"type": "integer"}),
            Kind::Boolean => json!({"type": "boolean"}),
            Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
            Kind::List => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Object(fields) => object_schema(fields).into(),
            Kind::Objects(fields) => json!({"type": "array", "items": object_schema(fields)}),
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }
}

/// Only the keywords that every client understands.
fn object_schema(params: &[Param]) -> Map<String, Value> {
    let properties: Map<_, _> = params.iter().map(|param| (param.name.to_owned(), param.schema())).collect();
    let required: Vec<_> = params.iter().filter(|param| param.required).map(|param| param.name).collect();
    let mut schema =
        Map::from_iter([("type".to_owned(), "object".into()), ("properties".to_owned(), properties.into())]);
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}
