//! A Python file's imports, after it or their modules have moved.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::bindings::{self, alias};
use super::naming::{specifier, split_last};
use crate::ops::{Item, rearranged, statement_below};
use crate::syntax::{Import, Parsed, is_word};
use crate::text::Splice;
use crate::toolchains::moving::{Bound, Importer, Model, Moves, Taken};

pub fn follow(importer: &Importer<'_>, place: &Path, moves: &Moves<'_>) -> Vec<Splice> {
    let (file, all, mut splices) = (importer.file, bindings::of(importer), Vec::new());
    let module_of = |Bound { binding, .. }: &Bound<'_>| {
        let may_differ = |target: &&Path| {
            moves.place_of(target) != *target || binding.module.starts_with('.') && place != importer.path
        };
        let respelt = binding.target.as_deref().filter(may_differ).and_then(|target| {
            let model =
                Model { importer: importer.path.into(), written: binding.module.clone(), target: target.into() };
            specifier(place, moves.place_of(target), &[model], moves.after).ok()
        });
        respelt.unwrap_or_else(|| binding.module.clone())
    };
    for statement in all.chunk_by(|one, other| one.import.entry == other.import.entry) {
        let modules = Vec::from_iter(statement.iter().map(module_of));
        if statement.iter().zip(&modules).all(|(bound, module)| bound.binding.module == *module) {
            continue;
        }
        match statement[0].import.names.is_empty() {
            true => plain_import(file, &statement[0], &modules[0], &mut splices),
            false => from_import(file, statement, &modules, &mut splices),
        }
    }
    splices.sort_by_key(|splice| (splice.range.start, std::cmp::Reverse(splice.range.end)));
    // `import a` and `import a.b` both have the `a` of `a.b.c` to mend.
    splices.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    splices
}

fn plain_import(file: &Parsed, bound: &Bound<'_>, module: &str, splices: &mut Vec<Splice>) {
    let (old, start) = (&bound.binding.module, bound.range.start);
    let text = match alias(file, &bound.range).is_some() || renames_uses(file, old, module, splices) {
        false if !old.contains('.') => format!("{module} as {old}"),
        _ => module.to_owned(),
    };
    splices.push(Splice { range: start..start + old.len(), text });
}

/// A name whose module now lies in another package gets a statement of its own.
fn from_import(file: &Parsed, statement: &[Bound<'_>], modules: &[String], splices: &mut Vec<Splice>) {
    let (import, mut by_package) = (statement[0].import, BTreeMap::<Option<&str>, Vec<Item>>::new());
    for (index, (bound, module)) in statement.iter().zip(modules).enumerate() {
        let (package, text) = match (&bound.binding.taken, split_last(module)) {
            (Taken::Module, parts) => {
                (parts.map(|it| it.0), module_item(file, bound, parts.map_or(module, |it| it.1), splices))
            }
            _ => (Some(module.as_str()), file.text()[bound.range.clone()].to_owned()),
        };
        by_package.entry(package).or_default().push(Item { origin: Some(index), text });
    }
    let stays = Some(Some(import.module.as_str())).filter(|own| by_package.contains_key(own));
    let kept = stays.or_else(|| by_package.keys().find(|package| package.is_some()).copied());
    let kept = kept.and_then(|package| Some((package?, by_package.remove(&package)?, file.imported_names(import)?)));
    let mut lines = by_package.iter().map(|(package, items)| {
        let names = Vec::from_iter(items.iter().map(|item| item.text.as_str())).join(", ");
        package.map_or(format!("import {names}"), |package| format!("from {package} import {names}"))
    });
    match kept {
        Some((package, items, names)) => {
            splices.extend(module_range(file, import).map(|range| Splice { range, text: package.to_owned() }));
            splices.push(rearranged(file, &names, &items));
        }
        None => splices.extend(lines.next().map(|text| Splice { range: import.range.clone(), text })),
    }
    splices.extend(lines.map(|line| statement_below(file, &import.range, &line)));
}

/// What `from package import` lists for a module that is now called `name`.
fn module_item(file: &Parsed, bound: &Bound<'_>, name: &str, splices: &mut Vec<Splice>) -> String {
    let local = &bound.binding.local;
    let keeps_name =
        alias(file, &bound.range).is_some() || (local != name && !renames_uses(file, local, name, splices));
    if keeps_name { format!("{name} as {local}") } else { name.to_owned() }
}

fn module_range(file: &Parsed, import: &Import) -> Option<Range<usize>> {
    let from = import.range.start + "from".len();
    let start = from + file.text()[from..import.range.end].find(&import.module)?;
    Some(start..start + import.module.len())
}

/// Gives a module's uses its new name, provided that both names can mean nothing else in the file.
fn renames_uses(file: &Parsed, old: &str, new: &str, splices: &mut Vec<Splice>) -> bool {
    let (text, head) = (file.text(), new.split('.').next().unwrap_or(new));
    let is_code = |at: usize| file.comment_at(at).is_none() && file.import_at(at).is_none();
    let places = |name: &str| {
        let found = text.match_indices(name).map(|(at, _)| at..at + name.len());
        let is_whole = |it: &Range<usize>| {
            !text[..it.start].ends_with(|it| is_word(it) || it == '.') && !text[it.end..].starts_with(is_word)
        };
        Vec::from_iter(found.filter(|it| is_whole(it) && is_code(it.start)))
    };
    let is_name = |range: &Range<usize>| file.identifier_at(range.start).is_some_and(|it| !file.is_member_name(&it));
    let is_qualifier = |range: &Range<usize>| text[range.end..].starts_with('.');
    let (uses, strings): (Vec<_>, Vec<_>) = places(old).into_iter().partition(is_name);
    let is_taken = !old.starts_with(&format!("{head}.")) && places(head).iter().any(is_name);
    let is_exported = strings.iter().any(|it| text[it.end..].starts_with(['"', '\'']) && text.contains("__all__"));
    let is_safe = old.contains('.')
        || !is_taken && !is_exported && uses.iter().all(is_qualifier) && !strings.iter().any(is_qualifier);
    splices.extend(uses.into_iter().filter(|_| is_safe).map(|range| Splice { range, text: new.to_owned() }));
    is_safe
}
