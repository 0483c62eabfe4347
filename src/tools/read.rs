//! Reading a file by its symbols. These tools need no server and take no lock.

use serde_json::{Value, json};

use super::{Call, Param, Reply, Set, Tool, ToolError};
use crate::error::Error;
use crate::syntax::{Depth, Parsed, Symbol};

pub fn tools() -> Vec<Tool> {
    let file = || Param::file().required();
    let target = || Param::text("target", "A symbol path such as Cache.get, or a key path");
    vec![
        Tool::new(
            "list_symbols",
            &[Set::Core, Set::Edit, Set::Index],
            "Outline of a file: each symbol or key with its kind and line. Use it instead of reading the file. \
             Example: {\"file\":\"src/cache.py\"}",
            list_symbols,
        )
        .with([file()]),
        Tool::new(
            "read_symbol",
            &[Set::Core, Set::Edit],
            "The source of one function, class or key; without target, the file's imports. \
             Example: {\"file\":\"src/cache.py\",\"target\":\"Cache.get\"}",
            async |call| match call.arguments.text("depth") {
                _ if call.arguments.text("target").is_none() => read_imports(call).await,
                Some("interface") => read_symbol(call, Depth::Interface),
                Some("signature") => read_symbol(call, Depth::Signature),
                _ => read_symbol(call, Depth::Full),
            },
        )
        .with([file(), target(), Param::choice("depth", &["full", "interface", "signature"], "interface: without bodies")]),
        Tool::new(
            "read_interface",
            &[Set::Edit],
            "A class's header, fields and method signatures, without bodies. Use it to learn how to call it. \
             Example: {\"file\":\"cache.py\",\"target\":\"Cache\"}",
            async |call| read_symbol(call, Depth::Interface),
        )
        .with([file(), target().required()]),
        Tool::new(
            "get_signature",
            &[Set::Edit],
            "A function's signature alone. Use it before writing a call. Example: {\"file\":\"cache.py\",\"target\":\"Cache.get\"}",
            async |call| read_symbol(call, Depth::Signature),
        )
        .with([file(), target().required()]),
        Tool::new(
            "read_imports",
            &[Set::Edit],
            "A file's imports and includes. Use it before adding one. Example: {\"file\":\"cache.py\"}",
            read_imports,
        )
        .with([file()]),
    ]
}

async fn list_symbols(call: &Call) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let outline = parsed.outline();
    let line = |symbol| outline_line(&parsed, symbol);
    Ok(call.reply(
        || match outline.symbols() {
            [] => format!("{path} defines no symbols; replace_text edits it without one"),
            symbols => symbols.iter().map(line).collect::<Vec<_>>().join("\n"),
        },
        || json!({"file": path.to_string(), "symbols": outline.symbols().iter().map(|symbol| describe(&parsed, symbol)).collect::<Value>()}),
    ))
}

pub(super) fn outline_line(parsed: &Parsed, symbol: &Symbol) -> String {
    let line = parsed.source().line_of(symbol.name_range.start) + 1;
    format!("{} {} (line {line})", symbol.kind, parsed.outline().target(symbol))
}

/// A symbol as every JSON reply gives it.
pub(super) fn describe(parsed: &Parsed, symbol: &Symbol) -> Value {
    let start = parsed.source().position(symbol.name_range.start);
    json!({
        "name": symbol.name,
        "target": parsed.outline().target(symbol),
        "kind": symbol.kind.as_str(),
        "line": start.line + 1,
        "column": start.character + 1,
        "endLine": parsed.source().line_of(symbol.range.end.saturating_sub(1)) + 1,
        "hasBody": symbol.body.as_ref().is_some_and(|body| parsed.takes_statements(body)),
    })
}

fn read_symbol(call: &Call, depth: Depth) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let found = parsed.outline().resolve(call.arguments.required("target")?);
    let symbol = found.map_err(|cause| Error::Target { path: path.to_string(), cause })?;
    let text = parsed.read(symbol, depth);
    call.client.sightings.note(&path, &parsed, symbol, depth);
    Ok(call.reply(
        || text.clone(),
        || {
            let mut described = describe(&parsed, symbol);
            described["text"] = text.as_str().into();
            described
        },
    ))
}

async fn read_imports(call: &Call) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let imports = import_statements(&parsed);
    Ok(call.reply(
        || {
            if imports.is_empty() {
                format!("{path} has no imports; give `target` to read a symbol")
            } else {
                imports.join("\n")
            }
        },
        || json!({"file": path.to_string(), "imports": imports, "text": imports.join("\n")}),
    ))
}

pub(super) fn import_statements(parsed: &Parsed) -> Vec<String> {
    let mut statements: Vec<_> = parsed.imports().iter().map(|import| import.range.clone()).collect();
    statements.dedup();
    statements.into_iter().map(|range| parsed.text()[range].replace("\r\n", "\n")).collect()
}
