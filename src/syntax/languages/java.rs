use crate::syntax::extract::keep_fields;
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::{Conventions, Language};

pub fn java() -> Language {
    Language {
        extensions: &["java"],
        conventions: Conventions {
            import_rank: super::import_ranks::java,
            returns: Some("return {};"),
            enum_members: true,
            parameter_context: "void f({}) {}",
            receivers: &["this"],
            import_forms: &["{}", "{};", "import {}", "import {};"],
            member_contexts: &["class C {\n{}\n}", "enum C {\n{}\n}"],
            pattern_contexts: &["Object c = {};", "{}"],
            ..Conventions::DEFAULT
        },
        nodes: Nodes {
            wrappers: NodeKinds(&["field_declaration", "constant_declaration", "local_variable_declaration"]),
            decorators: NodeKinds(&["annotation", "marker_annotation"]),
            closures: NodeKinds(&["lambda_expression", "static_initializer"]),
            blocks: NodeKinds(&["block", "constructor_body"]),
            groups: NodeKinds(&["enum_body_declarations"]),
            first_statements: NodeKinds(&["explicit_constructor_invocation"]),
            comma_bodies: NodeKinds(&["enum_body"]),
            strings: NodeKinds(&["string_literal"]),
            last_parameters: &[NodeKinds(&["spread_parameter"])],
            preamble: NodeKinds(&["package_declaration"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks { refine: Some(keep_fields), ..Hooks::default() },
        ..Language::new("java", tree_sitter_java_orchard::LANGUAGE, include_str!("java.scm"))
    }
}
