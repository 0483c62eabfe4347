//! The tools whose edits come from a server or from the journal: `rename`, `code_action`, `format` and `undo`.

use serde_json::{Value, json};

use super::{Call, Param, Reply, Set, Tool, ToolError, place};
use crate::check::CheckLevel;
use crate::navigate::{Locator, Spot};
use crate::refactor::{CodeAction, Layout};
use crate::workspace::{Intent, Policy};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "rename",
            &[Set::Core],
            "Rename a symbol in every file, as one checked edit. \
             Example: {\"file\":\"price.py\",\"target\":\"gross\",\"new_name\":\"total\"}",
            rename,
        )
        .with(place::params())
        .with([
            Param::text("new_name", "A name, not a path").or("newName").required(),
            Param::text("draft", "To go on from"),
        ])
        .checked(),
        Tool::new(
            "code_action",
            &[Set::Core],
            "List the server's quick fixes and refactorings at a place; with title, apply one as a checked edit. \
             Example: {\"file\":\"main.go\",\"line\":12}",
            code_action,
        )
        .with(place::params())
        .with([Param::text("title", "From the list")])
        .checked(),
        Tool::new(
            "format",
            &[Set::Core, Set::Modules],
            "Format a file in the project's style through its server; not Python. Previews unless apply is true. \
             Example: {\"file\":\"a.cpp\",\"apply\":true}",
            format,
        )
        .with([
            Param::file().required(),
            Param::boolean("apply", "Write it"),
            Param::integer_within("tabSize", 1..=32, ""),
            Param::boolean("insertSpaces", ""),
        ])
        .checked(),
        Tool::new(
            "undo",
            &[Set::Core],
            "Take back the last applied edit; repeat to go further back. Example: {}",
            undo,
        )
        .checked(),
    ]
}

async fn rename(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let (path, new_name) = (call.file()?, call.arguments.required("new_name")?);
    let intent = Intent::Refactor { file: path.clone(), draft: call.arguments.text("draft") };
    let mut transaction = call.client.begin(&workspace, intent, call.policy(), &call.budget).await?;
    if let Locator::Target(target) = call.locator()? {
        let renaming =
            transaction.refactor_uses(async |mut drafting| drafting.rename_target(&path, target, new_name).await);
        renaming.await.map_err(place::with_needle_hint)?;
    } else {
        let spot = call.spot_in(&path, transaction.read(&path)?)?;
        transaction.refactor_uses(async |mut drafting| drafting.rename_seen(&spot, new_name).await).await?;
    }
    Ok(call.report(&transaction.finish().await?))
}

async fn code_action(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let span = || {
        let path = call.file()?;
        Ok::<_, ToolError>(Spot::locate_span(&path, workspace.reader().read(&path)?, &call.locator()?)?)
    };
    if let Some(title) = call.arguments.text("title") {
        let intent = Intent::Refactor { file: call.file()?, draft: None };
        let mut transaction = call.client.begin(&workspace, intent, call.policy(), &call.budget).await?;
        let span = span()?;
        transaction.refactor(async |mut drafting| drafting.apply_code_action(&span, title).await).await?;
        return Ok(call.report(&transaction.finish().await?));
    }
    let actions = workspace.navigator([&call.file()?], &call.budget).await?.code_actions(&span()?).await?;
    let line = |action: &CodeAction| format!("{}: {}", action.kind.as_deref().unwrap_or("action"), action.title);
    Ok(call.reply(
        || match actions.as_slice() {
            [] => "the server offers no code action there; fixes are offered on the line of an error, and refactorings \
                   for a `needle` that covers whole expressions or statements"
                .to_owned(),
            actions => format!("{}\nSend the call again with `title` to apply one.", Vec::from_iter(actions.iter().map(line)).join("\n")),
        },
        || json!({"actions": actions.iter().map(|action| json!({"title": action.title, "kind": action.kind})).collect::<Value>()}),
    ))
}

async fn format(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, arguments) = (call.workspace()?, &call.arguments);
    let policy = Policy { dry_run: arguments.flag("dry_run") || !arguments.flag("apply"), ..call.policy() };
    let layout = Layout { tab_size: arguments.integer("tabSize"), insert_spaces: arguments.boolean("insertSpaces") };
    let path = call.file()?;
    let intent = Intent::Refactor { file: path.clone(), draft: None };
    let mut transaction = call.client.begin(&workspace, intent, policy, &call.budget).await?;
    let (formatted, edits) = transaction.refactor(async |mut drafting| drafting.format(&path, &layout).await).await?;
    Ok(call.report_with(&transaction.finish().await?, |json| {
        json["text"] = formatted.text().into();
        json["edits"] = edits;
    }))
}

async fn undo(call: &Call) -> Result<Reply, ToolError> {
    let lenient = if call.client.settings.check.asks_servers() { CheckLevel::Warn } else { CheckLevel::Off };
    let workspace = call.workspace()?;
    let mut transaction = call.client.begin(&workspace, Intent::Undo, call.policy(), &call.budget).await?;
    transaction.undo(call.policy_or(lenient).check)?;
    Ok(call.report(&transaction.finish().await?))
}
