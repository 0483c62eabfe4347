//! A Go file's top-level declarations.

use tree_sitter::Node;

use crate::check::{Declaration, Exposure, Form, Takes};
use crate::syntax::{Parsed, is_comment, unquoted, walk};
use crate::text::words_in;

pub fn of(file: &Parsed) -> Vec<Declaration> {
    // The comment above `import "C"` is C code.
    let uses_c = file.imports().iter().any(|import| import.module == "C");
    let is_read = |comment: &str| {
        uses_c || ["//go:", "// +build", "//line ", "//export "].iter().any(|it| comment.starts_with(it))
    };
    let root = file.tree().root_node();
    let mut declarations = Vec::new();
    for node in root.named_children(&mut root.walk()) {
        let whole = |node| Declaration::of(file, node, is_read);
        let field = |node: Node, name| node.child_by_field_name(name).map(|it| file.text_of(it));
        match node.kind() {
            _ if is_comment(node) && !is_read(file.text_of(node)) => {}
            // A package's name is no name in it.
            "package_clause" => declarations.push(Declaration::opaque(whole(node).shape)),
            _ if is_comment(node) => declarations.push(Declaration::opaque(file.text_of(node))),
            "import_declaration" => {
                declarations.extend(below(node, &["import_spec"]).into_iter().map(|it| import(file, it)))
            }
            "function_declaration" => declarations.push(whole(node).declaring(Form::Value, field(node, "name"))),
            // A method is a part of its type: a change to it changes which interfaces that satisfies.
            "method_declaration" => {
                let receiver =
                    node.child_by_field_name("receiver").map(|it| below(it, &["type_identifier"])).unwrap_or_default();
                declarations.push(whole(node).declaring(Form::Type, receiver.first().map(|it| file.text_of(*it))));
            }
            "type_declaration" => {
                for spec in below(node, &["type_spec", "type_alias"]) {
                    // A method may be declared on an alias, and is then the aliased type's.
                    let aliased =
                        field(spec, "type").filter(|it| spec.kind() == "type_alias" && words_in(it).count() == 1);
                    declarations
                        .push(whole(spec).declaring(Form::Type, field(spec, "name").into_iter().chain(aliased)));
                }
            }
            "var_declaration" => {
                let specs = below(node, &["var_spec"]).into_iter();
                declarations.extend(specs.map(|spec| whole(spec).declaring(Form::Value, names(file, spec))));
            }
            // A constant may count by its position, or repeat the one before it. So a group changes as one.
            "const_declaration" => {
                let all = below(node, &["const_spec"]).into_iter().flat_map(|spec| names(file, spec));
                declarations.push(whole(node).declaring(Form::Value, all));
            }
            _ => declarations.push(whole(node)),
        }
    }
    declarations
}

fn below<'t>(top: Node<'t>, kinds: &[&str]) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    walk(top, |node| {
        found.extend(kinds.contains(&node.kind()).then_some(node));
        !kinds.contains(&node.kind())
    });
    found
}

fn names<'t>(file: &'t Parsed, spec: Node<'t>) -> Vec<&'t str> {
    let named = Vec::from_iter(spec.children_by_field_name("name", &mut spec.walk()).filter(Node::is_named));
    named.into_iter().map(|name| file.text_of(name)).filter(|name| *name != "_").collect()
}

fn import(file: &Parsed, spec: Node<'_>) -> Declaration {
    let field = |name| spec.child_by_field_name(name).map(|it| file.text_of(it));
    let (alias, path) = (field("name"), unquoted(field("path").unwrap_or_default()));
    let opaque = Declaration { exposure: Exposure::File, ..Declaration::opaque((alias, &path)) };
    let is_used = |name: &&str| file.text().match_indices(&format!("{name}.")).any(|(at, _)| file.is_code_at(at));
    match alias {
        Some(".") => {
            Declaration { modules: vec![(path.to_string(), Takes::Whole)], ..opaque.declaring(Form::Roster, []) }
        }
        Some(alias) => opaque.declaring(Form::Value, [alias].into_iter().filter(|alias| *alias != "_")),
        // A package need not be named like any part of its path.
        None if !words_in(&path).any(|word| is_used(&word)) => opaque,
        None => opaque.declaring(Form::Value, words_in(&path)),
    }
}
