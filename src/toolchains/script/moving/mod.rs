//! Moving scripts and their symbols.

mod bindings;
mod exports;
mod naming;

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::imports::{Imports, is_script, is_typescript};
use crate::files::Texts;
use crate::ops::{File, OpError, import_removal, item_insertion};
use crate::syntax::{Import, ImportKind, Kind, Parsed, Symbol, is_word, named_parts, tokens};
use crate::text::Splice;
use crate::toolchains::moving::{
    Binding, Bound, Importer, Manner, Model, Mover, Moves, Scopes, Taken, names_below, removal, respelling,
};

/// Paths that a test runner or a bundler resolves.
static OTHER_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let callee = r"(?:\.(?:mock|doMock|unmock|importActual|requireActual)|require\.resolve|new URL)(?:<[^>]*>)?";
    Regex::new(&format!(r#"{callee}\(\s*["']([^"'\n]+)["']"#)).expect("a valid pattern")
});

pub struct Moving;

impl Mover for Moving {
    fn owns(&self, path: &Path) -> bool {
        is_script(path)
    }

    /// A bundler imports styles, images and data.
    fn may_import(&self, _: &Path) -> bool {
        true
    }

    fn lists_files(&self, name: &str) -> bool {
        name == "package.json" || name.starts_with("tsconfig") && name.ends_with(".json")
    }

    fn products(&self, source: &Path, folder: &Path) -> Vec<String> {
        let names = names_below(&source.with_extension(""), folder);
        let below = names
            .get(1..)
            .filter(|below| !below.is_empty() && (names[0] == "src" || is_typescript(source)))
            .map(|below| below.join("/"));
        below.iter().flat_map(|below| ["js", "mjs", "cjs"].map(|ending| format!("/{below}.{ending}\""))).collect()
    }

    fn follow(&self, importer: &Importer<'_>, place: &Path, moves: &Moves<'_>) -> Vec<Splice> {
        let (file, text) = (importer.file, importer.file.text());
        let modules = Imports::of(importer.path, file.source()).modules.into_iter();
        let others = OTHER_PATH.captures_iter(text).map(|found| (found.get_match().start(), found[1].into()));
        let is_code = |(at, _): &(usize, Box<str>)| file.string_around(*at).is_none();
        let follow = |(at, written): (usize, Box<str>)| {
            let target =
                importer.target_of(&written).map(|it| it.to_path_buf()).filter(|it| !importer.graph.is_group(it));
            let target = target.or_else(|| naming::beside(importer.path, &written, importer.texts))?;
            let new = moves.place_of(&target);
            if new == target && (place == importer.path || !naming::is_relative(&written)) {
                return None;
            }
            let (path, query) = written.split_at(written.find('?').unwrap_or(written.len()));
            let model = Model { importer: importer.path.into(), written: path.to_owned(), target: target.clone() };
            let respelt = naming::specifier(place, new, &[model]).ok()? + query;
            // A reference's path need not start with a dot.
            let bare = written.strip_prefix("./").filter(|_| {
                text[at..].starts_with('<') && !text[at..].lines().next().is_some_and(|it| it.contains(&*written))
            });
            respelling(file, at, bare.unwrap_or(&written), respelt)
        };
        modules.map(|module| (module.at, module.specifier)).chain(others).filter(is_code).filter_map(follow).collect()
    }

    fn scopes(&self) -> Option<&dyn Scopes> {
        Some(self)
    }
}

impl Scopes for Moving {
    fn bindings<'a>(&self, importer: &Importer<'a>) -> Vec<Bound<'a>> {
        bindings::of(importer)
    }

    fn binds(&self, binding: &Binding) -> bool {
        binding.manner != Manner::Reexport
    }

    fn specifier(&self, place: &Path, module: &Path, models: &[Model], _: Texts<'_>) -> Result<String, String> {
        naming::specifier(place, module, models)
    }

    fn qualifier(&self, specifier: &str, _: &Path, _: Texts<'_>) -> String {
        let name = specifier.rsplit('/').next().and_then(|last| last.split('.').find(|part| !part.is_empty()));
        name.unwrap_or("moved").replace(|mark| !is_word(mark), "_")
    }

    fn statement(&self, binding: &Binding, style: &Parsed) -> String {
        let first = style.imports().first().map_or(style.text(), |import| &style.text()[import.range.clone()]);
        let quote = first.chars().find(|mark| matches!(mark, '"' | '\'')).unwrap_or('"');
        let (module, end, local) =
            (format!("{quote}{}{quote}", binding.module), exports::terminator(style), &binding.local);
        if exports::is_common(style) {
            return match item(binding, ":") {
                Some(item) => format!("const {{ {item} }} = require({module}){end}"),
                None if local.is_empty() => format!("require({module}){end}"),
                None => format!("const {local} = require({module}){end}"),
            };
        }
        let keyword = if binding.manner == Manner::Reexport { "export" } else { "import" };
        let taken = match (&binding.taken, item(binding, " as")) {
            (Taken::Name(name), _) if name == "default" && keyword == "import" => local.clone(),
            (_, Some(item)) => format!("{{ {item} }}"),
            (Taken::Module, _) => format!("* as {local}"),
            (Taken::Everything, _) => "*".to_owned(),
            _ => return format!("import {module}{end}"),
        };
        let is_of_types = binding.is_of_types && style.language().conventions.has_types;
        format!("{keyword}{} {taken} from {module}{end}", if is_of_types { " type" } else { "" })
    }

    /// A name joins a statement that lists others of its module in the same way.
    fn bind(&self, file: &File, binding: &Binding, style: &Parsed) -> Result<File, OpError> {
        let (parsed, statement) = (file.tree()?, self.statement(binding, style));
        let head = |text: &str| Vec::from_iter(tokens(text).take_while(|token| *token != "{").map(str::to_owned));
        let is_alike = |import: &&Import| {
            import.module == binding.module
                && import.is_top_level()
                && !import.names.is_empty()
                && head(&parsed.text()[import.range.clone()]) == head(&statement)
        };
        let alike = parsed.imports().iter().find(is_alike);
        match alike.zip(item(binding, if exports::is_common(style) { ":" } else { " as" })) {
            Some((import, item)) if import.kind == ImportKind::Module && !binding.is_of_types => {
                file.with_imported_name(&binding.module, &item)
            }
            Some((import, item)) => file
                .spliced(parsed.imported_names(import).iter().flat_map(|names| item_insertion(parsed, names, &item))),
            None => file.with_import(&statement),
        }
    }

    /// A default import and the names beside it go one without the other.
    fn unbind(&self, file: &Parsed, Bound { import, range, .. }: &Bound<'_>) -> Vec<Splice> {
        let is_listed = import.name_ranges.contains(range);
        let part = match file.imported_names(import).filter(|names| is_listed && names.items.len() == 1) {
            Some(names) => names.inside.start - 1..names.inside.end + 1,
            None if is_listed => return removal(file, import, range),
            None => range.clone(),
        };
        let (before, after) = (file.code_before(part.start), file.skip_trivia(part.end));
        let range = match (file.text()[..before].ends_with(','), file.text()[after..].starts_with(',')) {
            (true, _) => before - 1..part.end,
            (_, true) => part.start..file.source().text_after(after + 1),
            _ => return import_removal(file, import),
        };
        vec![Splice { range, text: String::new() }]
    }

    fn exported_as(&self, file: &Parsed, name: &str) -> Option<String> {
        exports::exported_as(file, name)
    }

    fn export(&self, file: &File, name: &str, style: &Parsed) -> Result<File, String> {
        exports::export(file, name, style).map_err(|error| error.to_string())
    }

    fn stands_in_for(&self, file: &Parsed, offset: usize) -> bool {
        file.text()[..offset].ends_with("module.exports = ")
    }

    fn is_only_for_types(&self, _: &Parsed, symbol: &Symbol) -> bool {
        matches!(symbol.kind, Kind::Interface | Kind::Type)
    }

    fn unexport(&self, file: &Parsed, range: &Range<usize>) -> Option<Vec<Splice>> {
        exports::unexport(file, range)
    }

    /// Directives such as `"use client"` and `// @ts-check` hold for the code wherever it stands.
    fn opening(&self, source: &Importer<'_>, _: &Path) -> Result<String, String> {
        let statements = named_parts(source.file.tree().root_node()).map(|statement| source.file.text_of(statement));
        let directives = statements.skip_while(|it| it.starts_with("#!")).take_while(|it| it.starts_with(['"', '\'']));
        let checked = source.file.text().contains("// @ts-check").then_some("// @ts-check");
        Ok(checked.into_iter().chain(directives).map(|line| format!("{line}\n")).collect())
    }

    fn is_needed_unnamed(&self, _: &Binding, _: &str) -> bool {
        false
    }

    fn is_rebound(&self, file: &Parsed, range: &Range<usize>) -> bool {
        let name = file.tree().root_node().descendant_for_byte_range(range.start, range.end);
        name.and_then(|name| name.parent()).is_some_and(|parent| match parent.kind() {
            "assignment_expression" | "augmented_assignment_expression" => parent.child_by_field_name("left") == name,
            kind => kind == "update_expression",
        })
    }

    /// JavaScript has its types in comments.
    fn may_name_in_text(&self, file: &Parsed, offset: usize) -> bool {
        !file.language().conventions.has_types
            && file.comment_at(offset).is_some()
            && !file.text()[..offset].ends_with("@link ")
    }

    fn words_of_place(&self) -> &'static [&'static str] {
        &["__dirname", "__filename", "import.meta.url", "import.meta.dirname", "import.meta.filename"]
    }
}

/// What stands between the braces for a name, with this sign before its alias.
fn item(binding: &Binding, sign: &str) -> Option<String> {
    let Taken::Name(name) = &binding.taken else { return None };
    Some(if *name == binding.local { name.clone() } else { format!("{name}{sign} {}", binding.local) })
}
