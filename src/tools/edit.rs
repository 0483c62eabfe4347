//! The `edit` tool, and each of its operations as a tool of its own.

use serde_json::{Value, json};

use super::step::{Naming, Op, read_step};
use super::{Call, Kind, Param, Reply, Set, Tool, ToolError};
use crate::error::Error;
use crate::workspace::{Action, Batch, Intent, MAX_STEPS, Step};

const EDIT: &str = "Change code in any number of files. Steps run in order; the result and its dependents are checked \
    once, then written whole or not at all. Code put by symbol is re-indented. Do not mend users by hand: change_signature \
    (content: all new parameters), rename, move_symbol and move_file update callers and imports. For many places: \
    rewrite (match: code with $X, $$$REST), or replace_text with all. apply_patch takes a diff. Example: \
    {\"edits\":[{\"op\":\"replace_in_body\",\"file\":\"app.py\",\"target\":\"Till.total\",\"match\":\"fee\",\"content\":\"tax\"}]}";

/// The fields of a step, as the schema shows them.
fn step_fields() -> Vec<Param> {
    vec![
        Param::choice("op", &Vec::from_iter(Op::all().map(Op::name)), "").required(),
        Param::text("file", "Or a glob, for rewrite and replace_text with all"),
        Param::text(
            "target",
            "Symbol or key path; the class for add_method, add_field; a namespace for add_top_level; the module for *_import_name",
        ),
        Param::text(
            "content",
            "New code, value, name, parameter, import or comment. A body is its statements, without braces",
        ),
        Param::text("match", "Literal text that occurs once; or the parameter, import or item to remove"),
        Param::text("key", "For add_key"),
        Param::text(
            "position",
            "top, bottom, before, after; start, end (add_parameter); public, private (C++ add_method)",
        ),
        Param::text("to", "New file for move_*"),
        Param::list("arguments", "change_signature: what callers pass for each new parameter"),
        Param::boolean("all", "replace_text: every match; or pick by line, occurrence"),
        Param::integer("line", 1.., ""),
        Param::integer("occurrence", 1.., ""),
        Param::boolean("overwrite", "For create_file"),
    ]
}

pub fn tools() -> Vec<Tool> {
    let edit = Tool::new("edit", &[Set::Core], EDIT, edit).with([
        Param::new("edits", Kind::Objects(step_fields()), ""),
        Param::text("draft", "The id of an unwritten edit to go on from"),
    ]);
    let single = |op: Op| {
        let run = async move |call: &Call| apply(call, vec![op.step(&call.arguments, Naming::OwnTool)?]).await;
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
    std::iter::once(edit).chain(Op::with_tools().map(single)).chain([comment]).map(Tool::checked).collect()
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
    let read = |given: &Value| {
        let wrong = |error: ToolError| {
            let name = given["op"].as_str().filter(|name| Op::all().any(|op| op.name() == *name)).unwrap_or("no op");
            Step { name: name.to_owned(), action: Action::Wrong(error.message) }
        };
        read_step(given.as_object().cloned().unwrap_or_default()).unwrap_or_else(wrong)
    };
    apply(call, given.iter().map(read).collect()).await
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
    apply(call, vec![read_step(fields.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect())?])
        .await
}

async fn apply(call: &Call, steps: Vec<Step>) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let batch = Batch::new(&workspace, steps);
    let intent = Intent::Edit { batch: &batch, draft: call.arguments.text("draft") };
    let mut transaction = call.client.begin(&workspace, intent, call.policy(), &call.budget).await?;
    let Err(error) = transaction.take_steps(&batch).await else { return Ok(call.report(&transaction.finish().await?)) };
    match &error {
        Error::WrongStep(_) => Err(ToolError::wrong_call(error.to_string())),
        Error::Steps { failed, .. } if failed.iter().any(|step| matches!(step.cause, Error::WrongStep(_))) => {
            Err(ToolError::wrong_call(error.to_string()))
        }
        // Unlike an error, a reply is paged, and so names every step.
        Error::Steps { failed, draft, .. } => {
            let steps =
                Value::from_iter(failed.iter().map(|it| json!({"step": it.number, "error": it.cause.to_string()})));
            let json = || json!({"error": error.to_string(), "failed": steps, "draft": draft});
            Ok(call.reply(|| error.to_string(), json).failing(true))
        }
        _ => Err(error.into()),
    }
}
