//! The `workspace_refresh` and `workspace_warm` tools, and what `workspace_status` tells of C++.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::files::WorkspacePath;
use crate::text::count;
use crate::toolchains::cpp::{Mode, Status};
use crate::tools::workspace::{milliseconds, status_reply};
use crate::tools::{Call, Effect, Param, Reply, Set, Tool, ToolError};
use crate::workspace::Workspace;

const WARMED_FILES: usize = 32;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "workspace_refresh",
            &[Set::Modules],
            "Reads the compile database and the build's products again. Changes to those are noticed anyway, so use \
             it after installing a compiler. Example: {\"reason\":\"installed clang\"}",
            refresh,
        )
        .effect(Effect::Configures)
        .with([Param::text("reason", "Kept among the status's events")]),
        Tool::new(
            "workspace_warm",
            &[Set::Modules],
            "Returns at once, and builds C++ modules and the index in the background. Use it before the first edit \
             of a large project. Example: {\"files\":[\"src/app.cpp\"]}",
            warm,
        )
        .effect(Effect::Configures)
        .with([
            Param::list("files", "Default: the module interfaces"),
            Param::integer("limit", 1.., "Of files, default 32. All that they import is built too"),
        ]),
    ]
}

async fn refresh(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let reason = call.arguments.text("reason").unwrap_or("on request");
    workspace.search.activity.event(format!("refresh: {}", &reason[..reason.floor_char_boundary(200)]));
    if workspace.cpp.reload().await? == 0 {
        workspace.search.activity.event("the workspace has no C or C++ file, so there was nothing to refresh");
    }
    Ok(status_reply(call, &workspace).await)
}

async fn warm(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let mut files = Vec::new();
    for name in call.arguments.list("files") {
        let file = workspace.boundary.named_file(name)?;
        workspace.reader().read(&file)?;
        files.push(file);
    }
    if files.is_empty() {
        files = workspace.cpp.interfaces().await?;
    }
    let left_out = files.len().saturating_sub(call.arguments.integer("limit").unwrap_or(WARMED_FILES));
    files.truncate(files.len() - left_out);
    workspace.cpp.warm(&files, workspace.search.index.clone()).await?;
    let rest = if left_out > 0 { format!(" ({left_out} more are past `limit`)") } else { String::new() };
    let names = || files.iter().map(WorkspacePath::to_string).collect::<Value>();
    Ok(call.reply(
        || format!("warming the index and {}{rest}; workspace_status shows the progress", count(files.len(), "file")),
        || json!({"files": names(), "leftOut": left_out}),
    ))
}

/// Counts are over all projects. The database is the outermost project's, and `otherDatabases` has the rest.
pub async fn status_fields(workspace: &Arc<Workspace>) -> Value {
    let projects = workspace.cpp.status().await;
    let sum = |field: fn(&Status) -> usize| projects.iter().map(field).sum::<usize>();
    let database = |status: &Status| {
        let mut fields = json!({"path": status.database.as_ref().map(|path| workspace.boundary.show(path))});
        fields["problem"] = json!(status.problem);
        fields["derived"] = status.derived.display().to_string().into();
        fields["entries"] = status.preparation.entries.into();
        fields["diskWrites"] = status.preparation.disk_writes.into();
        fields["cacheFilesReused"] = status.preparation.cache_files_reused.into();
        fields
    };
    let modular = projects.iter().find(|status| status.mode == Mode::Modules);
    let bmis = |status: &Status| {
        let compiler = status.clang.as_ref().map(|clang| clang.display().to_string());
        let compiler = compiler.unwrap_or("none matches clangd, so only the build's PCMs are used".to_owned());
        json!({"compiler": compiler, "built": status.bmis_built, "copiedFromBuild": status.bmis_copied})
    };
    json!({
        "mode": if modular.is_some() { "modules" } else if projects.is_empty() { "auto" } else { "cpp" },
        "sourceChanges": sum(|status| status.source_changes),
        "lastChangeAt": projects.iter().filter_map(|status| status.last_change).max().map(milliseconds),
        "watchedFiles": sum(|status| status.watched_files),
        "staleModules": projects.iter().flat_map(|status| &status.stale_modules).collect::<BTreeSet<_>>(),
        "refreshes": sum(|status| status.refreshes),
        "compileDatabase": projects.first().map(database),
        "otherDatabases": projects.iter().skip(1).map(database).collect::<Value>(),
        "bmis": modular.map(bmis),
        "cacheCleanup": workspace.cache_cleanup(),
    })
}
