//! Moving Go's packages and their symbols.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::modules::{GO_MOD, Manifest};
use crate::files::Texts;
use crate::ops::{File, OpError, statement_removal};
use crate::syntax::{Import, Parsed, Symbol, is_word, named_parts, tokens};
use crate::text::Splice;
use crate::toolchains::moving::{
    Binding, Bound, Importer, Manner, Model, Mover, Moves, Scopes, Taken, names_below, respelling,
};

/// The systems and processors with which a file's name can end.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 \
    windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";

pub struct Moving;

impl Mover for Moving {
    fn owns(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "go")
    }

    fn follow(&self, importer: &Importer<'_>, place: &Path, moves: &Moves<'_>) -> Vec<Splice> {
        let follow = |bound: Bound<'_>| {
            let package = moves.paths.get(bound.binding.target.as_deref()?)?;
            let path = self.specifier(place, package, &[], moves.after).ok()?;
            respelling(importer.file, bound.range.start, &bound.binding.module, path)
        };
        self.bindings(importer).into_iter().filter_map(follow).collect()
    }

    fn scopes(&self) -> Option<&dyn Scopes> {
        Some(self)
    }
}

impl Scopes for Moving {
    fn module_of<'p>(&self, file: &'p Path) -> &'p Path {
        file.parent().unwrap_or(file)
    }

    /// Tests may be a package of their own in its folder.
    fn share_scope(&self, one: &Parsed, other: &Parsed) -> bool {
        clause(one) == clause(other)
    }

    fn condition_of(&self, path: &Path, file: &Parsed) -> String {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let parts = Vec::from_iter(stem.trim_end_matches("_test").split('_').skip(1));
        let platforms = parts.into_iter().rev().take(2).take_while(|part| PLATFORMS.split(' ').any(|it| it == *part));
        Vec::from_iter(constraint(file).into_iter().chain(platforms)).join(", ")
    }

    fn takes_names(&self) -> bool {
        false
    }

    fn bindings<'a>(&self, importer: &Importer<'a>) -> Vec<Bound<'a>> {
        let bound = |import: &'a Import| {
            let target = importer.target_of(&import.module).or_else(|| in_own_module(importer, &import.module));
            let (local, taken) = match tokens(&importer.file.text()[import.entry.clone()]).next().unwrap_or_default() {
                "." => (String::new(), Taken::Everything),
                "_" => (String::new(), Taken::Nothing),
                alias if alias.starts_with(is_word) => (alias.to_owned(), Taken::Module),
                _ => (
                    target
                        .as_ref()
                        .and_then(|it| package_in(it, importer.texts))
                        .unwrap_or_else(|| usual_name(&import.module)),
                    Taken::Module,
                ),
            };
            let binding = Binding {
                local,
                taken,
                module: import.module.clone(),
                target,
                manner: Manner::Plain,
                is_of_types: false,
            };
            Bound { binding, import, range: import.entry.clone() }
        };
        importer.file.imports().iter().map(bound).collect()
    }

    fn specifier(&self, _: &Path, package: &Path, _: &[Model], texts: Texts<'_>) -> Result<String, String> {
        let in_module = |root: &Path| {
            Some(Vec::from_iter([module_at(root, texts)?].into_iter().chain(names_below(package, root))).join("/"))
        };
        match package_in(package, texts).as_deref() {
            Some("main") => {
                Err(format!("{} is a program, which no package can import", texts.snapshot.boundary().show(package)))
            }
            _ => package
                .ancestors()
                .find_map(in_module)
                .ok_or_else(|| "no go.mod gives its package an import path".to_owned()),
        }
    }

    fn qualifier(&self, specifier: &str, package: &Path, texts: Texts<'_>) -> String {
        package_in(package, texts).unwrap_or_else(|| usual_name(specifier))
    }

    fn statement(&self, Binding { local, taken, module, .. }: &Binding, _: &Parsed) -> String {
        let alias = match taken {
            Taken::Everything => ". ".to_owned(),
            Taken::Nothing => "_ ".to_owned(),
            _ if *local == usual_name(module) => String::new(),
            _ => format!("{local} "),
        };
        format!("import {alias}\"{module}\"")
    }

    /// A second import makes a group of the first.
    fn bind(&self, file: &File, binding: &Binding, style: &Parsed) -> Result<File, OpError> {
        let (parsed, statement) = (file.tree()?, self.statement(binding, style));
        let lone = Some(parsed.imports())
            .filter(|all| all.len() == 1 && all[0].range.end == all[0].entry.end && all[0].module != "C");
        let grouped = lone.map(|all| Splice {
            range: all[0].entry.clone(),
            text: format!("(\n\t{}\n)", &parsed.text()[all[0].entry.clone()]),
        });
        file.spliced(grouped)?.with_import(&statement)
    }

    fn tidied(&self, file: File) -> Result<File, OpError> {
        let parsed = file.tree()?;
        let is_empty =
            |it: &Range<usize>| matches!(Vec::from_iter(tokens(&parsed.text()[it.clone()]).take(4))[..], [_, "(", ")"]);
        let emptied = named_parts(parsed.tree().root_node()).map(|it| it.byte_range()).filter(is_empty);
        file.spliced(emptied.map(|group| statement_removal(parsed, group)))
    }

    fn exported_as(&self, _: &Parsed, name: &str) -> Option<String> {
        name.starts_with(char::is_uppercase).then(|| name.to_owned())
    }

    fn exports_by_spelling(&self) -> bool {
        true
    }

    /// With the source's build constraint.
    fn opening(&self, source: &Importer<'_>, place: &Path) -> Result<String, String> {
        let (folder, own) = (self.module_of(place), self.module_of(source.path));
        let named = || Some(usual_name(&folder.file_name()?.to_string_lossy()));
        let name = if folder == own {
            clause(source.file).map(str::to_owned)
        } else {
            package_in(folder, source.texts).or_else(named)
        };
        let name = name.ok_or("the file has no package clause")?;
        Ok(format!("{}package {name}\n", constraint(source.file).map(|line| format!("{line}\n\n")).unwrap_or_default()))
    }

    fn is_needed_unnamed(&self, binding: &Binding, code: &str) -> bool {
        let directive =
            [("embed", "//go:embed"), ("unsafe", "//go:linkname")].into_iter().find(|it| it.0 == binding.module);
        binding.taken == Taken::Everything
            || binding.taken == Taken::Nothing && directive.is_some_and(|it| code.contains(it.1))
    }

    fn words_of_place(&self) -> &'static [&'static str] {
        &["//go:embed"]
    }

    fn keyword(&self, file: &Parsed, symbol: &Symbol) -> Result<String, String> {
        let Some(keyword) = file.group_keyword(symbol) else { return Ok(String::new()) };
        let group = file.top_level_statement(symbol.range.clone());
        let is_implied =
            |other: &&Symbol| group.contains(&other.range.start) && !file.text()[other.range.clone()].contains('=');
        if keyword == "const"
            && (tokens(&file.text()[group.clone()]).any(|it| it == "iota")
                || file.outline().members(None).iter().any(is_implied))
        {
            return Err(format!(
                "the values in the group of `{}` depend on their places in it; move the whole group with replace_text and add_top_level",
                symbol.name
            ));
        }
        Ok(format!("{keyword} "))
    }
}

/// For a file that the graph leaves out, as it does those below `_examples`.
fn in_own_module(importer: &Importer<'_>, written: &str) -> Option<Arc<Path>> {
    let (root, module) = importer.path.ancestors().find_map(|root| Some((root, module_at(root, importer.texts)?)))?;
    let below = written.strip_prefix(&module).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    Some(below.split('/').skip(1).fold(root.to_owned(), |path, name| path.join(name)).into())
}

fn module_at(root: &Path, texts: Texts<'_>) -> Option<String> {
    Manifest::parse(texts.source(&root.join(GO_MOD)).ok()?.text(), root, texts.snapshot.boundary()).module
}

fn constraint(file: &Parsed) -> Option<&str> {
    file.text().lines().take_while(|it| !it.starts_with("package ")).find(|it| it.starts_with("//go:build"))
}

fn clause(file: &Parsed) -> Option<&str> {
    let clause = named_parts(file.tree().root_node()).find(|part| part.kind() == "package_clause")?;
    Some(file.text_of(named_parts(clause).next()?))
}

/// The name of the package that a folder holds. A generator beside it, which no build takes, is `main`.
fn package_in(folder: &Path, texts: Texts<'_>) -> Option<String> {
    let files = texts.files(|file| file.parent() == Some(folder) && Moving.owns(file));
    let name = |file: &Arc<Path>| {
        let source = texts.source(file).ok().filter(|source| !source.text().contains("//go:build ignore"))?;
        let line = source.text().lines().find_map(|line| line.strip_prefix("package "))?;
        tokens(line).next().filter(|name| !name.ends_with("_test")).map(str::to_owned)
    };
    files.iter().find_map(name)
}

/// By the custom that `go-yaml`, `yaml.v3` and `yaml/v3` all hold the package `yaml`.
fn usual_name(path: &str) -> String {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split('.').next().unwrap_or(last).replace(|mark| !is_word(mark), "")
}
