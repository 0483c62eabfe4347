//! A Python module's top-level statements as declarations.

use std::path::Path;

use tree_sitter::Node;

use crate::check::{Declaration, Exposure, Form, Takes};
use crate::syntax::{Parsed, is_comment, named_parts, parts, walk};
use crate::text::{Word, words_in};

const IMPORTS: [&str; 2] = ["import_statement", "import_from_statement"];
const CONDITIONS: [&str; 6] =
    ["if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause"];

struct Module<'a> {
    file: &'a Parsed,
    /// Its imports are meant for others.
    is_facade: bool,
    declarations: Vec<Declaration>,
}

pub fn of(path: &Path, file: &Parsed) -> Vec<Declaration> {
    let is_facade =
        path.file_stem().is_some_and(|stem| stem == "__init__") || path.extension().is_some_and(|it| it == "pyi");
    let mut module = Module { file, is_facade, declarations: Vec::new() };
    // Each statement with a hash of the conditions around it.
    let mut pending = vec![(file.tree().root_node(), 0)];
    while let Some((node, context)) = pending.pop() {
        let inner = module.take(node, context);
        pending.extend(inner.into_iter().rev());
    }
    let bare = Declaration::bare_names(file, |node| !IMPORTS.contains(&node.kind()));
    let nested = file.imports().iter().filter(|import| import.nested).map(|import| (&import.module, &import.names));
    let modules = nested.flat_map(|(module, names)| modules_named(module, names.iter().map(String::as_str)));
    module.declarations.push(Declaration::of_bodies(bare, modules.map(|module| (module, Takes::Whole)).collect()));
    module.declarations
}

fn is_read(comment: &str) -> bool {
    let words = comment.trim_start_matches('#').trim_start();
    words.starts_with("pyright:") || (words.starts_with("type:") && !words.contains("ignore"))
}

/// The modules that an import may bind to a name, as the graph writes them.
fn modules_named<'a>(module: &'a str, names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let separator = if module.ends_with('.') { "" } else { "." };
    let submodules: Vec<_> = names.map(|name| format!("{module}{separator}{name}")).collect();
    if !submodules.is_empty() {
        return submodules;
    }
    module.match_indices('.').map(|(at, _)| at).chain([module.len()]).map(|end| module[..end].to_owned()).collect()
}

impl<'a> Module<'a> {
    /// Gives the nodes inside that are still to be taken.
    fn take(&mut self, node: Node<'a>, context: u64) -> Vec<(Node<'a>, u64)> {
        let within = |declaration: Declaration| Declaration {
            shape: Declaration::opaque((declaration.shape, context)).shape,
            ..declaration
        };
        match node.kind() {
            "module" | "block" => {
                return node.named_children(&mut node.walk()).map(|it| (it, context)).collect();
            }
            _ if is_comment(node) && !is_read(self.file.text_of(node)) || self.file.is_docstring(node) => {}
            kind if CONDITIONS.contains(&kind) => {
                let (mut context, mut inner) = (context, Vec::new());
                for part in parts(node) {
                    if part.kind() == "block" || CONDITIONS.contains(&part.kind()) {
                        inner.push((part, context));
                    } else {
                        let header = Declaration::of(self.file, part, is_read);
                        context = Declaration::opaque((header.shape, context)).shape;
                        self.declarations.push(Declaration { shape: context, ..header });
                    }
                }
                return inner;
            }
            kind if IMPORTS.contains(&kind) => {
                let imported = self.imported(node);
                self.declarations.extend(imported.into_iter().map(within));
            }
            _ => self.declarations.push(within(self.statement(node))),
        }
        Vec::new()
    }

    fn statement(&self, node: Node<'a>) -> Declaration {
        let mut declaration = Declaration::of(self.file, node, is_read);
        let inner = node
            .child_by_field_name("definition")
            .or(named_parts(node).next().filter(|_| node.kind() == "expression_statement"));
        let inner = inner.unwrap_or(node);
        let (form, names) = match inner.kind() {
            "function_definition" => (Form::Value, self.identifiers(inner.child_by_field_name("name"))),
            "class_definition" => (Form::Type, self.identifiers(inner.child_by_field_name("name"))),
            "type_alias_statement" => (Form::Type, self.identifiers(inner.child_by_field_name("left"))),
            "assignment" | "augmented_assignment" => {
                let chain = std::iter::successors(Some(inner), |it| {
                    it.child_by_field_name("right").filter(|it| it.kind() == "assignment")
                });
                (
                    Form::Value,
                    chain.flat_map(|assignment| self.identifiers(assignment.child_by_field_name("left"))).collect(),
                )
            }
            _ => return declaration,
        };
        if names == ["__all__"] {
            return declaration.declaring(Form::Roster, []);
        }
        let mut binds_elsewhere = false;
        walk(node, |part| {
            binds_elsewhere |= part.kind() == "global_statement"
                || (part.kind() == "named_expression" && inner.kind().ends_with("assignment"));
            !binds_elsewhere
        });
        // After a call that never returns, the rest of the calling module is not declared.
        let never_returns = inner.kind() == "function_definition"
            && inner
                .child_by_field_name("return_type")
                .is_some_and(|it| words_in(self.file.text_of(it)).any(|it| it == "NoReturn" || it == "Never"));
        if binds_elsewhere || never_returns || names.iter().any(|name| name.starts_with("__") && name.ends_with("__")) {
            return declaration;
        }
        let nested = self.file.imports().iter().filter(|import| node.byte_range().contains(&import.range.start));
        let modules = nested.flat_map(|import| modules_named(&import.module, import.names.iter().map(String::as_str)));
        declaration.modules = modules.map(|module| (module, Takes::Whole)).collect();
        declaration.declaring(form, names)
    }

    fn identifiers(&self, top: Option<Node<'a>>) -> Vec<&'a str> {
        let mut names = Vec::new();
        top.into_iter().for_each(|top| {
            walk(top, |node| {
                names.extend((node.kind() == "identifier").then(|| self.file.text_of(node)));
                true
            });
        });
        names
    }

    /// One declaration for each name.
    fn imported(&self, statement: Node<'a>) -> Vec<Declaration> {
        let spelt = |node: Node| -> String {
            self.file.text_of(node).split(|it: char| it.is_whitespace() || it == '\\').collect()
        };
        let from = statement.child_by_field_name("module_name").map(spelt);
        let exposure = if self.is_facade { Exposure::Public } else { Exposure::Incidental };
        let mut declarations = Vec::new();
        for entry in statement.children_by_field_name("name", &mut statement.walk()) {
            let original = spelt(entry.child_by_field_name("name").unwrap_or(entry));
            let alias = entry.child_by_field_name("alias").map(spelt);
            let name = alias.as_deref().unwrap_or(original.split('.').next().unwrap_or_default());
            let module = from.as_deref().unwrap_or(&original);
            let modules = modules_named(module, from.iter().map(|_| original.as_str()));
            let mut declaration = Declaration::alias(name, &original, (&from, alias.is_some()));
            declaration.modules = modules.into_iter().map(|module| (module, Takes::AsName)).collect();
            // `import a.b` also gives `a` its `b`.
            let path = words_in(module).filter(|_| from.is_none());
            declarations.push(Declaration { exposure, brings: path.map(Word::of).collect(), ..declaration });
        }
        if let Some(module) = from {
            if named_parts(statement).any(|part| part.kind() == "wildcard_import") {
                let star = Declaration::opaque(&module).declaring(Form::Roster, []);
                declarations.push(Declaration { modules: vec![(module.clone(), Takes::Whole)], ..star });
            }
            // In a package, `from .sub import name` binds `sub` too.
            if self.is_facade {
                let submodule = Declaration::opaque(&module).declaring(Form::Value, words_in(&module));
                declarations.push(Declaration { modules: vec![(module, Takes::AsName)], ..submodule });
            }
        }
        declarations
    }
}
