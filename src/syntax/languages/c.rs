use crate::syntax::language::{NodeKinds, Nodes};
use crate::syntax::{Conventions, Language, Methods, cxx};

const CONVENTIONS: Conventions = Conventions {
    semicolons: true,
    preprocessor: true,
    methods: Methods::Nowhere,
    no_parameters: Some("void"),
    import_rank: super::import_ranks::c,
    import_forms: &["{}", "#include {}", "{};"],
    member_contexts: &["struct C {\n{}\n};", "enum C {\n{}\n};"],
    pattern_contexts: &["void f() { c = {}; }", "void f() {\n{}\n}", "{}"],
    ..Conventions::DEFAULT
};

const NODES: Nodes = Nodes {
    wrappers: NodeKinds(&[
        "template_declaration",
        "friend_declaration",
        "linkage_specification",
        "declaration",
        "field_declaration",
        "type_definition",
    ]),
    decorators: NodeKinds(&["attribute_declaration", "attribute_specifier"]),
    closures: NodeKinds(&["lambda_expression"]),
    blocks: NodeKinds(&["compound_statement"]),
    comma_bodies: NodeKinds(&["enumerator_list"]),
    initializers: NodeKinds(&["field_initializer_list", "try_statement"]),
    strings: NodeKinds(&["string_literal", "raw_string_literal"]),
    mappings: NodeKinds(&["initializer_list"]),
    last_parameters: &[NodeKinds(&["variadic_parameter", "variadic_parameter_declaration"])],
    ..Nodes::DEFAULT
};

pub fn c() -> Language {
    Language {
        extensions: &["c", "h"],
        conventions: Conventions { needs_no_parameters: true, ..CONVENTIONS },
        nodes: NODES,
        hooks: cxx::hooks(|text| cxx::mask(text, false)),
        ..Language::new("c", tree_sitter_c::LANGUAGE, include_str!("c.scm"))
    }
}

pub fn cpp() -> Language {
    Language {
        family: "c",
        extensions: &["cpp", "cc", "cxx", "hpp", "hh", "hxx", "cppm", "ixx", "ccm", "cxxm", "inl", "ipp", "tcc", "tpp"],
        conventions: Conventions {
            prefixes: &["export", "template", "extern \"C\"", "extern \"C++\""],
            methods: Methods::Inside,
            receivers: &["this"],
            defaults_last: true,
            defaults_once: true,
            sections: true,
            ..CONVENTIONS
        },
        nodes: NODES,
        hooks: cxx::hooks(|text| cxx::mask(text, true)),
        ..Language::new("cpp", tree_sitter_cpp::LANGUAGE, concat!(include_str!("c.scm"), include_str!("cpp.scm")))
    }
}
