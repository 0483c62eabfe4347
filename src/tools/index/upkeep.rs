//! Building, inspecting and clearing the index.

use serde_json::{Value, json};

use super::SET;
use crate::files::Change;
use crate::index::{Refresh, Status};
use crate::text::count;
use crate::tools::{Call, Effect, Param, Reply, Tool, ToolError};

pub(super) fn tools() -> Vec<Tool> {
    let reasons = || [Param::boolean("includeStaleReasons", "List the stale files")];
    vec![
        Tool::new(
            "index_workspace",
            SET,
            "Bring the index up to date now; only changed files are parsed. Optional: a search does so by itself. Example: {}",
            index_workspace,
        )
        .with(reasons())
        .effect(Effect::Configures),
        Tool::new(
            "get_index_status",
            SET,
            "What the index holds, which files have changed since, and which were skipped. Example: {\"includeStaleReasons\":true}",
            get_index_status,
        )
        .with(reasons()),
        Tool::new("clear_index", SET, "Delete the index, to free its space. It is built again at the next need. Example: {}", clear_index)
            .effect(Effect::Configures),
    ]
}

async fn index_workspace(call: &Call) -> Result<Reply, ToolError> {
    let (refresh, status) =
        call.workspace()?.search.with_index(&call.budget, |index| Ok((index.catch_up()?, index.status()))).await?;
    report(call, &status, Some(refresh))
}

async fn get_index_status(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    workspace.search.inventory.scan();
    report(call, &workspace.search.index.status(), None)
}

async fn clear_index(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let deleted = workspace.search.with_index(&call.budget, |index| index.clear()).await?;
    let path = workspace.search.index.path().display().to_string();
    let text = if deleted {
        format!("deleted {path}; the next search builds it again")
    } else {
        "there is no index to delete".to_owned()
    };
    Ok(call.reply(|| text, || json!({"deleted": deleted, "indexPath": path})))
}

fn report(call: &Call, status: &Status, refresh: Option<Refresh>) -> Result<Reply, ToolError> {
    let (boundary, totals) = (&call.workspace()?.boundary, status.totals);
    let with_reasons = call.arguments.flag("includeStaleReasons");
    let stale = || status.stale.iter().map(|(path, change)| (boundary.show(path), reason(*change)));
    let skipped = || status.skipped.iter().map(|(path, reason)| (boundary.show(path), reason.as_str()));
    let text = || {
        let sources = count(totals.source_files as usize, "source file");
        let data = count(totals.data_files as usize, "data file");
        let mut lines = vec![match status.is_built {
            true => {
                format!("indexed {sources} and {data}: {} symbols, {} references", totals.symbols, totals.references)
            }
            false => "not built yet: the first search or index_workspace builds it".to_owned(),
        }];
        lines.extend(refresh.map(|refresh| format!("parsed {}, removed {}", refresh.parsed, refresh.removed)));
        lines.push(format!("index: {}", status.path.display()));
        lines.push(format!("stale: {}", status.stale_files));
        lines.extend(stale().filter(|_| with_reasons).map(|(path, reason)| format!("  {path}: {reason}")));
        lines.push(format!("skipped: {}", status.skipped.len()));
        lines.extend(skipped().map(|(path, reason)| format!("  {path}: {reason}")));
        lines.join("\n")
    };
    let json = || {
        let entry = |(path, reason): (String, &str)| json!({"path": path, "reason": reason});
        let mut value = json!({
            "built": status.is_built,
            "indexedFiles": totals.source_files,
            "dataFiles": totals.data_files,
            "symbols": totals.symbols,
            "references": totals.references,
            "indexPath": status.path.display().to_string(),
            "isStale": status.stale_files > 0,
            "staleFiles": status.stale_files,
            "skippedFiles": status.skipped.len(),
            "skipped": skipped().map(entry).collect::<Value>(),
        });
        if let Some(refresh) = refresh {
            value["parsedFiles"] = refresh.parsed.into();
            value["removedFiles"] = refresh.removed.into();
        }
        if with_reasons {
            value["staleReasons"] = stale().map(entry).collect();
        }
        value
    };
    Ok(call.reply(text, json))
}

fn reason(change: Change) -> &'static str {
    match change {
        Change::Created => "new",
        Change::Modified => "changed",
        Change::Deleted => "missing",
    }
}
