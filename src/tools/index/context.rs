//! `build_context`: some files, or the results of a search, as Markdown for a prompt.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::hits::{Hits, Surroundings};
use super::{SET, search};
use crate::index::Matching;
use crate::syntax::{Depth, Parsed};
use crate::text::count;
use crate::text::{code_block, code_span};
use crate::tools::read::import_statements;
use crate::tools::{Arguments, Call, Kind, Param, Reply, Tool, ToolError};

const DEFAULT_MAX_FILES: usize = 20;

pub(super) fn tool() -> Tool {
    Tool::new(
        "build_context",
        SET,
        "Markdown for a prompt: the imports, exports and symbols of some files, or of those that a search finds. \
         Example: {\"indexedSearch\":{\"query\":\"cache\"},\"maxFiles\":3}",
        build_context,
    )
    .with([
        Param::list("paths", "Files or folders"),
        Param::new("indexedSearch", Kind::Object(search_params()), "Instead of paths"),
        Param::choice("detail", &["compact", "full"], "full adds each symbol's interface"),
        Param::integer_within("maxFiles", 1..=1_000, "Default 20"),
    ])
}

fn search_params() -> Vec<Param> {
    let own = [
        Param::choice("mode", &["symbols", "references"], ""),
        Param::text("query", "For symbols"),
        Param::text("name", "For references"),
        search::kinds(),
        search::limit(),
    ];
    own.into_iter().chain(search::index_options()).collect()
}

async fn build_context(call: &Call) -> Result<Reply, ToolError> {
    let (workspace, paths) = (call.workspace()?, call.arguments.list("paths"));
    let hits = search(call).await?;
    if hits.is_none() && paths.is_empty() {
        return Err(ToolError::wrong_call("build_context needs `paths`, or `indexedSearch` with a `query`"));
    }
    let scope = workspace.search.scope(&paths)?;
    let mut files = if paths.is_empty() { Vec::new() } else { workspace.search.files_in(&scope) };
    let mut sections = vec!["# Code context".to_owned()];
    if let Some(hits) = &hits {
        sections.push("## Search results".to_owned());
        sections.extend(hits.found.iter().map(|hit| hit.preview()).chain(hits.notes().map(|note| code_span(&note))));
        files.extend(hits.found.iter().filter_map(|hit| workspace.boundary.resolve(&hit.file).ok()));
    } else if files.is_empty() {
        sections.push("Those folders hold no source file that is not gitignored.".to_owned());
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    let omitted =
        files.split_off(call.arguments.integer("maxFiles").unwrap_or(DEFAULT_MAX_FILES).min(files.len())).len();
    for file in &files {
        sections.push(format!("## {}", code_span(&file.to_string())));
        match workspace.search.parse(file) {
            Ok(parsed) => sections.extend(describe(&parsed, call.arguments.text("detail") == Some("full"))),
            Err(error) if scope.files.contains(file) => return Err(error.into()),
            Err(error) => sections.push(format!("Skipped: {}", code_span(&error.to_string()))),
        }
    }
    sections.extend((omitted > 0).then(|| format!("Raise `maxFiles` for {}.", count(omitted, "more file"))));
    let markdown = sections.join("\n\n");
    let mut metadata = hits.as_ref().map_or(json!({}), Hits::metadata);
    metadata["summarizedFiles"] = files.len().into();
    metadata["omittedFiles"] = omitted.into();
    Ok(call.reply(|| markdown.clone(), || json!({"markdown": markdown, "metadata": metadata})))
}

async fn search(call: &Call) -> Result<Option<Hits>, ToolError> {
    let [Value::Object(given)] = call.arguments.items("indexedSearch") else { return Ok(None) };
    let arguments = Arguments::read("indexedSearch", &search_params(), given.clone())?;
    if arguments.is_empty() {
        return Ok(None);
    }
    let hits = match arguments.text("mode") {
        Some("references") => search::references(call, &arguments, search::FEW).await?,
        _ => search::symbols(call, &arguments, Matching::Part, search::FEW).await?,
    };
    Ok(Some(hits.surrounded(Surroundings::asked(&arguments))))
}

/// The paragraphs about one file.
fn describe(parsed: &Parsed, is_full: bool) -> Vec<String> {
    let (language, source, outline) = (parsed.language().name, parsed.source(), parsed.outline());
    let mut paragraphs = vec![format!("{language}, {}", count(source.line_count(), "line"))];
    for (title, lines) in
        [("Imports:", import_statements(parsed).join("\n")), ("Exports:", parsed.exports().join("\n"))]
    {
        if !lines.is_empty() {
            paragraphs.extend([title.to_owned(), code_block(language, &lines)]);
        }
    }
    let listed = outline.symbols().iter().map(|symbol| {
        let line = source.line_of(symbol.name_range.start) + 1;
        format!("- {} {} (line {line})", symbol.kind.as_str(), code_span(&outline.target(symbol)))
    });
    if !outline.symbols().is_empty() {
        paragraphs.extend(["Symbols:".to_owned(), listed.collect::<Vec<_>>().join("\n")]);
        if is_full {
            let outermost = outline.symbols().iter().filter(|symbol| symbol.parent.is_none());
            let interfaces: Vec<_> = outermost.map(|symbol| parsed.read(symbol, Depth::Interface)).collect();
            paragraphs.push(code_block(language, &interfaces.join("\n")));
        }
    }
    paragraphs
}
