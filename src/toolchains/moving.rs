//! What a toolchain must tell of its imports, so that files and symbols can move.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check::Graph;
use crate::files::Texts;
use crate::ops::{File, OpError, import_removal, item_removal};
use crate::syntax::{Import, Parsed, Symbol};
use crate::text::Splice;

/// A file, with the graph and the texts in which its imports lead where they should.
#[derive(Clone, Copy)]
pub struct Importer<'a> {
    pub path: &'a Path,
    pub file: &'a Parsed,
    pub graph: &'a Graph,
    pub texts: Texts<'a>,
}

/// Files and whole folders, each with its new path.
pub struct Moves<'a> {
    pub paths: HashMap<PathBuf, PathBuf>,
    /// The files once they have moved.
    pub after: Texts<'a>,
}

/// An import that shows how the project spells them.
pub struct Model {
    pub importer: PathBuf,
    pub written: String,
    pub target: PathBuf,
}

/// One name that an import gives its file, or passes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// As the file's code spells it, with any dots. Empty where there is no name.
    pub local: String,
    pub taken: Taken,
    /// As written.
    pub module: String,
    /// `None` for a library.
    pub target: Option<Arc<Path>>,
    pub manner: Manner,
    /// It is only for a type checker, and loads nothing.
    pub is_of_types: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Taken {
    Name(String),
    Module,
    Everything,
    /// The module only runs.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Plain,
    /// It is there for other files.
    Reexport,
    /// It stands under a condition, or in a form that cannot be copied.
    Fixed,
}

/// A binding where it stands.
pub struct Bound<'a> {
    pub binding: Binding,
    pub import: &'a Import,
    /// Its own part of the statement.
    pub range: Range<usize>,
}

pub trait Mover: Send + Sync {
    fn owns(&self, path: &Path) -> bool;

    /// Whether its files can import this one.
    fn may_import(&self, path: &Path) -> bool {
        self.owns(path)
    }

    /// Whether a file of this name lists sources by their paths.
    fn lists_files(&self, _name: &str) -> bool {
        false
    }

    /// How such a file in `folder` spells what is built from a source, to publish that.
    fn products(&self, _source: &Path, _folder: &Path) -> Vec<String> {
        Vec::new()
    }

    /// What keeps the importer's imports leading to the same code, once it is at `place` and the files have moved.
    fn follow(&self, importer: &Importer<'_>, place: &Path, moves: &Moves<'_>) -> Vec<Splice>;

    /// The name by which a string can stand for the file when the program runs.
    fn name_at_run_time(&self, _path: &Path, _texts: Texts<'_>) -> Option<String> {
        None
    }

    /// The modules that are read before the file's own code.
    fn loads(&self, importer: &Importer<'_>) -> Vec<Arc<Path>> {
        let Some(scopes) = self.scopes() else { return Vec::new() };
        let bound = scopes.bindings(importer).into_iter().filter(|it| !it.import.nested && !it.binding.is_of_types);
        let modules = bound.filter_map(|it| it.binding.target);
        // Those that hold the importer have begun to run already.
        let is_foreign = |package: &Arc<Path>| package.parent().is_some_and(|it| !importer.path.starts_with(it));
        let packages = |module: &Path| scopes.packages_around(module, importer.texts).into_iter().filter(is_foreign);
        modules.flat_map(|module| packages(&module).chain([module])).collect()
    }

    /// `None` where imports bind no names.
    fn scopes(&self) -> Option<&dyn Scopes> {
        None
    }
}

/// For a language in which a file gets other modules' names by its imports. A fault is the reason for a refusal.
pub trait Scopes {
    /// The file or the folder whose top-level names the file shares.
    fn module_of<'p>(&self, file: &'p Path) -> &'p Path {
        file
    }

    /// The files of the packages that an import of this module runs first.
    fn packages_around(&self, _module: &Path, _texts: Texts<'_>) -> Vec<Arc<Path>> {
        Vec::new()
    }

    /// What decides whether a build takes the file. Empty where each does.
    fn condition_of(&self, _path: &Path, _file: &Parsed) -> String {
        String::new()
    }

    /// Whether two files of one module's place are in the module itself.
    fn share_scope(&self, _one: &Parsed, _other: &Parsed) -> bool {
        true
    }

    /// Whether an import can take a single name. If not, each use spells its module.
    fn takes_names(&self) -> bool {
        true
    }

    fn bindings<'a>(&self, importer: &Importer<'a>) -> Vec<Bound<'a>>;

    /// Whether the file's own code gets the name.
    fn binds(&self, _binding: &Binding) -> bool {
        true
    }

    /// How a file at `place` spells a module. The first of the `models` counts most.
    fn specifier(&self, place: &Path, module: &Path, models: &[Model], texts: Texts<'_>) -> Result<String, String>;

    /// What a file calls a module that it imports as a whole, and that it spells so.
    fn qualifier(&self, specifier: &str, module: &Path, texts: Texts<'_>) -> String;

    /// `style` is a file that shows how imports are written.
    fn statement(&self, binding: &Binding, style: &Parsed) -> String;

    fn bind(&self, file: &File, binding: &Binding, style: &Parsed) -> Result<File, OpError> {
        file.with_import(&self.statement(binding, style))
    }

    fn unbind(&self, file: &Parsed, bound: &Bound<'_>) -> Vec<Splice> {
        removal(file, bound.import, &bound.range)
    }

    /// The file without what its removed imports and definitions have left behind.
    fn tidied(&self, file: File) -> Result<File, OpError> {
        Ok(file)
    }

    /// The name by which other modules take a top-level name. `None` where they cannot.
    fn exported_as(&self, file: &Parsed, name: &str) -> Option<String>;

    /// Whether a name's spelling alone says so.
    fn exports_by_spelling(&self) -> bool {
        false
    }

    fn export(&self, file: &File, _name: &str, _style: &Parsed) -> Result<File, String> {
        Ok(file.clone())
    }

    /// What removes the use of a name at `range`, where that does nothing but export it.
    fn unexport(&self, _file: &Parsed, _range: &Range<usize>) -> Option<Vec<Splice>> {
        None
    }

    /// Whether the file exports, as its own, all of the module that it loads at this offset.
    fn stands_in_for(&self, _file: &Parsed, _offset: usize) -> bool {
        false
    }

    /// Whether a top-level definition exists only for a type checker.
    fn is_only_for_types(&self, _file: &Parsed, _symbol: &Symbol) -> bool {
        false
    }

    /// Whether the name at `range` stands in a function's annotation that is never worked out.
    fn is_lazy_annotation(&self, _file: &Parsed, _range: &Range<usize>) -> bool {
        false
    }

    /// Whether other files may count on every name that this one has, also on those that it only imports.
    fn passes_all_on(&self, _path: &Path) -> bool {
        false
    }

    /// The first lines of a new file that takes code from `source`.
    fn opening(&self, source: &Importer<'_>, place: &Path) -> Result<String, String>;

    /// Whether this code needs an import of its file without naming it.
    fn is_needed_unnamed(&self, binding: &Binding, _code: &str) -> bool {
        binding.taken == Taken::Everything && binding.manner == Manner::Plain
    }

    /// What must stand before a definition that leaves its statement.
    fn keyword(&self, _file: &Parsed, _symbol: &Symbol) -> Result<String, String> {
        Ok(String::new())
    }

    /// Whether the name at `range` is given a new value there, which no import would pass on.
    fn is_rebound(&self, _file: &Parsed, _range: &Range<usize>) -> bool {
        false
    }

    /// Whether a word in the string or the comment at this offset can be a use.
    fn may_name_in_text(&self, _file: &Parsed, _offset: usize) -> bool {
        false
    }

    /// Whether the word at this offset is in a list of the names that the file exports.
    fn is_in_export_list(&self, _file: &Parsed, _offset: usize) -> bool {
        false
    }

    /// The call by which code finds its module's names by strings.
    fn lookup_of_names(&self) -> Option<&'static str> {
        None
    }

    /// Words whose value depends on the file that they stand in.
    fn words_of_place(&self) -> &'static [&'static str] {
        &[]
    }
}

impl Moves<'_> {
    pub fn place_of<'p>(&'p self, path: &'p Path) -> &'p Path {
        self.paths.get(path).map_or(path, PathBuf::as_path)
    }
}

impl Importer<'_> {
    /// Its imports that surely lead into the workspace.
    pub fn models(&self) -> Vec<Model> {
        let sure = self.graph.links(self.path).iter().filter(|link| link.at.is_some());
        let model = |written: &str, target: &Path| Model {
            importer: self.path.into(),
            written: written.to_owned(),
            target: target.into(),
        };
        sure.filter_map(|link| Some(model(&link.written, link.target()?))).collect()
    }

    /// Where the import that is written so surely leads. Of several files, the nearest.
    pub fn target_of(&self, written: &str) -> Option<Arc<Path>> {
        let links = self.graph.links(self.path).iter().filter(|link| *link.written == *written && link.at.is_some());
        links
            .filter_map(|link| link.target())
            .min_by_key(|target| (distance(self.path, target), (*target).clone()))
            .cloned()
    }
}

/// The last name takes its statement along.
pub fn removal(file: &Parsed, import: &Import, range: &Range<usize>) -> Vec<Splice> {
    let names = file.imported_names(import).filter(|names| names.items.len() > 1);
    match names.and_then(|names| Some((names.items.iter().position(|item| item == range)?, names))) {
        Some((index, names)) => item_removal(file, &names, index),
        None => import_removal(file, import),
    }
}

/// How many folders lie above `from` before one that holds `to`.
pub fn distance(from: &Path, to: &Path) -> usize {
    from.ancestors().skip(1).take_while(|folder| !to.starts_with(folder)).count()
}

/// The names of `path` below a folder that holds it.
pub fn names_below(path: &Path, folder: &Path) -> Vec<String> {
    path.strip_prefix(folder).unwrap_or(path).iter().map(|name| name.to_string_lossy().into_owned()).collect()
}

/// From the folder of the file `from`, with forward slashes and no leading `./`.
pub fn relative_path(from: &Path, to: &Path) -> String {
    let above = distance(from, to);
    let below = names_below(to, from.ancestors().nth(above + 1).unwrap_or(from));
    Vec::from_iter(std::iter::repeat_n("..".to_owned(), above).chain(below)).join("/")
}

/// The splice that gives an import another module, where its text spells that between quotes.
pub fn respelling(file: &Parsed, from: usize, old: &str, new: String) -> Option<Splice> {
    let rest = &file.text()[from..];
    let (at, _) = rest.match_indices(old).find(|(at, _)| rest[..*at].ends_with(['"', '\'', '`', '<']))?;
    (old != new).then(|| Splice { range: from + at..from + at + old.len(), text: new })
}
