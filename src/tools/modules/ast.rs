//! The `ast` tool.

use std::ops::Range;

use serde_json::json;

use crate::text::{Position, Source};
use crate::tools::{Arguments, Call, Param, Reply, Set, Tool, ToolError};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "ast",
            &[Set::Modules],
            "clangd's typed AST of a C or C++ file, or of the smallest node around a range, with the file's module \
             and imports. Use it to see what code resolves to. Example: {\"file\":\"src/geo.cppm\",\"startLine\":5}",
            ast,
        )
        .with([
            Param::file().required(),
            Param::integer("startLine", 1.., "From 1"),
            Param::integer("startCharacter", 1.., "From 1"),
            Param::integer("endLine", 1.., "Default: startLine"),
            Param::integer("endCharacter", 1.., "Default: the line's end"),
        ]),
    ]
}

async fn ast(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, path) = (call.workspace()?, call.file()?);
    let servers = workspace.navigator([&path], &call.budget).await?;
    let file = workspace.reader().read(&path)?;
    if !workspace.cpp.judges(&path) {
        return Err(ToolError::new(format!("{path} is not C or C++; get_ast_tree gives any file's syntax tree")));
    }
    let range = range(&call.arguments, file.source())?;
    let answer = servers.ask(&path, "textDocument/ast", range.map_or(json!({}), |it| json!({"range": it}))).await?;
    let context = workspace.cpp.module_unit(&path, &call.budget).await?.map(|unit| {
        let exported = unit.imports.iter().filter(|import| import.exported).map(|import| import.what.to_string());
        json!({
            "module": unit.module,
            "kind": if unit.uses_modules() { unit.kind.as_str() } else { "no module unit" },
            "imports": unit.written_imports(),
            "exportedImports": exported.collect::<Vec<_>>(),
        })
    });
    let mut warnings = answer.caveats;
    if answer.value.is_null() {
        warnings.push("no node of the AST covers that range; choose one that holds code".to_owned());
    }
    let reply =
        json!({"file": path.to_string(), "moduleContext": context, "warnings": warnings, "clangdAst": answer.value});
    Ok(Reply::json(reply))
}

/// `None` for the whole file.
fn range(arguments: &Arguments, source: &Source) -> Result<Option<Range<Position>>, ToolError> {
    let [start_line, start_character, end_line, end_character] =
        ["startLine", "startCharacter", "endLine", "endCharacter"].map(|name| arguments.integer(name));
    if [start_line, start_character, end_line, end_character] == [None; 4] {
        return Ok(None);
    }
    let first = start_line.unwrap_or(1);
    if first > source.line_count() {
        return Err(ToolError::new(format!("startLine {first} is past the file's {} lines", source.line_count())));
    }
    let within = |line: usize, character: u32| {
        source.position(source.offset(Position { line: line as u32 - 1, character: character - 1 }))
    };
    let start = within(first, start_character.map_or(1, |character| character as u32));
    let end = within(end_line.unwrap_or(first), end_character.map_or(u32::MAX, |character| character as u32));
    if end < start {
        return Err(ToolError::new("the range ends before it starts; lines and characters count from 1"));
    }
    Ok(Some(start..end))
}
