//! The `edit` tool, and each of its operations as a tool of its own.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::call::nearest;
use super::{Arguments, Call, Kind, Param, Reply, Set, Tool, ToolError};
use crate::ops::{self, Argument, OPERATIONS, Operation, Slot};
use crate::workspace::{Action, Intent, MAX_STEPS, Step};

const EDIT: &str = "Change code by symbol name, in any number of files. Steps run in order; the result and the files \
    that depend on it are checked once by the language server, then written whole or not at all. Content is \
    re-indented to fit. Example: {\"edits\":[{\"op\":\"replace_function_body\",\"file\":\"price.py\",\
    \"target\":\"Till.total\",\"content\":\"return sum(self.items)\"},{\"op\":\"replace_in_body\",\"file\":\"app.py\",\
    \"target\":\"main\",\"match\":\"total(0)\",\"content\":\"total()\"}]}";

/// An operation on a file's text, or on the file itself.
#[derive(Clone, Copy)]
enum Op {
    Text(&'static Operation),
    Create,
    Delete,
    Move,
}

/// Whose names the arguments go by, in schemas and messages. The other's are aliases.
#[derive(Clone, Copy)]
enum Naming {
    OwnTool,
    EditStep,
}

impl Naming {
    fn of(self, argument: &Argument) -> &'static str {
        match self {
            Self::OwnTool => argument.tool_name,
            Self::EditStep => argument.slot.name(),
        }
    }
}

impl Op {
    fn all() -> impl Iterator<Item = Self> {
        OPERATIONS.iter().map(Self::Text).chain([Self::Create, Self::Delete, Self::Move])
    }

    fn named(name: &str) -> Result<Self, ToolError> {
        Self::all().find(|op| op.name() == name).ok_or_else(|| {
            let nearest = nearest(name, Self::all().map(Self::name));
            ToolError::wrong_call(format!("unknown op `{name}`; the nearest is `{nearest}`"))
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Text(operation) => operation.name,
            Self::Create => "create_file",
            Self::Delete => "delete_file",
            Self::Move => "move_file",
        }
    }

    fn description(self) -> String {
        let (summary, example) = match self {
            Self::Text(operation) => (operation.summary, operation.example),
            Self::Create => {
                ("Create a file and its folders; never overwrites.", r#"{"file":"shop/tax.py","content":"RATE = 3\n"}"#)
            }
            Self::Delete => ("Delete a file, unless another still imports it.", r#"{"file":"shop/old.py"}"#),
            Self::Move => (
                "Move or rename a file; never overwrites. Imports are updated where the server offers that.",
                r#"{"file":"src/a.ts","target":"src/lib/a.ts"}"#,
            ),
        };
        format!("{summary} Example: {example}")
    }

    fn params(self, naming: Naming) -> Vec<Param> {
        let mut params = vec![Param::file().required()];
        match self {
            Self::Text(operation) => params.extend(operation.arguments.iter().map(|it| param(it, naming))),
            Self::Create => params.push(Param::new("content", Kind::Verbatim, "The whole file").required()),
            Self::Delete => {}
            Self::Move => params.push(Param::text("target", "The new path").required()),
        }
        if self.name() == "insert_in_body" {
            params.iter_mut().filter(|param| param.answers_to("position")).for_each(|param| param.required = false);
            params.extend([
                Param::choice("at", &["top", "bottom"], "Give exactly one of at, before and after"),
                Param::text("before", "The snippet to insert before"),
                Param::text("after", "The snippet to insert after"),
            ]);
        }
        params
    }

    fn step(self, arguments: &Arguments, naming: Naming) -> Result<Step, ToolError> {
        let action = match self {
            Self::Text(operation) => Action::Edit(operation, text_step(operation, arguments, naming)?),
            Self::Create => Action::Create { content: arguments.required("content")?.to_owned() },
            Self::Delete => Action::Delete,
            Self::Move => Action::Move { destination: arguments.required("target")?.to_owned() },
        };
        Ok(Step { file: arguments.required("file")?.to_owned(), action })
    }
}

fn param(argument: &Argument, naming: Naming) -> Param {
    let kind = match argument.slot {
        Slot::IncludeLeadingComments => Kind::Boolean,
        _ if !argument.choices.is_empty() => Kind::Choice(argument.choices.to_vec()),
        _ if argument.may_be_empty => Kind::Verbatim,
        _ => Kind::Text,
    };
    let name = naming.of(argument);
    let aliases = argument.step_names().chain([argument.tool_name]).filter(|alias| *alias != name).collect();
    Param { aliases, required: argument.required, ..Param::new(name, kind, argument.description) }
}

fn text_step(operation: &Operation, arguments: &Arguments, naming: Naming) -> Result<ops::Step, ToolError> {
    let name =
        |slot| operation.arguments.iter().find(|argument| argument.slot == slot).map(|argument| naming.of(argument));
    let text = |slot| Some(arguments.text(name(slot)?)?.to_owned());
    let mut step = ops::Step {
        target: text(Slot::Target),
        content: text(Slot::Content),
        snippet: text(Slot::Match),
        key: text(Slot::Key),
        position: text(Slot::Position),
        include_leading_comments: name(Slot::IncludeLeadingComments).and_then(|name| arguments.boolean(name)),
    };
    if operation.name == "insert_in_body" {
        let anchors =
            ["at", "before", "after"].into_iter().filter_map(|name| Some((name, arguments.text(name)?.to_owned())));
        match (anchors.collect::<Vec<_>>().as_slice(), &step.position) {
            ([], Some(_)) => {}
            ([("at", end)], None) => step.position = Some(end.clone()),
            ([(side, snippet)], None) => {
                (step.position, step.snippet) = (Some((*side).to_owned()), Some(snippet.clone()))
            }
            _ => {
                return Err(ToolError::wrong_call(
                    "insert_in_body takes exactly one of `position` (top or bottom; before or after, with `match`), \
                     `at`, `before` and `after`",
                ));
            }
        }
    }
    match operation.lacking(&step) {
        Some(blank) => Err(ToolError::wrong_call(format!(
            "{} needs `{}`, which is blank ({})",
            operation.name,
            arguments.spelling(naming.of(blank)),
            blank.description
        ))),
        None => Ok(step),
    }
}

/// The fields of a step, as the schema shows them.
fn step_fields() -> Vec<Param> {
    vec![
        Param::choice("op", &Vec::from_iter(Op::all().map(Op::name)), "").required(),
        Param::file().required(),
        Param::text(
            "target",
            "Symbol or key path; the class for add_method and add_field; the module for *_import_name; the new path for move_file",
        ),
        Param::text(
            "content",
            "The new code, value, parameter, import or comment. A body is its statements, without braces",
        ),
        Param::text("match", "Literal text that occurs once; or the parameter, import or item to remove"),
        Param::text("key", "For add_key"),
        Param::text("position", "top, bottom, before or after; for add_parameter start or end"),
    ]
}

pub fn tools() -> Vec<Tool> {
    let edit = Tool::new("edit", &[Set::Core], EDIT, edit).with([
        Param::new("edits", Kind::Objects(step_fields()), ""),
        Param::text("draft", "The id of a rejected, unverified or previewed edit to go on from"),
    ]);
    let single = |op: Op| {
        let run = async move |call: &Call| apply(call, &[op.step(&call.arguments, Naming::OwnTool)?]).await;
        Tool::new(op.name(), &[Set::Edit], op.description(), run).with(op.params(Naming::OwnTool))
    };
    let comment = Tool::new(
        "edit_leading_comment",
        &[Set::Edit],
        "Add, replace or remove the comment above a symbol or key. \
         Example: {\"file\":\"a.py\",\"target\":\"main\",\"op\":\"replace\",\"comment\":\"# Entry point.\"}",
        edit_leading_comment,
    )
    .with([
        Param::file().required(),
        Param::text("target", "The symbol or key").required(),
        Param::choice("op", &["add", "replace", "remove"], "").required(),
        Param::text("comment", "With its comment marks; not for remove").or("new_comment").or("content"),
    ]);
    std::iter::once(edit).chain(Op::all().map(single)).chain([comment]).map(Tool::checked).collect()
}

async fn edit(call: &Call) -> Result<Reply, ToolError> {
    let given = call.arguments.items("edits");
    if given.len() > MAX_STEPS {
        return Err(ToolError::new(format!(
            "{} steps are past the limit of {MAX_STEPS} a batch; split it",
            given.len()
        )));
    }
    if given.is_empty() && call.arguments.text("draft").is_none() {
        return Err(ToolError::wrong_call(
            "edit needs `edits`, a list of steps with `op` and `file`, or a `draft` to go on from",
        ));
    }
    let numbered = |(index, step): (usize, &Value)| {
        read_step(step.as_object().cloned().unwrap_or_default()).map_err(|error| {
            ToolError::wrong_call(format!(
                "step {} of {} is wrong, and nothing was written: {}",
                index + 1,
                given.len(),
                error.message
            ))
        })
    };
    apply(call, &given.iter().enumerate().map(numbered).collect::<Result<Vec<_>, _>>()?).await
}

fn read_step(mut given: Map<String, Value>) -> Result<Step, ToolError> {
    let name = given.shift_remove("op").unwrap_or_default();
    let op = Op::named(name.as_str().ok_or_else(|| ToolError::wrong_call("`op` is missing"))?)?;
    let params = op.params(Naming::EditStep);
    // Some clients fill in every field of the schema, also those that this operation has no use for.
    given.retain(|name, value| !(value.is_null() || value == "") || params.iter().any(|param| param.answers_to(name)));
    op.step(&Arguments::read(op.name(), &params, given)?, Naming::EditStep)
}

async fn edit_leading_comment(call: &Call) -> Result<Reply, ToolError> {
    let arguments = &call.arguments;
    let comment = || {
        let missing = || ToolError::wrong_call(format!("`{}` is missing or blank", arguments.spelling("comment")));
        arguments.text("comment").filter(|text| !text.trim().is_empty()).ok_or_else(missing)
    };
    let (op, comment) = match arguments.required("op")? {
        "add" => ("add_comment_before", Some(comment()?)),
        "replace" => ("replace_leading_comment", Some(comment()?)),
        _ => ("remove_leading_comment", None),
    };
    let fields = [
        ("op", Some(op)),
        ("file", arguments.text("file")),
        ("target", arguments.text("target")),
        ("content", comment),
    ];
    apply(call, &[read_step(fields.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect())?]).await
}

async fn apply(call: &Call, steps: &[Step]) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    // A step whose path is refused says so in its turn.
    let names = BTreeSet::from_iter(steps.iter().flat_map(Step::files));
    let files = names.into_iter().filter_map(|name| workspace.boundary.resolve(name).ok()).collect();
    let intent = Intent::Edit { files, draft: call.arguments.text("draft") };
    let mut transaction = call.client.begin(&workspace, intent, call.policy(), &call.budget).await?;
    transaction.take_steps(steps).await?;
    Ok(call.report(&transaction.finish().await?))
}
