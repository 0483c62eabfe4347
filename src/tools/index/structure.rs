//! One file as tree-sitter sees it.

use std::ops::Range;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;
use tree_sitter::Node;

use super::SET;
use crate::files::WorkspacePath;
use crate::syntax::{Excerpt, Match, Parsed, Stop};
use crate::text::count;
use crate::tools::read::{describe, import_statements, outline_line};
use crate::tools::{Call, Param, Reply, Tool, ToolError};

const DEFAULT_DEPTH: usize = 3;

/// Of a tree that a page will be taken from, and of one that is sent whole.
const PAGED_TREE_BYTES: usize = 2 << 20;
const WHOLE_TREE_BYTES: usize = 32 << 20;

const QUERY_TIME: Duration = Duration::from_secs(5);
const RAN_AWAY: &str =
    "the query was stopped at its time limit; name node types instead of `_`, or anchor siblings with `.`";

pub(super) fn tools() -> Vec<Tool> {
    let file = || Param::file().required();
    vec![
        Tool::new(
            "summarize_file",
            SET,
            "A file's language, length, imports, exports and symbols. Use it for a first look. Example: {\"file\":\"api.py\"}",
            summarize_file,
        )
        .with([file()]),
        Tool::new(
            "run_query",
            SET,
            "Run a tree-sitter query on a file, to find code by its shape. \
             Example: {\"file\":\"api.py\",\"query\":\"(class_definition name: (identifier) @name)\"}",
            run_query,
        )
        .with([file(), Param::text("query", "Patterns with @captures").required()]),
        Tool::new(
            "get_ast_tree",
            SET,
            "A file's syntax tree, with the node types and fields that run_query takes. Example: {\"file\":\"api.py\",\"maxDepth\":2}",
            get_ast_tree,
        )
        .with([file(), Param::integer("maxDepth", 0.., "The root is 0; default 3"), Param::boolean("includeText", "Add each node's source")]),
    ]
}

async fn summarize_file(call: &Call) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let (language, line_count) = (parsed.language().name, parsed.source().line_count());
    let (imports, exports, symbols) = (import_statements(&parsed), parsed.exports(), parsed.outline().symbols());
    let text = || {
        let section = |title: &str, lines: Vec<String>| match lines.is_empty() {
            true => format!("{title}: none"),
            false => format!("{title}:\n{}", lines.join("\n")),
        };
        let sections = [
            format!("{path}: {language}, {}", count(line_count, "line")),
            section("imports", imports.clone()),
            section("exports", exports.clone()),
            section("symbols", symbols.iter().map(|symbol| outline_line(&parsed, symbol)).collect()),
        ];
        sections.join("\n")
    };
    let imports_from = if parsed.language().conventions.preprocessor { "scanner" } else { "ast" };
    let json = || {
        json!({
            "path": path.to_string(),
            "language": language,
            "lineCount": line_count,
            "imports": imports,
            "exports": exports,
            "symbols": symbols.iter().map(|symbol| describe(&parsed, symbol)).collect::<Value>(),
            "sources": {"symbols": "ast", "imports": imports_from, "exports": "ast"},
        })
    };
    Ok(call.reply(text, json))
}

async fn run_query(call: &Call) -> Result<Reply, ToolError> {
    let ((path, parsed), query) = (call.parsed_file()?, call.arguments.required("query")?.to_owned());
    let deadline = call.budget.deadline.min(Instant::now() + QUERY_TIME);
    // tree-sitter asks for the time only now and then, so the reply does not wait for it to notice.
    let running = tokio::task::spawn_blocking(move || query_reply(&path, &parsed, &query, deadline));
    tokio::time::timeout_at(deadline, running).await.or(Err(ToolError::new(RAN_AWAY)))??
}

fn query_reply(path: &WorkspacePath, parsed: &Parsed, query: &str, deadline: Instant) -> Result<Reply, ToolError> {
    let (matches, stop) = parsed.query(query, || Instant::now() < deadline)?;
    let note = match stop {
        Some(Stop::Time) => return Err(ToolError::new(RAN_AWAY)),
        Some(Stop::Size) => Some("the query was stopped at the limit on the size of its results; narrow it"),
        Some(Stop::Ambiguity) => {
            Some("too many matches were open at once, so some were dropped; anchor siblings with `.`")
        }
        None if matches.is_empty() => Some("nothing in the file has this shape; get_ast_tree shows what it has"),
        None => (!query.contains('@')).then_some("the query captures nothing; put @name after a node to get it"),
    };
    let described = |Match { pattern, captures }: Match| {
        let capture = |(name, node): (String, Node)| {
            let (text, range) = (text(parsed, node), range(parsed, node));
            json!({"name": name, "type": node.kind(), "text": text, "range": range})
        };
        json!({"pattern": pattern, "captures": captures.into_iter().map(capture).collect::<Value>()})
    };
    let mut value = json!({"path": path.to_string(), "total": matches.len(), "truncated": stop.is_some()});
    note.into_iter().for_each(|note| value["note"] = note.into());
    value["matches"] = matches.into_iter().map(described).collect();
    Ok(Reply::json_list(value, "matches"))
}

async fn get_ast_tree(call: &Call) -> Result<Reply, ToolError> {
    let (path, parsed) = call.parsed_file()?;
    let (depth, with_text) =
        (call.arguments.integer("maxDepth").unwrap_or(DEFAULT_DEPTH), call.arguments.flag("includeText"));
    let (root, cut) =
        parsed.excerpt(depth, if call.wants_json() { WHOLE_TREE_BYTES } else { PAGED_TREE_BYTES }, with_text);
    let mut value = json!({"path": path.to_string(), "language": parsed.language().name});
    if let Some(depth) = cut {
        value["truncated"] = true.into();
        value["rest"] =
            format!("the tree is cut below depth {depth}: run_query reaches any node, and output=\"json\" allows more")
                .into();
    }
    value["tree"]["root"] = tree(&parsed, &root, with_text);
    Ok(Reply::json_list(value, "tree/root/children"))
}

fn tree(parsed: &Parsed, Excerpt { node, field, children }: &Excerpt, with_text: bool) -> Value {
    let mut value = json!({"type": node.kind(), "range": range(parsed, *node), "childCount": node.named_child_count()});
    field.iter().for_each(|field| value["field"] = (*field).into());
    if with_text {
        value["text"] = text(parsed, *node).into();
    }
    value["children"] = children.iter().map(|child| tree(parsed, child, with_text)).collect();
    value
}

fn text<'a>(parsed: &'a Parsed, node: Node) -> &'a str {
    parsed.text().get(node.byte_range()).unwrap_or_default()
}

fn range(parsed: &Parsed, node: Node) -> Value {
    let Range { start, end } = node.byte_range();
    let [start, end] = [start, end].map(|offset| parsed.source().position(offset));
    json!({"start": {"row": start.line, "column": start.character}, "end": {"row": end.line, "column": end.character}})
}
