//! A TypeScript module's top-level statements as declarations.

use std::path::Path;

use tree_sitter::Node;

use super::imports::{declares_globals, is_declaration_file, is_module, is_typescript};
use crate::check::{Declaration, Exposure, Form, Takes};
use crate::syntax::{Parsed, is_comment, named_parts, parts, unquoted, walk};

/// JSX, an import of a default and `await import()` use these without spelling them.
const UNSPELT: [&str; 10] =
    ["default", "then", "JSX", "jsx", "jsxs", "jsxDEV", "Fragment", "createElement", "h", "React"];

const TYPES: [&str; 7] = [
    "class_declaration",
    "abstract_class_declaration",
    "interface_declaration",
    "type_alias_declaration",
    "enum_declaration",
    "internal_module",
    "module",
];

/// `None` for JavaScript, whose declarations can be anywhere, for a script, whose declarations are global, and for
/// text that the grammar misreads.
pub fn of(path: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
    if !is_typescript(path) || !is_module(file) || file.has_error() {
        return None;
    }
    let root = file.tree().root_node();
    // A declaration file exports all that it declares.
    let unexported = if is_declaration_file(path) { Exposure::Public } else { Exposure::File };
    let mut declarations = Vec::new();
    for node in root.named_children(&mut root.walk()) {
        let has = |token| parts(node).any(|part| part.kind() == token);
        match node.kind() {
            _ if is_comment(node) && !is_read(file.text_of(node)) => {}
            _ if may_be_global(file, node) => {
                declarations.push(Declaration { form: Form::Global, ..whole(file, node) })
            }
            _ if has("default") => {
                let name = node.child_by_field_name("declaration").and_then(|inner| inner.child_by_field_name("name"));
                declarations.push(whole(file, node).declaring(Form::Opaque, name.map(|name| file.text_of(name))));
            }
            "import_statement" => declarations.extend(names_listed(file, node, Exposure::File)),
            "export_statement" => match node.child_by_field_name("declaration") {
                Some(inner) => declarations.push(declared(file, node, inner, Exposure::Public)),
                None => declarations.extend(names_listed(file, node, Exposure::Public)),
            },
            _ => declarations.push(declared(file, node, node, unexported)),
        }
    }
    let lists_names = |node: Node| node.kind() == "import_statement" || node.kind() == "export_clause";
    let bare = Declaration::bare_names(file, |node| !lists_names(node));
    declarations.push(Declaration::of_bodies(bare, modules_called(file, root)));
    Some(declarations)
}

fn is_read(comment: &str) -> bool {
    ["<reference", "@ts-nocheck", "@jsx", "@internal"].iter().any(|mark| comment.contains(mark))
}

fn may_be_global(file: &Parsed, node: Node<'_>) -> bool {
    let is_umd = node.kind() == "export_statement" && parts(node).any(|part| part.kind() == "namespace");
    let is_special = is_comment(node) || node.kind() == "ambient_declaration" || is_umd;
    is_special && declares_globals(file.text_of(node))
}

fn whole(file: &Parsed, node: Node<'_>) -> Declaration {
    Declaration { modules: modules_called(file, node), ..Declaration::of(file, node, is_read) }
}

/// Those of each `import()` and `require()`.
fn modules_called(file: &Parsed, top: Node<'_>) -> Vec<(String, Takes)> {
    let mut modules = Vec::new();
    walk(top, |node| {
        let is_import = |callee: Node| matches!(file.text_of(callee), "import" | "require");
        if node.kind() == "call_expression" && node.child_by_field_name("function").is_some_and(is_import) {
            let first = node.child_by_field_name("arguments").and_then(|arguments| named_parts(arguments).next());
            modules.extend(first.map(|first| (unquoted(file.text_of(first)).into_owned(), Takes::Whole)));
        }
        true
    });
    modules
}

fn declared(file: &Parsed, statement: Node<'_>, inner: Node<'_>, exposure: Exposure) -> Declaration {
    let is_wrapper = matches!(inner.kind(), "ambient_declaration" | "expression_statement");
    let inner = named_parts(inner).next().filter(|_| is_wrapper).unwrap_or(inner);
    let name = inner.child_by_field_name("name").filter(|name| name.kind() != "string");
    let (form, patterns) = match inner.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            (Form::Value, Vec::from_iter(name))
        }
        "lexical_declaration" | "variable_declaration" => {
            (Form::Value, named_parts(inner).filter_map(|it| it.child_by_field_name("name")).collect())
        }
        kind if TYPES.contains(&kind) => (Form::Type, Vec::from_iter(name)),
        _ => (Form::Opaque, Vec::new()),
    };
    let mut names = Vec::new();
    for pattern in patterns {
        walk(pattern, |node| {
            names.extend((node.child_count() == 0 && node.kind().contains("identifier")).then(|| file.text_of(node)));
            true
        });
    }
    ordinary(Declaration { exposure, ..whole(file, statement) }, form, &names)
}

fn ordinary(declaration: Declaration, form: Form, names: &[&str]) -> Declaration {
    let is_ordinary = !names.is_empty() && !names.iter().any(|name| UNSPELT.contains(name));
    declaration.declaring(if is_ordinary { form } else { Form::Opaque }, names.iter().copied())
}

/// One declaration for each name that an import, or an export with no declaration of its own, brings.
fn names_listed(file: &Parsed, statement: Node<'_>, exposure: Exposure) -> Vec<Declaration> {
    let text = |node: Node<'_>| unquoted(file.text_of(node));
    let mut source = None;
    let (mut entries, mut rest) =
        (Vec::new(), String::from_iter(file.masked_in(statement.byte_range()).map(char::from)));
    walk(statement, |node| {
        let is_default = node.kind() == "identifier" && node.parent().is_some_and(|it| it.kind() == "import_clause");
        let is_entry = is_default
            || ["_specifier", "namespace_import", "namespace_export", "require_clause"]
                .iter()
                .any(|it| node.kind().ends_with(it));
        source = source.take().or(node.child_by_field_name("source").map(|it| text(it).into_owned()));
        entries.extend(is_entry.then_some(node));
        // All else that bears on every entry, such as `type` and attributes.
        if !is_entry && node.child_count() == 0 && !is_comment(node) && !matches!(node.kind(), "," | ";") {
            rest += file.text_of(node);
        }
        !is_entry
    });
    let module = |takes| Vec::from_iter(source.clone().map(|source| (source, takes)));
    if entries.is_empty() {
        let is_star = parts(statement).any(|part| part.kind() == "*");
        let all = whole(file, statement);
        return vec![if is_star {
            Declaration { modules: module(Takes::Whole), ..all.declaring(Form::Roster, []) }
        } else {
            all
        }];
    }
    let declaration = |entry: Node<'_>| {
        let is_namespace = entry.kind().starts_with("namespace") || entry.kind().ends_with("clause");
        let original = entry.child_by_field_name("name").or(named_parts(entry).next()).unwrap_or(entry);
        let (original, name) = (text(original), text(entry.child_by_field_name("alias").unwrap_or(original)));
        let alias = Declaration::alias(&name, &original, (&rest, file.text_of(entry)));
        let modules = if is_namespace { module(Takes::AsName) } else { Vec::new() };
        ordinary(Declaration { exposure, modules, ..alias }, Form::Value, &[&name])
    };
    entries.into_iter().map(declaration).collect()
}
