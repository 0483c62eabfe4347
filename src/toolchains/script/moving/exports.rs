//! What a script exports, as a module or by CommonJS.

use std::ops::Range;

use tree_sitter::Node;

use crate::ops::{File, OpError, item_insertion, item_removal, statement_removal};
use crate::syntax::{Parsed, named_parts, tokens};
use crate::text::Splice;
use crate::toolchains::script::imports::is_module;

pub fn is_common(file: &Parsed) -> bool {
    !is_module(file) && (file.text().contains("require(") || file.text().contains("exports"))
}

/// A semicolon, unless the file goes without.
pub fn terminator(style: &Parsed) -> &'static str {
    let statements = named_parts(style.tree().root_node()).map(|statement| style.text_of(statement));
    match statements.into_iter().find(|text| !text.ends_with('}')) {
        Some(text) if !text.ends_with(';') => "",
        _ => ";",
    }
}

fn uses<'f>(file: &'f Parsed, name: &'f str) -> impl Iterator<Item = Node<'f>> {
    let named = file.identifiers().filter(move |range| file.text()[range.clone()] == *name);
    named.filter_map(|range| file.tree().root_node().descendant_for_byte_range(range.start, range.end))
}

pub fn exported_as(file: &Parsed, name: &str) -> Option<String> {
    let symbols =
        file.outline().members(None).into_iter().filter(|symbol| symbol.name == name && symbol.owner.is_empty());
    let mut heads =
        symbols.map(|symbol| Vec::from_iter(tokens(&file.text()[symbol.range.start..symbol.name_range.start])));
    let marked = heads
        .find(|head| head.contains(&"export"))
        .map(|head| if head.contains(&"default") { "default" } else { name }.to_owned());
    marked.or_else(|| uses(file, name).find_map(|node| Some(listed_as(file, node)?.0)))
}

/// The name under which this use exports its value, with the item or the statement that does so.
fn listed_as<'f>(file: &'f Parsed, name: Node<'f>) -> Option<(String, Node<'f>)> {
    let parent = name.parent()?;
    let field = |node: Node, field| Some(file.text_of(node.child_by_field_name(field)?));
    let is_exported = |object: Node| object.parent().and_then(|it| field(it, "left")) == Some("module.exports");
    let (key, holder) = match parent.kind() {
        "export_specifier"
            if parent.child_by_field_name("name") == Some(name)
                && field(parent.parent()?.parent()?, "source").is_none() =>
        {
            (field(parent, "alias").unwrap_or(file.text_of(name)), parent)
        }
        "export_statement" if file.text_of(parent).starts_with("export default") => ("default", parent),
        "object" if is_exported(parent) => (file.text_of(name), name),
        "pair" if parent.child_by_field_name("value") == Some(name) && is_exported(parent.parent()?) => {
            (field(parent, "key")?, parent)
        }
        "assignment_expression" if parent.child_by_field_name("right") == Some(name) => {
            let statement = parent.parent().filter(|it| it.kind() == "expression_statement")?;
            (field(parent, "left")?.trim_start_matches("module.").strip_prefix("exports.")?, statement)
        }
        _ => return None,
    };
    Some((key.to_owned(), holder))
}

pub fn unexport(file: &Parsed, range: &Range<usize>) -> Option<Vec<Splice>> {
    let name = file.tree().root_node().descendant_for_byte_range(range.start, range.end)?;
    let (_, holder) = listed_as(file, name).filter(|(key, _)| key == file.text_of(name))?;
    let statement = || vec![statement_removal(file, file.top_level_statement(range.clone()))];
    Some(match file.list_holding(holder.byte_range()) {
        Some((list, index)) if list.items.len() > 1 => item_removal(file, &list, index),
        _ => statement(),
    })
}

pub fn export(file: &File, name: &str, style: &Parsed) -> Result<File, OpError> {
    let (parsed, end) = (file.tree()?, terminator(style));
    if is_common(style) && !is_module(parsed) {
        let last =
            parsed.outline().members(None).into_iter().rfind(|it| it.name == "exports" && it.owner == ["module"]);
        return match last.and_then(|symbol| parsed.collection(symbol)) {
            Some(object) => file.spliced(item_insertion(parsed, &object.list, name)),
            None if parsed.text().contains("module.exports") => {
                file.with_definition(None, &format!("module.exports.{name} = {name}{end}"))
            }
            None if parsed.text().contains("exports.") => {
                file.with_definition(None, &format!("exports.{name} = {name}{end}"))
            }
            None => file.with_definition(None, &format!("module.exports = {{ {name} }}{end}")),
        };
    }
    let symbols = parsed.outline().members(None).into_iter().filter(|it| it.name == name && it.owner.is_empty());
    let is_plain = |symbol: &&crate::syntax::Symbol| parsed.declared_with(symbol).is_empty();
    let starts = Vec::from_iter(
        symbols
            .filter(is_plain)
            .map(|symbol| parsed.signature(symbol).start)
            .map(|start| parsed.text()[..start].strip_suffix("declare ").map_or(start, str::len)),
    );
    match starts.is_empty() {
        true => file.with_definition(None, &format!("export {{ {name} }}{end}")),
        false => {
            file.spliced(starts.into_iter().map(|start| Splice { range: start..start, text: "export ".to_owned() }))
        }
    }
}
