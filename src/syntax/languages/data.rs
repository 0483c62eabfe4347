//! JSON, YAML and TOML.

use std::collections::HashMap;

use crate::syntax::data::{json, toml, yaml};
use crate::syntax::extract::Found;
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::nodes::{named_parts, walk};
use crate::syntax::{Blocks, Conventions, Keys, Language, Methods, Parsed, Problem, Symbol, unquoted};

const MERGE_KEY: &str = "<<";
const DATA: Conventions =
    Conventions { data: true, value_context: "{}", indent: "  ", methods: Methods::Nowhere, ..Conventions::DEFAULT };

pub fn json() -> Language {
    Language {
        extensions: &["json", "jsonc"],
        conventions: Conventions { keys: Some(Keys { separator: ": ", is_bare: |_| false, evaluated: false }), ..DATA },
        nodes: Nodes {
            strings: NodeKinds(&["string"]),
            mappings: NodeKinds(&["object"]),
            sequences: NodeKinds(&["array"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(json::mask),
            format: Some(json::FORMAT),
            check: Some(|parsed| [duplicate_keys(parsed), json::broken_scalars(parsed)].concat()),
            ..Hooks::default()
        },
        ..Language::new("json", tree_sitter_json::LANGUAGE, include_str!("json.scm"))
    }
}

pub fn yaml() -> Language {
    Language {
        extensions: &["yaml", "yml"],
        max_indents: Some(120),
        conventions: Conventions {
            line_comment: "#",
            block_comment: None,
            file_comments: &["#!", "# yaml-language-server:", "#cloud-config"],
            blocks: Blocks::Indented,
            keys: Some(Keys { separator: ": ", is_bare: is_plain_scalar, evaluated: false }),
            ..DATA
        },
        nodes: Nodes {
            indented_strings: NodeKinds(&[
                "block_scalar",
                "double_quote_scalar",
                "single_quote_scalar",
                "plain_scalar",
            ]),
            transparent: NodeKinds(&["document", "block_node", "flow_node"]),
            mappings: NodeKinds(&["block_mapping", "flow_mapping"]),
            sequences: NodeKinds(&["block_sequence", "flow_sequence"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(yaml::mask),
            format: Some(yaml::FORMAT),
            refine: Some(refine_yaml),
            check: Some(duplicate_keys),
            ..Hooks::default()
        },
        ..Language::new("yaml", tree_sitter_yaml::LANGUAGE, include_str!("yaml.scm"))
    }
}

pub fn toml() -> Language {
    let is_bare =
        |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    Language {
        extensions: &["toml"],
        conventions: Conventions {
            line_comment: "#",
            block_comment: None,
            file_comments: &["#:schema"],
            indent: "    ",
            keys: Some(Keys { separator: " = ", is_bare, evaluated: false }),
            padded_braces: true,
            tables: true,
            return_ends_line: false,
            value_context: "c = {}",
            ..DATA
        },
        nodes: Nodes {
            strings: NodeKinds(&["string", "quoted_key"]),
            mappings: NodeKinds(&["inline_table"]),
            sequences: NodeKinds(&["array"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(toml::mask),
            format: Some(toml::FORMAT),
            refine: Some(refine_toml),
            relate: Some(number_tables),
            ..Hooks::default()
        },
        ..Language::new("toml", tree_sitter_toml_ng::LANGUAGE, include_str!("toml.scm"))
    }
}

fn is_plain_scalar(key: &str) -> bool {
    let starts_well = key.starts_with(|first: char| first.is_alphanumeric() || "_./$<~".contains(first));
    let breaks = key.contains(": ") || key.contains(" #") || key.ends_with([':', ' ']);
    starts_well && !breaks && !key.contains(|c: char| c.is_control() || ",[]{}".contains(c))
}

fn refine_yaml<'t>(parsed: &Parsed, mut found: Found<'t>) -> Option<Found<'t>> {
    if found.item.kind() == "block_sequence_item" {
        found.value = named_parts(found.item).next();
    }
    // An anchor or a tag is no part of a key's name.
    if !found.is_element && named_parts(found.name).count() > 1 {
        found.spelling = named_parts(found.name).last().map(|name| unquoted(parsed.text_of(name)).into_owned());
    }
    Some(found)
}

fn refine_toml<'t>(parsed: &Parsed, mut found: Found<'t>) -> Option<Found<'t>> {
    if found.name == found.item {
        return Some(found);
    }
    walk(found.name, |part| {
        if matches!(part.kind(), "bare_key" | "quoted_key") {
            found.owner.push(toml::key_name(parsed.text_of(part)));
        }
        part.kind() == "dotted_key"
    });
    found.spelling = if found.is_element { None } else { found.owner.pop() };
    found.value = named_parts(found.item).nth(1).filter(|_| found.item.kind() == "pair");
    Some(found)
}

/// `[[a]]` is the next item of `a`, and a header that starts with `a` continues the latest one.
fn number_tables(symbols: &mut [Symbol]) {
    let mut counts: HashMap<Vec<String>, usize> = HashMap::new();
    for table in symbols.iter_mut().filter(|symbol| symbol.parent.is_none() && symbol.value.is_none()) {
        let written = std::mem::take(&mut table.owner);
        let mut segments = written.into_iter().peekable();
        while let Some(segment) = segments.next() {
            table.owner.push(segment);
            if table.is_element() && segments.peek().is_none() {
                let count = counts.entry(table.owner.clone()).or_default();
                table.name = format!("[{count}]");
                *count += 1;
            } else if let Some(count) = counts.get(&table.owner) {
                table.owner.push(format!("[{}]", count - 1));
            }
        }
    }
}

/// The branches of a template may each have the same key.
fn duplicate_keys(parsed: &Parsed) -> Vec<Problem> {
    let (outline, documents) = (parsed.outline(), parsed.root_collections());
    let mut seen = HashMap::new();
    let mut problems = Vec::new();
    for key in outline.symbols().iter().filter(|key| key.name != MERGE_KEY) {
        let document = documents.partition_point(|root| root.list.inside.start <= key.range.start);
        let Some(earlier_end) = seen.insert((document, key.parent, &key.name), key.range.end) else { continue };
        let between = parsed.text().get(earlier_end..key.range.start).unwrap_or_default();
        if !between.lines().any(|line| ["{{", "{%"].iter().any(|action| line.trim_start().starts_with(action))) {
            let message = format!("duplicate key `{}`", outline.path(key));
            problems.push(Problem { range: key.name_range.clone(), message });
        }
    }
    problems
}
