use tree_sitter::Node;

use super::{python_indentation, python_mask};
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::nodes::{named_parts, walk};
use crate::syntax::visible::Seal;
use crate::syntax::{Blocks, Conventions, Keys, Language, LeadingStrings, Parsed, Symbol};

pub fn python() -> Language {
    Language {
        extensions: &["py", "pyi"],
        max_indents: Some(360),
        conventions: Conventions {
            import_rank: super::import_ranks::python,
            line_comment: "#",
            block_comment: None,
            file_comments: &["#!", "# -*-", "# coding", "# vim:"],
            blocks: Blocks::Indented,
            top_level_gap: 2,
            filler: Some("pass"),
            leading_strings: LeadingStrings::Docstring,
            overload_decorator: Some("overload"),
            parameter_context: "def f({}): pass",
            receivers: &["self", "cls"],
            defaults_last: true,
            overrides_vary: true,
            labelled_argument: Some("="),
            static_decorator: Some("staticmethod"),
            class_decorator: Some("classmethod"),
            reflection: &["dir(self", "getattr(cls", "getattr(self", "getmembers(", "globals()"],
            object_first_after: Some("."),
            own_class: &["cls", "type(self)", "self.__class__"],
            import_forms: &["{}", "import {}"],
            named_import: Some("from {module} import {name}"),
            first_import: Some("__future__"),
            keys: Some(Keys { separator: ": ", is_bare: |_| false, evaluated: true }),
            ..Conventions::DEFAULT
        },
        nodes: Nodes {
            wrappers: NodeKinds(&["decorated_definition", "expression_statement", "assignment"]),
            decorators: NodeKinds(&["decorator"]),
            closures: NodeKinds(&["lambda"]),
            blocks: NodeKinds(&["block"]),
            strings: NodeKinds(&["string", "concatenated_string"]),
            transparent: NodeKinds(&["parenthesized_expression"]),
            calls: NodeKinds(&["call", "argument_list"]),
            mappings: NodeKinds(&["dictionary"]),
            sequences: NodeKinds(&["list", "tuple", "set"]),
            tuples: NodeKinds(&["tuple"]),
            last_parameters: &[
                NodeKinds(&["list_splat_pattern", "keyword_separator"]),
                NodeKinds(&["dictionary_splat_pattern"]),
            ],
            imported: NodeKinds(&["dotted_name", "aliased_import", "wildcard_import"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(python_mask::mask),
            check: Some(|parsed| python_indentation::problems(parsed.text())),
            seal: Some(seal),
            is_called_unnamed: Some(is_called_unnamed),
            ..Hooks::default()
        },
        ..Language::new("python", tree_sitter_python::LANGUAGE, include_str!("python.scm"))
    }
}

/// A type checker must learn nothing from the body but whether it yields.
fn seal(_: &Parsed, node: Node) -> Option<Seal> {
    node.child_by_field_name("return_type")?;
    let body = node.child_by_field_name("body")?;
    // A body of nothing but these makes a method abstract.
    let is_stub = |statement: Node| {
        let only = statement.named_child(0).map(|only| only.kind());
        matches!(statement.kind(), "pass_statement" | "raise_statement")
            || (statement.kind() == "expression_statement"
                && matches!(only, Some("ellipsis" | "string" | "concatenated_string")))
    };
    let mut leaks = named_parts(body).all(is_stub);
    walk(body, |inner| {
        let assigned = match inner.kind() {
            "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
                inner.child_by_field_name("left")
            }
            "as_pattern_target" | "delete_statement" => Some(inner),
            _ => None,
        };
        leaks |=
            matches!(inner.kind(), "global_statement" | "nonlocal_statement") || assigned.is_some_and(names_attribute);
        !leaks
    });
    let mut is_generator = false;
    walk(body, |inner| {
        is_generator |= inner.kind() == "yield";
        !matches!(inner.kind(), "function_definition" | "lambda")
    });
    (!leaks).then_some(Seal { is_generator })
}

fn names_attribute(target: Node) -> bool {
    let mut found = false;
    walk(target, |inner| {
        found |= inner.kind() == "attribute";
        !found
    });
    found
}

/// A special method, or a part of a property.
fn is_called_unnamed(file: &Parsed, method: &Symbol) -> bool {
    let decorators = file.text()[method.range.start..method.name_range.start].lines().map(str::trim);
    let is_property =
        |line: &str| line.starts_with('@') && ["property", ".setter", ".deleter"].iter().any(|it| line.ends_with(it));
    method.parent.is_some()
        && (method.name.starts_with("__") && method.name.ends_with("__") || decorators.into_iter().any(is_property))
}
