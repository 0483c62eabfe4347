use std::ops::Range;

use crate::syntax::extract::Found;
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::mask::{Mask, Rule, Shown};
use crate::syntax::{Blocks, Conventions, Kind, Language, Parsed, Symbol};

static MASKS: [Rule; 1] = [Rule::new(
    " = ",
    r#"\bdef [\w.]+[?!]?(?:\([^()\n]*\))? = [a-z_][\w.]*( (?:[A-Z][\w:]*, )?(?:["'@]|:?\w+))"#,
    &[Shown::By(command_as_sum)],
)];

pub fn ruby() -> Language {
    Language {
        extensions: &["rb"],
        conventions: Conventions {
            return_ends_line: false,
            import_rank: super::import_ranks::ruby,
            line_comment: "#",
            block_comment: Some(("=begin", "\n=end")),
            file_comments: &["#!", "# frozen_string_literal:", "# encoding:", "# coding:", "# -*-", "# typed:"],
            blocks: Blocks::Keyword("end"),
            indent: "  ",
            parameter_context: "def f({}) end",
            returns: Some("{}"),
            prefixes: &["private", "protected", "public", "module_function", "private_class_method"],
            ..Conventions::DEFAULT
        },
        nodes: Nodes {
            wrappers: NodeKinds(&["argument_list", "call"]),
            closures: NodeKinds(&["lambda", "block", "do_block"]),
            blocks: NodeKinds(&["block", "do_block"]),
            groups: NodeKinds(&["body_statement", "block_body"]),
            handlers: NodeKinds(&["rescue", "else", "ensure"]),
            strings: NodeKinds(&["string", "heredoc_body", "regex", "subshell", "delimited_symbol"]),
            mappings: NodeKinds(&["hash"]),
            last_parameters: &[
                NodeKinds(&["splat_parameter"]),
                NodeKinds(&["keyword_parameter"]),
                NodeKinds(&["hash_splat_parameter", "forward_parameter"]),
                NodeKinds(&["block_parameter"]),
            ],
            epilogue: NodeKinds(&["uninterpreted"]),
            identifiers: NodeKinds(&["constant", "instance_variable", "class_variable", "global_variable"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(|text| Mask::new(text).follow(&MASKS).finish()),
            refine: Some(refine),
            relate: Some(relate),
            ..Hooks::default()
        },
        ..Language::new("ruby", tree_sitter_ruby::LANGUAGE, include_str!("ruby.scm"))
    }
}

/// A call without parentheses cannot be the body of an endless method, as it is in `def stop = raise Halt, "x"`.
fn command_as_sum(mask: &mut Mask, arguments: Range<usize>) {
    let written = &mask.text[arguments.clone()];
    if !matches!(written.trim(), "do" | "if" | "unless" | "while" | "until" | "rescue" | "and" | "or" | "in") {
        for at in written.find(',').into_iter().chain([0]) {
            mask.bytes()[arguments.start + at] = b'+';
        }
    }
}

fn refine<'t>(parsed: &Parsed, mut found: Found<'t>) -> Option<Found<'t>> {
    found.spelling = parsed.text_of(found.name).strip_prefix(':').map(str::to_owned);
    found.parameters = found.parameters.or_else(|| found.body?.child_by_field_name("parameters"));
    // The lines of a heredoc follow the statement that opens it.
    let mut end = found.item.end_byte();
    if parsed.source().line_at(end).contains("<<") {
        let body_after = |end| {
            let next = parsed.source().next_line(end);
            parsed.nodes_around(next..next + 1).find(|node| node.kind() == "heredoc_body" && node.start_byte() >= end)
        };
        while let Some(body) = body_after(end).filter(|body| body.end_byte() > end) {
            end = body.end_byte();
        }
        found.end = Some(end);
    }
    Some(found)
}

/// A module's functions are methods too, and `def Till.open` inside `Till` names its owner once.
fn relate(symbols: &mut [Symbol]) {
    for index in 0..symbols.len() {
        let (before, [symbol, ..]) = symbols.split_at_mut(index) else { continue };
        let Some(parent) = symbol.parent.map(|parent| &before[parent]) else { continue };
        if parent.kind == Kind::Module && symbol.kind == Kind::Function {
            symbol.kind = Kind::Method;
        }
        if symbol.kind == Kind::Method && symbol.owner == [parent.name.as_str()] {
            symbol.owner.clear();
        }
    }
}
