//! The names that one import lists.

use std::ops::Range;

use super::editor::{Editor, refuse, splice};
use super::layout::list;
use super::{OpError, Step, imports};
use crate::syntax::{Import, ImportKind, Parsed, same_code, tokens, unquoted};

const INSTEAD: &str = "use add_import or remove_import";

/// The words between the keyword and the list: a default import, or `type`.
fn head<'f>(file: &'f Parsed, import: &Import, list: &Range<usize>) -> Vec<&'f str> {
    tokens(&file.text()[import.range.start..list.start]).skip(1).filter(|token| *token != "{").collect()
}

pub fn add_import_name(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file_if(|language| language.import_names, INSTEAD)?;
    let (module, name) = (unquoted(step.target().trim()), step.content().trim());
    let is_candidate = |import: &&Import| import.module == module && import.kind == ImportKind::Module;
    let mut candidates: Vec<&Import> = file.imports().iter().filter(is_candidate).collect();
    if candidates.iter().any(|import| import.is_top_level()) {
        candidates.retain(|import| import.is_top_level());
    }
    if candidates.iter().flat_map(|import| &import.name_ranges).any(|own| same_code(&file.text()[own.clone()], name)) {
        editor.note("already imported");
        return Ok(());
    }
    let listing = candidates
        .iter()
        .filter(|import| import.names != ["*"])
        .filter_map(|own| Some((*own, file.imported_names(own)?)));
    // A value cannot join an import of types only.
    if let Some((_, names)) = listing.min_by_key(|(import, names)| head(&file, import, &names.inside) == ["type"]) {
        return editor.apply(list::insert(&file, &names, names.items.len(), name));
    }
    let default_end = |import: &&Import| {
        let text = &file.text()[import.range.clone()];
        let [_, default, "from"] = tokens(text).take(3).collect::<Vec<_>>()[..] else { return None };
        text.find(&format!("{default} from")).map(|at| import.range.start + at + default.len())
    };
    match candidates.iter().find_map(default_end) {
        Some(end) => editor.apply([splice(end..end, format!(", {{ {name} }}"))]),
        None => refuse(format!("no import lists names from `{module}`; add the whole statement with add_import")),
    }
}

pub fn remove_import_name(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    editor.file_if(|language| language.import_names, INSTEAD)?;
    remove(editor, ImportKind::Module, &unquoted(step.target().trim()), step.snippet().trim())
}

/// `name` may be written as in the list, or be the name on either side of an `as`.
pub fn remove(editor: &mut Editor, kind: ImportKind, module: &str, name: &str) -> Result<(), OpError> {
    let file = editor.file()?;
    let position = |import: &Import| {
        let written = || import.name_ranges.iter().map(|range| &file.text()[range.clone()]);
        let exact = written().position(|own| same_code(own, name));
        let alias = || written().position(|own| tokens(own).last() == Some(name));
        exact.or_else(alias).or_else(|| import.names.iter().position(|own| own == name))
    };
    let is_from = |import: &Import| import.module == module && import.kind == kind;
    let from_module = || file.imports().iter().filter(|import| is_from(import));
    if file.imports().iter().any(|import| import.module == module)
        && from_module().all(|import| position(import).is_none())
    {
        let names: Vec<_> = from_module().flat_map(|import| &import.names).map(String::as_str).collect();
        return refuse(match names[..] {
            [] => format!("no import lists names from `{module}`; use remove_import"),
            _ => format!("`{name}` is not imported from `{module}`, only {}", names.join(", ")),
        });
    }
    let import = imports::the_one(&file, module, |import| is_from(import) && position(import).is_some())?;
    let (Some(index), Some(names)) = (position(import), file.imported_names(import)) else {
        return Err(OpError::InDoubt(module.to_owned()));
    };
    if names.items.len() > 1 {
        return editor.apply(list::remove(&file, &names, index, names.items[index].start));
    }
    match file.text()[..names.inside.start].strip_suffix('{').and_then(|before| before.trim_end().strip_suffix(',')) {
        Some(default) => editor.apply([splice(default.len()..names.inside.end + 1, "")]),
        None => editor.apply(imports::removal(&file, import)),
    }
}
