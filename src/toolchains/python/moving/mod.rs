//! Moving Python's modules and their symbols.

mod bindings;
mod following;
mod naming;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tree_sitter::Node;

use crate::files::Texts;
use crate::ops::{File, OpError, item_insertion, item_removal, statement_below, statement_removal};
use crate::syntax::{Import, Language, Parsed, Symbol, named_parts, tokens};
use crate::text::Splice;
use crate::toolchains::moving::{Binding, Bound, Importer, Manner, Model, Mover, Moves, Scopes, Taken, removal};

const GUARD: &str = "TYPE_CHECKING";

pub struct Moving;

impl Mover for Moving {
    fn owns(&self, path: &Path) -> bool {
        Language::for_path(path).is_some_and(|language| language.family == "python")
    }

    fn follow(&self, importer: &Importer<'_>, place: &Path, moves: &Moves<'_>) -> Vec<Splice> {
        following::follow(importer, place, moves)
    }

    fn name_at_run_time(&self, path: &Path, texts: Texts<'_>) -> Option<String> {
        naming::specifier(path, path, &[], texts).ok()
    }

    fn scopes(&self) -> Option<&dyn Scopes> {
        Some(self)
    }
}

impl Scopes for Moving {
    fn packages_around(&self, module: &Path, texts: Texts<'_>) -> Vec<Arc<Path>> {
        let inits = module.ancestors().skip(1).map(|folder| folder.join("__init__.py"));
        inits.filter(|init| texts.has_file(init)).map(Arc::from).collect()
    }

    fn bindings<'a>(&self, importer: &Importer<'a>) -> Vec<Bound<'a>> {
        bindings::of(importer)
    }

    fn specifier(&self, place: &Path, module: &Path, models: &[Model], texts: Texts<'_>) -> Result<String, String> {
        naming::specifier(place, module, models, texts)
    }

    fn qualifier(&self, specifier: &str, _: &Path, _: Texts<'_>) -> String {
        naming::split_last(specifier).map_or(specifier, |(_, name)| name).to_owned()
    }

    fn statement(&self, binding: &Binding, _: &Parsed) -> String {
        match listing(binding) {
            Some((module, name)) => format!("from {module} import {name}"),
            None if binding.local == binding.module => format!("import {}", binding.module),
            None => format!("import {} as {}", binding.module, binding.local),
        }
    }

    fn bind(&self, file: &File, binding: &Binding, style: &Parsed) -> Result<File, OpError> {
        let (statement, parsed) = (self.statement(binding, style), file.tree()?);
        let has_leading = |module: &str| parsed.imports().iter().any(|it| it.module == module && it.is_top_level());
        match parsed.imports().iter().rfind(|import| bindings::guard_of(parsed, &import.range).is_some()) {
            Some(last) if binding.is_of_types => {
                let item = listing(binding).filter(|(module, _)| *module == last.module && !lists_singly(style));
                match item.zip(parsed.imported_names(last)) {
                    Some(((_, name), names)) => file.spliced(item_insertion(parsed, &names, &name)),
                    None => file.spliced([statement_below(parsed, &last.range, &statement)]),
                }
            }
            None if binding.is_of_types => with_guard(file, &statement, style),
            _ => match listing(binding)
                .filter(|(module, name)| name != "*" && has_leading(module) && !lists_singly(style))
            {
                Some((module, name)) => file.with_imported_name(module, &name),
                None => file.with_import(&statement),
            },
        }
    }

    fn tidied(&self, mut file: File) -> Result<File, OpError> {
        let parsed = file.tree()?.clone();
        let is_emptied = |it: &Range<usize>| {
            matches!(Vec::from_iter(tokens(&parsed.text()[it.clone()]).take(8))[..], ["if", .., GUARD, ":", "pass"])
        };
        let root = parsed.tree().root_node();
        let Some(guard) = named_parts(root).map(|it| it.byte_range()).find(is_emptied) else {
            return Ok(file);
        };
        file = file.spliced([statement_removal(&parsed, guard)])?;
        let parsed = file.tree()?.clone();
        let [only] = &Vec::from_iter(parsed.identifiers().filter(|it| parsed.text()[it.clone()] == *GUARD))[..] else {
            return Ok(file);
        };
        let Some(import) = parsed.imports().iter().find(|import| import.name_ranges.contains(only)) else {
            return Ok(file);
        };
        file.spliced(removal(&parsed, import, only))
    }

    fn exported_as(&self, _: &Parsed, name: &str) -> Option<String> {
        Some(name.to_owned())
    }

    fn is_only_for_types(&self, file: &Parsed, symbol: &Symbol) -> bool {
        bindings::guard_of(file, &symbol.range).is_some()
    }

    fn is_lazy_annotation(&self, file: &Parsed, range: &Range<usize>) -> bool {
        let name = file.tree().root_node().descendant_for_byte_range(range.start, range.end);
        let holder = std::iter::successors(name, Node::parent)
            .filter(|it| it.kind() == "type")
            .last()
            .and_then(|it| it.parent());
        let is_lazy =
            |import: &Import| import.module == "__future__" && import.names.iter().any(|it| it == "annotations");
        holder.is_some_and(|it| it.kind() == "function_definition" || it.kind().ends_with("parameter"))
            && (file.string_around(range.start).is_some() || file.imports().iter().any(is_lazy))
    }

    fn passes_all_on(&self, path: &Path) -> bool {
        path.file_stem().is_some_and(|stem| stem == "__init__")
    }

    fn opening(&self, _: &Importer<'_>, _: &Path) -> Result<String, String> {
        Ok(String::new())
    }

    fn is_needed_unnamed(&self, binding: &Binding, _: &str) -> bool {
        binding.module == "__future__" || binding.taken == Taken::Everything && binding.manner == Manner::Plain
    }

    fn is_rebound(&self, file: &Parsed, range: &Range<usize>) -> bool {
        let name = file.tree().root_node().descendant_for_byte_range(range.start, range.end);
        name.and_then(|name| name.parent()).is_some_and(|parent| match parent.kind() {
            "global_statement" | "delete_statement" => true,
            "augmented_assignment" => parent.child_by_field_name("left") == name,
            _ => false,
        })
    }

    /// An annotation in quotes, or an item of `__all__`.
    fn may_name_in_text(&self, file: &Parsed, offset: usize) -> bool {
        file.string_around(offset).is_some_and(|string| !file.text()[string].contains('\n'))
    }

    fn is_in_export_list(&self, file: &Parsed, offset: usize) -> bool {
        file.text()[file.top_level_statement(offset..offset)].starts_with("__all__")
    }

    fn unexport(&self, file: &Parsed, range: &Range<usize>) -> Option<Vec<Splice>> {
        let string = file.string_around(range.start).filter(|_| self.is_in_export_list(file, range.start))?;
        file.list_holding(string).map(|(list, index)| item_removal(file, &list, index))
    }

    fn lookup_of_names(&self) -> Option<&'static str> {
        Some("globals()")
    }

    fn words_of_place(&self) -> &'static [&'static str] {
        &["__file__", "__name__", "__package__", "globals()"]
    }
}

/// The guard is spelt as `style` spells its own.
fn with_guard(file: &File, statement: &str, style: &Parsed) -> Result<File, OpError> {
    let typing = style.imports().iter().find(|it| it.module == "typing" && it.names.is_empty() && it.is_top_level());
    let Some(typing) = typing else {
        let has_typing = file.tree()?.imports().iter().any(|it| it.module == "typing" && !it.names.is_empty());
        let imported = match has_typing {
            true => file.with_imported_name("typing", GUARD),
            false => file.with_import(&format!("from typing import {GUARD}")),
        };
        return imported?.with_first_statement(&format!("if {GUARD}:\n    {statement}"));
    };
    let module = bindings::alias(style, &typing.entry).unwrap_or("typing");
    let imported =
        file.with_import(&format!("import {}", style.text()[typing.entry.clone()].trim_start_matches("import ")))?;
    imported.with_first_statement(&format!("if {module}.{GUARD}:\n    {statement}"))
}

/// Whether the file gives each name a statement of its own.
fn lists_singly(file: &Parsed) -> bool {
    let repeats = |pair: &[Import]| pair[0].module == pair[1].module && !pair[0].names.is_empty();
    file.imports().iter().all(|it| it.names.len() < 2) && file.imports().windows(2).any(repeats)
}

/// The module and the item of the `from` statement that gives the binding. `None` where a plain `import` does.
fn listing(Binding { local, taken, module, manner, .. }: &Binding) -> Option<(&str, String)> {
    let (module, name) = match taken {
        Taken::Name(name) => (module.as_str(), name.as_str()),
        Taken::Module if local != module => {
            naming::split_last(module).filter(|(_, name)| name == local || module.starts_with('.'))?
        }
        Taken::Module | Taken::Nothing => return None,
        Taken::Everything => return Some((module, "*".to_owned())),
    };
    Some((
        module,
        if name == local && *manner != Manner::Reexport { name.to_owned() } else { format!("{name} as {local}") },
    ))
}
