use tree_sitter::Node;

use super::javascript_mask;
use crate::syntax::extract::keep_fields;
use crate::syntax::language::{Hooks, NodeKinds, Nodes};
use crate::syntax::nodes::named_parts;
use crate::syntax::visible::Seal;
use crate::syntax::{Conventions, Keys, Kind, Language, LeadingStrings, Parsed, Symbol, is_word, tokens};

const JAVASCRIPT: &str = concat!(include_str!("javascript.scm"), "(field_definition property: (_) @name) @field");
const TYPESCRIPT: &str = concat!(include_str!("javascript.scm"), include_str!("typescript.scm"));

pub fn javascript() -> Language {
    let base = Language::new("javascript", tree_sitter_javascript::LANGUAGE, JAVASCRIPT);
    dialect(&["js", "jsx", "mjs", "cjs"], base)
}

pub fn typescript() -> Language {
    typed(&["ts", "mts", "cts"], Language::new("typescript", tree_sitter_typescript::LANGUAGE_TYPESCRIPT, TYPESCRIPT))
}

pub fn tsx() -> Language {
    typed(&["tsx"], Language::new("tsx", tree_sitter_typescript::LANGUAGE_TSX, TYPESCRIPT))
}

fn typed(extensions: &'static [&'static str], base: Language) -> Language {
    let mut language = dialect(extensions, base);
    language.hooks.mask = Some(javascript_mask::typescript);
    language
}

fn dialect(extensions: &'static [&'static str], base: Language) -> Language {
    Language {
        family: "javascript",
        extensions,
        conventions: Conventions {
            import_rank: super::import_ranks::javascript,
            file_comments: &["#!", "/// <reference", "// @ts-check", "// @ts-nocheck", "// @flow"],
            indent: "  ",
            semicolons: true,
            leading_strings: LeadingStrings::Directives,
            returns: Some("return {};"),
            prefixes: &["export", "default", "declare"],
            parameter_context: "function f({}) {}",
            receivers: &["this"],
            has_types: base.name != "javascript",
            optional_mark: Some("?"),
            reflection: &["this["],
            all_arguments: Some("arguments"),
            overrides_vary: true,
            joins_lines: true,
            absent_argument: Some("undefined"),
            call_with_receiver: Some(".call("),
            own_class: &["new this", "new this.constructor"],
            named_import: Some("import { {name} } from \"{module}\";"),
            keys: Some(Keys { separator: ": ", is_bare: is_property_name, evaluated: false }),
            padded_braces: true,
            member_contexts: &["class C {\n{}\n}", "interface C {\n{}\n}", "c = {\n{}\n}"],
            pattern_contexts: &["{}", "c = {}"],
            ..Conventions::DEFAULT
        },
        nodes: Nodes {
            wrappers: NodeKinds(&[
                "export_statement",
                "ambient_declaration",
                "lexical_declaration",
                "variable_declaration",
                "expression_statement",
            ]),
            decorators: NodeKinds(&["decorator"]),
            closures: NodeKinds(&["arrow_function", "function_expression", "generator_function"]),
            blocks: NodeKinds(&["statement_block"]),
            comma_bodies: NodeKinds(&["enum_body"]),
            strings: NodeKinds(&["string", "template_string", "template_literal_type"]),
            transparent: NodeKinds(&[
                "parenthesized_expression",
                "as_expression",
                "satisfies_expression",
                "type_assertion",
            ]),
            calls: NodeKinds(&["call_expression", "new_expression", "arguments"]),
            mappings: NodeKinds(&["object"]),
            sequences: NodeKinds(&["array"]),
            last_parameters: &[NodeKinds(&["rest_pattern"])],
            imported: NodeKinds(&[
                "import_specifier",
                "export_specifier",
                "shorthand_property_identifier_pattern",
                "pair_pattern",
            ]),
            reexports: NodeKinds(&["export_statement"]),
            preamble: NodeKinds(&["hash_bang_line"]),
            ..Nodes::DEFAULT
        },
        hooks: Hooks {
            mask: Some(javascript_mask::javascript),
            refine: Some(keep_fields),
            seal: Some(seal),
            passes_on: Some(passes_on),
            is_called_unnamed: Some(is_called_unnamed),
            ..Hooks::default()
        },
        ..base
    }
}

/// TypeScript infers nothing from a body under a declared return type, nor from a constructor whose fields have types.
fn seal(file: &Parsed, function: Node) -> Option<Seal> {
    let has = |node: Node, field| node.child_by_field_name(field).is_some();
    let is_typed =
        |member: Node| member.kind() != "public_field_definition" || has(member, "type") || has(member, "value");
    let is_plain_constructor = || {
        file.language().name != "javascript"
            && function.child_by_field_name("name").is_some_and(|name| file.text_of(name) == "constructor")
            && function.parent().is_some_and(|class| class.kind() == "class_body" && named_parts(class).all(is_typed))
    };
    (has(function, "return_type") || is_plain_constructor()).then_some(Seal::PLAIN)
}

/// An accessor, or a method by which a value is converted.
fn is_called_unnamed(file: &Parsed, method: &Symbol) -> bool {
    let is_accessor =
        tokens(&file.text()[method.range.start..method.name_range.start]).any(|it| it == "get" || it == "set");
    method.kind == Kind::Method && (is_accessor || ["toJSON", "toString", "valueOf"].contains(&&*method.name))
}

/// An export, a `require`, or the binding of a method, under which the name stays the same.
fn passes_on(file: &Parsed, name: Node) -> bool {
    let spelling = file.text_of(name);
    let field = |node: Node, field| node.child_by_field_name(field).map_or("", |part| file.text_of(part));
    let is_transparent = |node: &Node| match node.kind() {
        "pair" => field(*node, "value").rsplit('.').next() == Some(field(*node, "key")),
        kind => ["member_expression", "object", "object_pattern", "pair_pattern"].contains(&kind),
    };
    let line = file.source().line_at(name.start_byte()).trim().trim_end_matches(';');
    line == format!("this.{spelling} = this.{spelling}.bind(this)")
        || std::iter::successors(name.parent(), Node::parent).find(|node| !is_transparent(node)).is_some_and(|holder| {
            let exported = field(holder, "left").trim_start_matches("module.").strip_prefix("exports");
            match holder.kind() {
                "export_specifier" => true,
                "export_statement" => name.parent() == Some(holder),
                "assignment_expression" => {
                    exported.is_some_and(|key| key.is_empty() || key.strip_prefix('.') == Some(spelling))
                }
                "variable_declarator" => {
                    let local = field(holder, "name");
                    field(holder, "value").starts_with("require(") && (local == spelling || local.starts_with('{'))
                }
                _ => false,
            }
        })
}

fn is_property_name(key: &str) -> bool {
    let is_computed = key.starts_with('[') && key.ends_with(']');
    let is_identifier = key.starts_with(|first: char| !first.is_ascii_digit()) && key.chars().all(is_word);
    is_computed || is_identifier || key.parse::<u64>().is_ok()
}
