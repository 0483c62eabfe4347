//! Reading a file by its symbols. These tools need no server and take no lock.

use serde_json::{Value, json};

use super::{Call, Param, Reply, Set, Tool, ToolError};
use crate::error::Error;
use crate::syntax::{Depth, Parsed, Symbol, encloses};
use crate::text::{count, with_line_feeds};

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
            "The source of a function, class, test or key; a unique target needs no file. Without target: \
             lines of any text file, else its imports. \
             Example: {\"file\":\"src/cache.py\",\"target\":\"Cache.get\"}",
            async |call| match call.arguments.text("depth") {
                _ if call.arguments.text("lines").is_some() => read_lines(call),
                _ if call.arguments.text("target").is_none() => read_imports(call).await,
                Some("interface") => read_symbol(call, Depth::Interface).await,
                Some("signature") => read_symbol(call, Depth::Signature).await,
                _ => read_symbol(call, Depth::Full).await,
            },
        )
        .with([
            Param::file(),
            target(),
            Param::choice("depth", &["full", "interface", "signature"], "interface: without bodies"),
            Param::text("lines", "Such as 10-40"),
        ]),
        Tool::new(
            "read_interface",
            &[Set::Edit],
            "A class's header, fields and method signatures, without bodies. Use it to learn how to call it. \
             Example: {\"file\":\"cache.py\",\"target\":\"Cache\"}",
            async |call| read_symbol(call, Depth::Interface).await,
        )
        .with([file(), target().required()]),
        Tool::new(
            "get_signature",
            &[Set::Edit],
            "A function's signature alone. Use it before writing a call. Example: {\"file\":\"cache.py\",\"target\":\"Cache.get\"}",
            async |call| read_symbol(call, Depth::Signature).await,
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

async fn read_symbol(call: &Call, depth: Depth) -> Result<Reply, ToolError> {
    let (search, target) = (&call.workspace()?.search, call.arguments.required("target")?);
    let is_named = call.arguments.text("file").is_some();
    let (path, target) =
        if is_named { (call.file()?, target.to_owned()) } else { search.file_of(target, &call.budget).await? };
    let parsed = search.parse(&path)?;
    let symbol = parsed.outline().resolve(&target).map_err(|cause| Error::Target { path: path.to_string(), cause })?;
    let text = parsed.read(symbol, depth);
    call.client.sightings.note(&path, &parsed, symbol, depth);
    Ok(call.reply(
        || {
            if is_named {
                text.clone()
            } else {
                format!("{path}:{}\n{text}", parsed.source().line_of(symbol.range.start) + 1)
            }
        },
        || {
            let mut described = describe(&parsed, symbol);
            described["file"] = path.to_string().into();
            described["text"] = text.as_str().into();
            described
        },
    ))
}

/// `10-40`, `10-` or `10`, from 1.
fn line_range(written: &str) -> Option<(usize, usize)> {
    let (first, last) = written.split_once(['-', ':', ',']).unwrap_or((written, written));
    let (first, last) =
        (first.trim().parse().ok()?, if last.trim().is_empty() { usize::MAX } else { last.trim().parse().ok()? });
    (1 <= first && first <= last).then_some((first, last))
}

fn read_lines(call: &Call) -> Result<Reply, ToolError> {
    let wanted = line_range(call.arguments.required("lines")?).filter(|_| call.arguments.text("target").is_none());
    let (first, last) = wanted.ok_or_else(|| {
        ToolError::wrong_call("`lines` must be such as 10-40, counted from 1, and goes without `target`")
    })?;
    let path = call.file()?;
    let file = call.workspace()?.reader().read(&path)?;
    let source = file.source();
    let last = last.min(source.text().lines().count());
    if first > last {
        return Err(ToolError::new(format!("{path} has {}, so there is no line {first}", count(last, "line"))));
    }
    let range = source.line_range(first - 1).start..source.line_range(last - 1).end;
    if let Some(parsed) = file.parsed() {
        let is_shown = |symbol: &&Symbol| encloses(&range, &symbol.range);
        let outermost = parsed
            .outline()
            .symbols()
            .iter()
            .filter(is_shown)
            .filter(|it| !parsed.outline().parent(it).iter().any(is_shown));
        call.client.sightings.note_all(&path, parsed, &Vec::from_iter(outermost), Depth::Full);
    }
    let text = with_line_feeds(&source.text()[range]);
    Ok(call.reply(
        || if text.trim().is_empty() { format!("lines {first}-{last} of {path} are blank") } else { text.to_string() },
        || json!({"file": path.to_string(), "line": first, "endLine": last, "text": text}),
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
