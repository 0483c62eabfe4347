//! Definitions and references by name.

use super::SET;
use super::hits::{Hits, Surroundings};
use crate::index::{Matching, Query, Refreshing};
use crate::tools::{Arguments, Call, Param, Reply, Set, Tool, ToolError};

const MAX_LIMIT: usize = 50_000;
const MAX_NAME_BYTES: usize = 1_000;

/// A ranked search gives its best few; one for all the places of a name gives them all.
pub(super) const FEW: usize = 50;
const ALL: usize = MAX_LIMIT;

pub(super) fn tools() -> Vec<Tool> {
    let name = || Param::text("name", "Exact, or a path such as Cache.get").required();
    let identifier = || name().or("target");
    vec![
        Tool::new(
            "search_symbols",
            &[Set::Core, Set::Index],
            "Find symbols anywhere in the workspace by part of their name, best first. Needs no server. \
             Example: {\"query\":\"cache\"}",
            async |call| reply(call, "symbols", symbols(call, &call.arguments, Matching::Part, FEW).await?),
        )
        .with([Param::text("query", "Plain text, in any case").required(), kinds(), limit()])
        .with(index_options()),
        Tool::new(
            "find_definition",
            SET,
            "Where a name is defined, by syntax, in the workspace or in `paths`. Example: {\"name\":\"Cache.get\"}",
            async |call| reply(call, "definitions", symbols(call, &call.arguments, Matching::Exact, ALL).await?),
        )
        .with([name(), paths(), kinds(), limit()]),
        Tool::new(
            "find_references",
            &[Set::Index, Set::Edit],
            "Every identifier with this spelling, never in comments or strings. `references` tells namesakes apart. \
             Example: {\"name\":\"gross\",\"paths\":[\"src\"]}",
            async |call| reply(call, "references", references(call, &call.arguments, ALL).await?),
        )
        .with([identifier(), paths().or("file_path").or("file").or("path"), limit()]),
        Tool::new(
            "find_indexed_definition",
            SET,
            "Where a name is defined, with the lines around it. Example: {\"name\":\"Cache\",\"contextAfter\":3}",
            async |call| reply(call, "definitions", symbols(call, &call.arguments, Matching::Exact, FEW).await?),
        )
        .with([name(), kinds(), limit()])
        .with(index_options()),
        Tool::new(
            "find_indexed_references",
            SET,
            "The identifiers with this spelling, with the lines around them. Example: {\"name\":\"gross\",\"contextBefore\":2}",
            async |call| reply(call, "references", references(call, &call.arguments, FEW).await?),
        )
        .with([identifier(), Param::list("kinds", "Only if the name is defined as one of these kinds"), limit()])
        .with(index_options()),
    ]
}

pub(super) fn paths() -> Param {
    Param::list("paths", "Files or folders; default: the workspace")
}

pub(super) fn kinds() -> Param {
    Param::list("kinds", "Such as class, function, method")
}

pub(super) fn limit() -> Param {
    Param::integer_within("limit", 1..=MAX_LIMIT as u64, "Of results")
}

pub(super) fn index_options() -> [Param; 4] {
    [
        Param::boolean("refreshIfStale", "true: rescan first"),
        Param::integer_within("contextBefore", 0..=10, "Lines"),
        Param::integer_within("contextAfter", 0..=10, "Lines"),
        Param::boolean("includePreview", "As Markdown"),
    ]
}

fn reply(call: &Call, field: &str, hits: Hits) -> Result<Reply, ToolError> {
    let hits = hits.surrounded(Surroundings::asked(&call.arguments));
    Ok(call.reply(|| hits.text(), || hits.json(field)))
}

pub(super) async fn symbols(
    call: &Call,
    arguments: &Arguments,
    matching: Matching,
    limit: usize,
) -> Result<Hits, ToolError> {
    let (workspace, query) = (call.workspace()?, query(arguments, matching, limit)?);
    let scope = workspace.search.scope(&arguments.list("paths"))?;
    let (definitions, currency) =
        workspace.search.find_symbols(query.clone(), &scope, refreshing(arguments), &call.budget).await?;
    Ok(Hits::of_definitions(&workspace.boundary, &query, definitions, currency))
}

pub(super) async fn references(call: &Call, arguments: &Arguments, limit: usize) -> Result<Hits, ToolError> {
    let (workspace, query) = (call.workspace()?, query(arguments, Matching::Exact, limit)?);
    let (scope, refreshing) = (workspace.search.scope(&arguments.list("paths"))?, refreshing(arguments));
    if !query.kinds.is_empty() {
        let first = Query { limit: 1, ..query.clone() };
        let (definitions, currency) = workspace.search.find_symbols(first, &scope, refreshing, &call.budget).await?;
        if definitions.found.is_empty() {
            return Ok(Hits::of_definitions(&workspace.boundary, &query, definitions, currency));
        }
    }
    let name = query.last_name();
    let (occurrences, currency) =
        workspace.search.find_identifier(name, query.limit, &scope, refreshing, &call.budget).await?;
    Ok(Hits::of_occurrences(&workspace.boundary, name, query.limit, occurrences, currency))
}

pub(super) fn query(arguments: &Arguments, matching: Matching, limit: usize) -> Result<Query, ToolError> {
    let text = arguments.required(if matching == Matching::Exact { "name" } else { "query" })?;
    if text.len() > MAX_NAME_BYTES {
        return Err(ToolError::wrong_call(format!(
            "{} bytes are past the limit of {MAX_NAME_BYTES} for a name",
            text.len()
        )));
    }
    let kinds = arguments.list("kinds").into_iter().flat_map(|kinds| kinds.split(','));
    let kinds = kinds.map(|kind| kind.trim().to_lowercase().parse()).collect::<Result<_, _>>()?;
    let text = Some(text.trim()).filter(|trimmed| !trimmed.is_empty()).unwrap_or(text);
    Ok(Query { kinds, ..Query::new(text, matching, arguments.integer("limit").unwrap_or(limit)) })
}

fn refreshing(arguments: &Arguments) -> Refreshing {
    match arguments.boolean("refreshIfStale") {
        None => Refreshing::Noticed,
        Some(true) => Refreshing::Always,
        Some(false) => Refreshing::Never,
    }
}
