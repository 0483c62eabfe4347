//! The `lsp_*` tools: LSP's shapes and its counting from 0, with `path` in place of `uri`.

use std::ops::Range;
use std::path::Path;

use lsp_types::{DiagnosticSeverity, SymbolKind};
use serde_json::{Value, json};

use super::{SET, search};
use crate::index::{Definition, Matching, Refreshing};
use crate::navigate::Scope;
use crate::navigate::{Assistance, Found, Relation, Spot};
use crate::syntax::{Kind, Parsed, Symbol};
use crate::text::Position;
use crate::tools::{Call, Param, Reply, Tool, ToolError};
use crate::workspace::Workspace;

const DEFAULT_COMPLETIONS: usize = 50;
const DEFAULT_WORKSPACE_SYMBOLS: usize = 200;

/// Deeper JSON than this gives is refused by many parsers, so deeper symbols are listed beside their parents.
const MAX_NESTING: usize = 40;

pub(super) fn tools() -> Vec<Tool> {
    let file = || Param::file().required();
    let position = || {
        let number = |name| Param::integer(name, 0.., "From 0").required();
        [file(), number("line"), number("character"), search::paths()]
    };
    let at_position = |what: &str| {
        format!(
            "{what} Asks a language server where there is one. Example: {{\"file\":\"a.py\",\"line\":4,\"character\":11}}"
        )
    };
    vec![
        Tool::new(
            "lsp_document_symbols",
            SET,
            "A file's symbols as LSP's hierarchy. Example: {\"file\":\"a.py\"}",
            document_symbols,
        )
        .with([file()]),
        Tool::new(
            "lsp_diagnostics",
            SET,
            "A file's parse errors, with no server; `diagnostics` gives type errors too. Example: {\"file\":\"a.py\"}",
            diagnostics,
        )
        .with([file()]),
        Tool::new("lsp_definition", SET, at_position("Where the name at a position is defined."), definition)
            .with(position()),
        Tool::new(
            "lsp_references",
            SET,
            at_position("The declaration and uses of the name at a position."),
            references,
        )
        .with(position()),
        Tool::new("lsp_hover", SET, at_position("The signature of the name at a position."), hover).with(position()),
        Tool::new("lsp_completion", SET, at_position("The names that could be written at a position."), completion)
            .with(position())
            .with([search::limit()]),
        Tool::new(
            "lsp_signature_help",
            SET,
            at_position("The parameters of the call around a position."),
            signature_help,
        )
        .with(position()),
        Tool::new(
            "lsp_workspace_symbols",
            SET,
            "Symbols by part of their name, in LSP's shape. Example: {\"query\":\"cache\"}",
            workspace_symbols,
        )
        .with([Param::new("query", crate::tools::Kind::Verbatim, "Empty for all").required()])
        .with([search::paths(), search::kinds(), search::limit()]),
    ]
}

async fn document_symbols(call: &Call) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let symbols = parsed.outline().symbols();
    // For each symbol, how deep it is shown and under which other.
    let mut places: Vec<(usize, Option<usize>)> = Vec::new();
    for symbol in symbols {
        places.push(match symbol.parent.and_then(|parent| Some((parent, *places.get(parent)?))) {
            Some((_, place @ (MAX_NESTING, _))) => place,
            Some((parent, (depth, _))) => (depth + 1, Some(parent)),
            None => (0, None),
        });
    }
    let (mut children, mut outermost) = (vec![Vec::new(); symbols.len()], Vec::new());
    for (at, symbol) in symbols.iter().enumerate().rev() {
        let described = document_symbol(&parsed, symbol, std::mem::take(&mut children[at]));
        places[at].1.map_or(&mut outermost, |parent| &mut children[parent]).push(described);
    }
    outermost.reverse();
    let value = json!({"path": path.to_string(), "language": parsed.language().name, "symbols": outermost});
    Ok(listing(value, "symbols", "the file defines no symbols"))
}

fn document_symbol(parsed: &Parsed, symbol: &Symbol, children_last_first: Vec<Value>) -> Value {
    let (whole, name) = (range(parsed, &symbol.range), range(parsed, &symbol.name_range));
    let mut value =
        json!({"name": symbol.name, "kind": symbol_kind(symbol.kind), "range": whole, "selectionRange": name});
    if !children_last_first.is_empty() {
        value["children"] = children_last_first.into_iter().rev().collect();
    }
    value
}

async fn diagnostics(call: &Call) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let problems = parsed.problems().iter().map(|problem| {
        let (range, severity) = (range(&parsed, &problem.range), DiagnosticSeverity::ERROR);
        json!({"range": range, "severity": severity, "source": "tree-sitter", "message": problem.message})
    });
    let value = json!({"path": path.to_string(), "language": parsed.language().name, "diagnostics": problems.collect::<Value>()});
    Ok(listing(value, "diagnostics", "the file parses; the tool `diagnostics` asks a language server for more"))
}

async fn definition(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, spot) = (call.workspace()?, name_at_position(call)?);
    let found = workspace.navigator([&call.file()?], &call.budget).await?.definition(&spot).await?;
    locations(call, &spot, found)
}

async fn references(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, spot) = (call.workspace()?, name_at_position(call)?);
    let found =
        workspace.navigator([&call.file()?], &call.budget).await?.references(&spot, Relation::Uses, true).await?;
    locations(call, &spot, found)
}

fn locations(call: &Call, spot: &Spot, found: Found) -> Result<Reply, ToolError> {
    let unresolved = (!found.unresolved.is_empty())
        .then(|| format!("{}; the tool `references` lists them", found.unresolved_note()));
    let Found { sites, server, mut caveats, .. } = found;
    caveats.extend(unresolved);
    let (workspace, scope) = (call.workspace()?, scope(call)?);
    let within = sites.iter().filter(|site| scope.holds(&site.path));
    let locations: Value = within.map(|site| location(&workspace, &site.path, site.start..site.end)).collect();
    let why_none = match spot.name() {
        "" => "no name stands at this position, which counts from 0",
        _ if sites.is_empty() => "nothing was found for this name",
        _ => "all that was found lies outside `paths`",
    };
    let fields = json!({"name": spot.name(), "locations": locations});
    Ok(listing(attributed(spot, Assistance { fields, server, caveats }), "locations", why_none))
}

async fn hover(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, spot, scope) = (call.workspace()?, name_at_position(call)?, scope(call)?);
    let mut value =
        attributed(&spot, workspace.navigator([&call.file()?], &call.budget).await?.hover_help(&spot, &scope).await?);
    value["name"] = spot.name().into();
    if value["contents"]["value"] == "" {
        value["note"] = "no name with a known definition stands at this position, which counts from 0".into();
    }
    Ok(Reply::json(value))
}

async fn completion(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, cursor, scope) = (call.workspace()?, point(call)?, scope(call)?);
    let limit = call.arguments.integer("limit").unwrap_or(DEFAULT_COMPLETIONS);
    let help = workspace.navigator([&call.file()?], &call.budget).await?.completion(&cursor, &scope, limit).await?;
    Ok(listing(attributed(&cursor, help), "items", "no known name starts with what precedes this position"))
}

async fn signature_help(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, cursor, scope) = (call.workspace()?, point(call)?, scope(call)?);
    let help = workspace.navigator([&call.file()?], &call.budget).await?.signature_help(&cursor, &scope).await?;
    Ok(listing(attributed(&cursor, help), "signatures", "this position is not among the arguments of a known function"))
}

async fn workspace_symbols(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, query) =
        (call.workspace()?, search::query(&call.arguments, Matching::Part, DEFAULT_WORKSPACE_SYMBOLS)?);
    let (definitions, _) =
        workspace.search.find_symbols(query, &scope(call)?, Refreshing::Noticed, &call.budget).await?;
    let symbols = definitions.found.into_iter().map(|Definition { file, symbol }| {
        let mut value = json!({"name": symbol.name, "kind": symbol_kind(symbol.kind), "location": location(&workspace, &file, symbol.range)});
        let container = symbol.path.strip_suffix(&symbol.name).and_then(|rest| rest.strip_suffix('.'));
        container.into_iter().for_each(|container| value["containerName"] = container.into());
        value
    });
    let mut value = json!({"symbols": symbols.collect::<Value>(), "truncated": definitions.has_more});
    if definitions.has_more {
        value["note"] = "more symbols match: narrow the search or raise `limit`".into();
    }
    Ok(listing(value, "symbols", "no symbol has this in its name; the query is plain text, not a pattern"))
}

fn scope(call: &Call) -> Result<Scope, ToolError> {
    Ok(call.workspace()?.search.scope(&call.arguments.list("paths"))?)
}

/// The position itself. It may lie on the empty line after a final line end.
fn point(call: &Call) -> Result<Spot, ToolError> {
    let path = call.file()?;
    let file = call.workspace()?.reader().read(&path)?;
    let number = |name| call.arguments.integer(name).unwrap_or(0) as u32;
    let (position, source) = (Position { line: number("line"), character: number("character") }, file.source());
    let last = source.line_of(source.text().len());
    if position.line as usize > last {
        return Err(ToolError::new(format!(
            "{path} ends on line {last}, counted from 0, so there is no line {}",
            position.line
        )));
    }
    let offset = source.offset(position);
    Ok(Spot { path, file, range: offset..offset })
}

fn name_at_position(call: &Call) -> Result<Spot, ToolError> {
    let point = point(call)?;
    let name = point.file.parsed().and_then(|parsed| parsed.identifier_at(point.range.start));
    Ok(Spot { range: name.unwrap_or(point.range), ..point })
}

/// The fields, with who answered and why the answer may be partial.
fn attributed(spot: &Spot, Assistance { mut fields, server, caveats }: Assistance) -> Value {
    fields["path"] = spot.path.to_string().into();
    fields["source"] = server.as_deref().unwrap_or("syntax only").into();
    if !caveats.is_empty() {
        fields["caveats"] = caveats.into();
    }
    fields
}

fn listing(mut value: Value, list: &'static str, why_none: &str) -> Reply {
    if value[list].as_array().is_some_and(Vec::is_empty) {
        value["note"] = why_none.into();
    }
    Reply::json_list(value, list)
}

fn location(workspace: &Workspace, path: &Path, range: Range<Position>) -> Value {
    json!({"path": workspace.boundary.show(path), "range": range})
}

fn range(parsed: &Parsed, bytes: &Range<usize>) -> Range<Position> {
    parsed.source().position(bytes.start)..parsed.source().position(bytes.end)
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Function => SymbolKind::FUNCTION,
        Kind::Method => SymbolKind::METHOD,
        Kind::Class => SymbolKind::CLASS,
        Kind::Struct => SymbolKind::STRUCT,
        Kind::Enum => SymbolKind::ENUM,
        Kind::Interface => SymbolKind::INTERFACE,
        // LSP has no kind for an alias, and this is the one that servers give it.
        Kind::Type => SymbolKind::TYPE_PARAMETER,
        Kind::Module => SymbolKind::MODULE,
        Kind::Variable => SymbolKind::VARIABLE,
        Kind::Field => SymbolKind::FIELD,
        Kind::Key => SymbolKind::KEY,
    }
}
