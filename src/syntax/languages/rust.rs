use tree_sitter::Node;

use crate::syntax::extract::Found;
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::mask::{Mask, Rule, Shown};
use crate::syntax::nodes::walk;
use crate::syntax::visible::Seal;
use crate::syntax::{Conventions, Language, Methods, Parsed};

static MASKS: [Rule; 7] = [
    // The items of an `unsafe extern` block, which have neither a body nor a value.
    Rule::new("safe fn", r"\b(safe) fn\b[^{;]*;", &[Shown::Blank]),
    Rule::new("safe static", r"\b(safe|unsafe) static\b[^=;]*;", &[Shown::Blank]),
    Rule::new("str!", r"\b(str)![(\[{]", &[Shown::Name]),
    // Unstable, but all over the standard library.
    Rule::new("[const] ", r"[:+l] (\[const\]) [\w:]", &[Shown::Blank]),
    Rule::new("~const ", r"[:+l] (~const) [\w:]", &[Shown::Blank]),
    Rule::new(" const ", r"(?:\bimpl(?:<[^{};]*?>)?|^\s*>) (const) [\w:$]", &[Shown::Blank]),
    Rule::new(" trait ", r"\b(const|auto) (?:unsafe )?trait \w", &[Shown::Blank]),
];

pub fn rust() -> Language {
    Language {
        extensions: &["rs"],
        conventions: Conventions {
            return_ends_line: false,
            import_rank: super::import_ranks::rust,
            file_comments: &["//!", "/*!"],
            returns: Some("{}"),
            methods: Methods::InBlock("impl"),
            parameter_context: "fn f({});",
            receivers: &["self"],
            object_first_after: Some("::"),
            methods_beside_fields: true,
            import_forms: &["{}", "{};", "use {}", "use {};"],
            member_contexts: &["impl C {\n{}\n}", "struct C {\n{}\n}", "enum C {\n{}\n}"],
            pattern_contexts: &["fn f() {\n{}\n}"],
            ..Conventions::DEFAULT
        },
        nodes: Nodes {
            decorators: NodeKinds(&["attribute_item"]),
            closures: NodeKinds(&["closure_expression"]),
            blocks: NodeKinds(&["block"]),
            comma_bodies: NodeKinds(&["enum_variant_list", "field_declaration_list"]),
            strings: NodeKinds(&["string_literal", "raw_string_literal"]),
            last_parameters: &[NodeKinds(&["variadic_parameter"])],
            preamble: NodeKinds(&["inner_attribute_item", "shebang"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(|text| Mask::new(text).follow(&MASKS).finish()),
            refine: Some(name_impl),
            seal: Some(seal),
            ..Hooks::default()
        },
        ..Language::new("rust", tree_sitter_rust::LANGUAGE, include_str!("rust.scm"))
    }
}

/// A `const` body gives values, an `async` or `impl` one gives auto traits, and an `impl` inside counts everywhere.
fn seal(file: &Parsed, function: Node) -> Option<Seal> {
    let body = function.child_by_field_name("body").filter(|_| function.kind() == "function_item")?;
    let returns_impl = function.child_by_field_name("return_type").is_some_and(|it| file.text_of(it).contains("impl"));
    let name = function.child_by_field_name("name")?;
    let modifiers = &file.text()[function.start_byte()..name.start_byte()];
    let mut leaks = returns_impl || modifiers.contains("const") || modifiers.contains("async");
    walk(body, |inner| {
        leaks |= matches!(inner.kind(), "impl_item" | "macro_definition");
        !leaks
    });
    (!leaks).then_some(Seal::PLAIN)
}

/// An `impl` is named `impl Stack` or `impl Display for Stack`, so that `Stack` alone means the type.
fn name_impl<'t>(parsed: &Parsed, mut found: Found<'t>) -> Option<Found<'t>> {
    let plain = |node| {
        let written = parsed.text_of(node);
        let name = crate::syntax::extract::path_segments(written).pop();
        name.unwrap_or_else(|| written.split_whitespace().collect())
    };
    if let Some(scope) = found.scope {
        found.spelling = Some(match found.item.child_by_field_name("trait") {
            Some(implemented) => format!("impl {} for {}", plain(implemented), plain(scope)),
            None => format!("impl {}", plain(scope)),
        });
    }
    Some(found)
}
