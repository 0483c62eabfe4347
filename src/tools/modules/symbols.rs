//! The `document_symbols` and `workspace_symbols` tools.

use std::collections::HashSet;
use std::path::PathBuf;

use lsp_types::{DocumentSymbol, DocumentSymbolResponse, SymbolInformation, SymbolKind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::graph::named_like;
use crate::index::{Definition, Matching, Query, Refreshing};
use crate::lsp;
use crate::navigate::Navigator;
use crate::syntax::Kind;
use crate::text::Position;
use crate::tools::{Call, Param, Reply, Set, Tool, ToolError};
use crate::workspace::Workspace;

const MAX_SYMBOLS: usize = 200;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "document_symbols",
            &[Set::Modules],
            "A file's symbols as its language server nests them, with their types. list_symbols is faster, and gives \
             targets for edits. Example: {\"file\":\"src/geo.cppm\"}",
            document_symbols,
        )
        .with([Param::file().required()]),
        Tool::new(
            "workspace_symbols",
            &[Set::Modules],
            "Symbols and C++ modules by part of their name, from the running language servers and the index. Use it \
             when the file is not known. Example: {\"query\":\"area\"}",
            workspace_symbols,
        )
        .with([Param::text("query", "").required()]),
    ]
}

async fn document_symbols(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, path) = (call.workspace()?, call.file()?);
    workspace.reader().read(&path)?;
    let answer =
        workspace.navigator([&path], &call.budget).await?.ask(&path, "textDocument/documentSymbol", json!({})).await?;
    let symbols: Vec<Value> = match Option::deserialize(&answer.value)? {
        Some(DocumentSymbolResponse::Nested(symbols)) => symbols.iter().map(nested).collect(),
        Some(DocumentSymbolResponse::Flat(symbols)) => {
            symbols.iter().map(|symbol| entry(&symbol.name, symbol.kind, symbol.location.range.start)).collect()
        }
        None => Vec::new(),
    };
    let text = || {
        let mut lines = Vec::from_iter(answer.caveats.iter().map(|caveat| format!("warning: {caveat}")));
        symbols.iter().for_each(|symbol| indented(symbol, 0, &mut lines));
        lines.extend(symbols.is_empty().then(|| format!("{} finds no symbol in {path}", answer.server)));
        lines.join("\n")
    };
    Ok(call.reply(text, || json!({"server": answer.server, "symbols": symbols, "warnings": answer.caveats})))
}

fn entry(name: &str, kind: SymbolKind, at: lsp_types::Position) -> Value {
    json!({"name": name, "kind": kind_name(kind), "line": at.line + 1, "column": at.character + 1})
}

fn nested(symbol: &DocumentSymbol) -> Value {
    let mut fields = entry(&symbol.name, symbol.kind, symbol.selection_range.start);
    fields["endLine"] = (symbol.range.end.line + 1).into();
    fields["detail"] = json!(symbol.detail);
    fields["children"] = symbol.children.iter().flatten().map(nested).collect();
    fields
}

fn indented(symbol: &Value, depth: usize, lines: &mut Vec<String>) {
    let [kind, name, detail] = ["kind", "name", "detail"].map(|field| symbol[field].as_str().unwrap_or_default());
    let detail = if detail.is_empty() { String::new() } else { format!(": {detail}") };
    lines.push(format!("{}{kind} {name}{detail} (line {})", "  ".repeat(depth), symbol["line"]));
    symbol["children"].as_array().into_iter().flatten().for_each(|child| indented(child, depth + 1, lines));
}

fn kind_name(kind: SymbolKind) -> String {
    format!("{kind:?}").to_lowercase()
}

struct Hit {
    name: String,
    kind: String,
    file: PathBuf,
    position: Position,
    /// The server's name, `index` or `modules`.
    source: String,
}

async fn workspace_symbols(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, text) = (call.workspace()?, call.arguments.required("query")?);
    // A build folder's JSON files have a key for every source.
    let kinds = Kind::ALL.into_iter().filter(|kind| *kind != Kind::Key).collect();
    let query = Query { kinds, ..Query::new(text, Matching::Part, MAX_SYMBOLS) };
    let modules = workspace.cpp.searchable_modules(&call.budget).await?;
    let interfaces = named_like(&modules, text).into_iter().flat_map(|module| &module.interfaces);
    let mut hits = Vec::from_iter(interfaces.map(|unit| Hit {
        name: unit.module.clone().unwrap_or_default(),
        kind: "module".to_owned(),
        file: unit.file.clone(),
        position: unit.position,
        source: "modules".to_owned(),
    }));
    let mut warnings = Vec::new();
    hits.extend(from_servers(&workspace, &workspace.navigator_of_all(&call.budget).await?, text, &mut warnings).await);
    hits.extend(from_index(&workspace, &query, &mut warnings)?);
    let mut seen = HashSet::new();
    hits.retain(|hit| seen.insert((hit.file.clone(), hit.position)));
    hits.sort_by_key(|hit| !hit.name.rsplit(['.', ':']).next().is_some_and(|last| last.eq_ignore_ascii_case(text)));
    let place = |hit: &Hit| (workspace.boundary.show(&hit.file), hit.position.line + 1, hit.position.character + 1);
    let as_text = || {
        let lines = hits.iter().map(|hit| {
            let (file, line, column) = place(hit);
            format!("{file}:{line}:{column}: {} {}", hit.kind, hit.name)
        });
        let none = hits.is_empty().then(|| format!("no symbol or module has `{text}` in its name"));
        lines
            .chain(none)
            .chain(warnings.iter().map(|warning| format!("warning: {warning}")))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let as_json = |hit: &Hit| {
        let (file, line, column) = place(hit);
        json!({"name": hit.name, "kind": hit.kind, "file": file, "line": line, "column": column, "source": hit.source})
    };
    Ok(call.reply(as_text, || json!({"symbols": hits.iter().map(as_json).collect::<Value>(), "warnings": warnings})))
}

async fn from_servers(
    workspace: &Workspace,
    servers: &Navigator<'_>,
    text: &str,
    warnings: &mut Vec<String>,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    for server in workspace.pool.supervisor.running() {
        let source = &server.profile().name;
        let answer =
            server.workspace_request("workspace/symbol", json!({"query": text}), servers.budget.deadline).await;
        let answer = answer.inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default();
        let hit = |symbol: &Value| {
            let symbol = SymbolInformation::deserialize(symbol).ok()?;
            let lsp_types::Position { line, character } = symbol.location.range.start;
            let (file, position) = (lsp::path_of(symbol.location.uri.as_str())?, Position { line, character });
            let path =
                workspace.boundary.resolve(&file).ok().filter(|path| !workspace.search.inventory.ignores(path))?;
            // clangd remembers the symbols of a text that was rejected or has changed since.
            let current = workspace.reader().read(&path).ok()?;
            let written = &current.source().text()[current.source().offset(position)..];
            written.starts_with(symbol.name.rsplit(['.', ':']).next()?).then_some(())?;
            let container = symbol.container_name.filter(|name| !name.is_empty() && !name.contains('/'));
            let name = container.map_or(symbol.name.clone(), |it| format!("{}.{}", it.replace("::", "."), symbol.name));
            Some(Hit { name, kind: kind_name(symbol.kind), file, position, source: source.clone() })
        };
        hits.extend(answer.as_array().into_iter().flatten().filter_map(hit));
    }
    hits
}

fn from_index(workspace: &Workspace, query: &Query, warnings: &mut Vec<String>) -> Result<Vec<Hit>, ToolError> {
    let hit = |Definition { file, symbol }| Hit {
        name: symbol.path,
        kind: symbol.kind.as_str().to_owned(),
        file,
        position: symbol.range.start,
        source: "index".to_owned(),
    };
    let (indexed, _) = workspace.search.index.search(query, Refreshing::Always)?;
    warnings.extend(indexed.has_more.then(|| format!("only the best {MAX_SYMBOLS} are shown; lengthen the query")));
    Ok(indexed.found.into_iter().map(hit).collect())
}
