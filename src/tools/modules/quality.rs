//! The `module_quality` tool.

use std::collections::BTreeSet;
use std::path::Path;

use futures::StreamExt;
use serde_json::{Value, json};

use crate::files::WorkspacePath;
use crate::text::Position;
use crate::text::count;
use crate::toolchains::cpp::{HeavyBody, Module, Thresholds, Unit, UnitKind, heavy_bodies};
use crate::tools::{Call, Param, Reply, Set, Tool, ToolError};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "module_quality",
            &[Set::Modules],
            "Finds logic in C++ module interfaces, where each change rebuilds every importer, and modules without an \
             implementation unit. Use it to cut build times. Example: {\"file\":\"src/geo.cppm\"}",
            module_quality,
        )
        .with([
            Param { description: "Omit for every interface", ..Param::file() },
            Param::integer("minBodyLines", 1.., "Default 6"),
            Param::integer("minStatements", 1.., "Default 5"),
            Param::integer_within("concurrency", 1..=64, "Default 4"),
        ]),
    ]
}

struct Issue {
    rule: &'static str,
    path: WorkspacePath,
    position: Position,
    /// The function or the module.
    name: String,
    message: String,
}

async fn module_quality(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, arguments) = (call.workspace()?, &call.arguments);
    let only = arguments.text("file").map(|_| call.file()).transpose()?;
    only.iter().try_for_each(|file| workspace.reader().read(file).map(drop))?;
    let modules = workspace.cpp.modules(&call.budget).await?;
    let is_chosen = |unit: &Unit| {
        matches!(unit.kind, UnitKind::Interface | UnitKind::Partition)
            && only.as_ref().is_none_or(|it| unit.file == **it)
    };
    let units = modules.graph.modules().flat_map(|module| &module.interfaces).filter(|unit| is_chosen(unit));
    let units: Vec<_> = units.filter_map(|unit| Some((workspace.boundary.resolve(&unit.file).ok()?, unit))).collect();
    if let Some(file) = only.filter(|_| units.is_empty()) {
        return Err(ToolError::new(format!("{file} is no module interface; name one that module_search lists")));
    }
    let least = Thresholds {
        lines: arguments.integer("minBodyLines").unwrap_or(6),
        statements: arguments.integer("minStatements").unwrap_or(5),
    };
    let servers = workspace.navigator(units.iter().map(|(path, _)| path), &call.budget).await?;
    let phase = workspace.search.activity.begin("reading interfaces", units.len());
    let asked = futures::stream::iter(&units).map(|(path, _)| servers.ask(path, "textDocument/ast", json!({})));
    let answers = asked.buffered(arguments.integer("concurrency").unwrap_or(4)).inspect(|_| phase.advance(1));
    let (mut issues, mut warnings, mut read) = (Vec::new(), BTreeSet::new(), 0);
    for ((path, unit), answer) in units.iter().zip(answers.collect::<Vec<_>>().await) {
        let module = unit.module.as_deref().and_then(|name| modules.graph.module(name));
        issues.extend(module.and_then(|module| missing_implementation(path, unit, module)));
        match answer {
            Ok(answer) => {
                read += 1;
                issues.extend(heavy_bodies(&answer.value, least).into_iter().map(|body| heavy(path, body)));
                warnings.extend(answer.caveats);
            }
            Err(error) if error.is_no_server() => return Err(error.into()),
            Err(error) => drop(warnings.insert(format!("{path} was not read: {error}"))),
        }
    }
    let text = || {
        let summary = format!("{} in {}", count(issues.len(), "issue"), count(read, "module interface"));
        let warnings = warnings.iter().map(|warning| format!("warning: {warning}"));
        std::iter::once(summary).chain(warnings).chain(issues.iter().map(Issue::to_text)).collect::<Vec<_>>().join("\n")
    };
    let issues_as_json = || issues.iter().map(Issue::to_json).collect::<Value>();
    Ok(call.reply(text, || json!({"files": read, "issues": issues_as_json(), "warnings": warnings})))
}

fn heavy(path: &WorkspacePath, body: HeavyBody) -> Issue {
    let HeavyBody { name, position, lines, statements, branches } = body;
    let message = format!(
        "{name} has {} and {} ({branches} branching); move its body to an implementation unit",
        count(lines, "line"),
        count(statements, "statement"),
    );
    Issue { rule: "business-logic-in-interface", path: path.clone(), position, name, message }
}

fn missing_implementation(path: &WorkspacePath, interface: &Unit, module: &Module) -> Option<Issue> {
    let is_plain = |file: &Path| file.extension().is_some_and(|it| it == "cpp" || it == "cc" || it == "cxx");
    let implements = |unit: &Unit| unit.kind != UnitKind::Partition && is_plain(&unit.file);
    let name = &module.name;
    (interface.kind == UnitKind::Interface && !module.parts.iter().any(|unit| implements(unit))).then(|| Issue {
        rule: "missing-implementation-unit",
        path: path.clone(),
        position: interface.position,
        name: name.clone(),
        message: format!("module {name} has no .cpp, .cc or .cxx unit; add one that starts with `module {name};`"),
    })
}

impl Issue {
    fn to_text(&self) -> String {
        let Position { line, character } = self.position;
        format!("{}:{}:{}: {}: {}", self.path, line + 1, character + 1, self.rule, self.message)
    }

    fn to_json(&self) -> Value {
        json!({
            "rule": self.rule,
            "file": self.path.to_string(),
            "line": self.position.line + 1,
            "column": self.position.character + 1,
            "name": self.name,
            "message": self.message,
        })
    }
}
