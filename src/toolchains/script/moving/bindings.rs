//! The names that a script's imports, re-exports and `require`s give it or pass on.

use tree_sitter::Node;

use super::naming::beside;
use crate::syntax::{Import, ImportKind, Parsed, parts, tokens, walk};
use crate::toolchains::moving::{Binding, Bound, Importer, Manner, Taken};

pub fn of<'a>(importer: &Importer<'a>) -> Vec<Bound<'a>> {
    importer.file.imports().iter().flat_map(|import| of_statement(importer, import)).collect()
}

fn of_statement<'a>(importer: &Importer<'a>, import: &'a Import) -> Vec<Bound<'a>> {
    let (file, mut all) = (importer.file, Vec::new());
    let Some(statement) = file.tree().root_node().descendant_for_byte_range(import.range.start, import.range.end)
    else {
        return all;
    };
    let is_odd = |part: Node| ["import_attribute", "import_require_clause", ","].contains(&part.kind());
    let manner = match import.kind {
        _ if import.conditional || parts(statement).any(is_odd) => Manner::Fixed,
        ImportKind::Reexport => Manner::Reexport,
        _ => Manner::Plain,
    };
    let target = importer
        .target_of(&import.module)
        .or_else(|| Some(beside(importer.path, &import.module, importer.texts)?.into()));
    let is_of_types = parts(statement).any(|part| part.kind() == "type");
    let whole = Binding {
        local: String::new(),
        taken: Taken::Nothing,
        module: import.module.clone(),
        target,
        manner,
        is_of_types,
    };
    walk(statement, |node| {
        let found = named_by(file, node);
        let is_of_types = is_of_types || parts(node).any(|part| part.kind() == "type");
        let bound = |(local, taken)| Bound {
            binding: Binding { local, taken, is_of_types, ..whole.clone() },
            import,
            range: node.byte_range(),
        };
        all.extend(found.clone().map(bound));
        found.is_none() && node.kind() != "call_expression"
    });
    if all.is_empty() {
        all.push(Bound { binding: whole, import, range: import.range.clone() });
    }
    all
}

fn named_by(file: &Parsed, node: Node) -> Option<(String, Taken)> {
    let last = || tokens(file.text_of(node)).last().unwrap_or_default().to_owned();
    let field = |name| Some(Taken::Name(file.text_of(node.child_by_field_name(name)?).to_owned()));
    Some(match (node.kind(), node.parent()?.kind()) {
        ("import_specifier" | "export_specifier", _) => (last(), field("name")?),
        ("pair_pattern", _) => (last(), field("key")?),
        ("shorthand_property_identifier_pattern", _) => (last(), Taken::Name(last())),
        ("identifier", "import_clause") => (last(), Taken::Name("default".to_owned())),
        ("namespace_import" | "namespace_export", _)
        | ("identifier", "variable_declarator" | "import_require_clause") => (last(), Taken::Module),
        ("*", "export_statement") => (String::new(), Taken::Everything),
        _ => return None,
    })
}
