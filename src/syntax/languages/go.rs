use super::go_mask;
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::visible::Seal;
use crate::syntax::{Conventions, Language, Methods};

const FUNCTIONS: NodeKinds = NodeKinds(&["function_declaration", "method_declaration", "func_literal"]);

pub fn go() -> Language {
    Language {
        extensions: &["go"],
        conventions: Conventions {
            return_ends_line: false,
            import_rank: super::import_ranks::go,
            pragmas: &["//go:", "//export "],
            indent: "\t",
            parameter_context: "func f({})",
            object_first_after: Some("."),
            methods: Methods::AfterType,
            import_forms: &["{}", "import {}", "import \"{}\""],
            member_contexts: &["type C struct {\n{}\n}", "type C interface {\n{}\n}"],
            pattern_contexts: &["func f() {\n{}\n}", "{}", "var c {}"],
            ..Conventions::DEFAULT
        },
        nodes: Nodes {
            wrappers: NodeKinds(&["type_declaration", "const_declaration", "var_declaration"]),
            closures: NodeKinds(&["func_literal"]),
            blocks: NodeKinds(&["block"]),
            groups: NodeKinds(&["statement_list"]),
            strings: NodeKinds(&["raw_string_literal", "interpreted_string_literal"]),
            transparent: NodeKinds(&["expression_list", "unary_expression", "composite_literal", "literal_element"]),
            mappings: NodeKinds(&["literal_value"]),
            last_parameters: &[NodeKinds(&["variadic_parameter_declaration"])],
            preamble: NodeKinds(&["package_clause"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(go_mask::mask),
            // Go infers nothing from a body.
            seal: Some(|_, node| FUNCTIONS.has(node).then_some(Seal::PLAIN)),
            ..Hooks::default()
        },
        ..Language::new("go", tree_sitter_go::LANGUAGE, include_str!("go.scm"))
    }
}
