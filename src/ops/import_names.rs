//! The names that one import lists.

use super::editor::{Editor, refuse, splice};
use super::layout::list;
use super::{OpError, Step, import_order, imports};
use crate::syntax::{Import, ImportKind, Parsed, same_code, tokens, unquoted};

const INSTEAD: &str = "use add_import or remove_import";

/// `import type from` names a default import.
fn is_of_types(file: &Parsed, import: &Import) -> bool {
    matches!(tokens(&file.text()[import.range.clone()]).take(3).collect::<Vec<_>>()[..], [_, "type", "{"])
}

/// A statement for one name, with the quotes and the semicolon of the file's others. None where they have another form.
fn statement(file: &Parsed, module: &str, name: &str) -> Option<String> {
    let mut form = file.language().conventions.named_import?.to_owned();
    let written = || file.imports().iter().map(|import| &file.text()[import.range.clone()]);
    let model = written().find(|old| tokens(old).next().is_some_and(|first| tokens(&form).any(|own| own == first)));
    match model {
        None if written().next().is_some() => return None,
        None => {}
        Some(model) => {
            form = if model.contains('\'') { form.replace('"', "'") } else { form };
            form.truncate(if model.ends_with(';') { form.len() } else { form.trim_end_matches(';').len() });
        }
    }
    Some(form.replace("{module}", module).replace("{name}", name))
}

pub fn add_import_name(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file_if(|language| language.named_import.is_some(), INSTEAD)?;
    let (module, name) = (unquoted(step.target().trim()), step.content().trim());
    let is_candidate = |import: &&Import| import.module == module && import.kind == ImportKind::Module;
    let mut candidates: Vec<&Import> = file.imports().iter().filter(is_candidate).collect();
    if candidates.iter().any(|import| import.is_top_level()) {
        candidates.retain(|import| import.is_top_level());
    }
    let bare = name.strip_prefix("type ").filter(|rest| !rest.starts_with("as "));
    // Where the statement says `type`, its names do not.
    let spelling = |import: &Import| if is_of_types(&file, import) { bare.unwrap_or(name) } else { name };
    let has_it =
        |import: &&&Import| import.name_ranges.iter().any(|own| same_code(&file.text()[own.clone()], spelling(import)));
    if let Some(import) = candidates.iter().find(has_it) {
        editor.note(match is_of_types(&file, import) && bare.is_none() {
            true => "already imported, as a type only; to import it as a value, send remove_import_name first",
            false => "already imported",
        });
        return Ok(());
    }
    let suits = |import: &&&Import| import.names != ["*"] && (bare.is_some() || !is_of_types(&file, import));
    let listing = candidates.iter().filter(suits).filter_map(|own| Some((*own, file.imported_names(own)?)));
    if let Some((import, names)) = listing.min_by_key(|(import, _)| !is_of_types(&file, import)) {
        let written: Vec<_> = names.items.iter().map(|item| &file.text()[item.clone()]).collect();
        let index = import_order::name_index(&written, spelling(import));
        return editor.apply(list::insert(&file, &names, index, spelling(import)));
    }
    let default_end = |import: &&Import| {
        let text = &file.text()[import.range.clone()];
        let [_, default, "from"] = tokens(text).take(3).collect::<Vec<_>>()[..] else { return None };
        text.find(&format!("{default} from")).map(|at| import.range.start + at + default.len())
    };
    match (candidates.iter().find_map(default_end), statement(&file, &module, name)) {
        (Some(end), _) => editor.apply([splice(end..end, format!(", {{ {name} }}"))]),
        (None, Some(statement)) => imports::add(editor, &statement),
        (None, None) => {
            refuse(format!("no import lists names from `{module}`; add the whole statement with add_import"))
        }
    }
}

pub fn remove_import_name(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    editor.file_if(|language| language.named_import.is_some(), INSTEAD)?;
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
