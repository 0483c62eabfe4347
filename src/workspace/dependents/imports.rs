//! Which imports name a given file, by each language's rules.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::files::{WorkspacePath, read_source};
use crate::syntax::{Import, Language};
use crate::text::Source;
use crate::workspace::{Error, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scheme {
    Python,
    Go,
    Include,
    Script,
}

impl Scheme {
    pub fn of(path: &Path) -> Option<Self> {
        if path.extension().is_some_and(|extension| extension == "inc" || extension == "def") {
            return Some(Self::Include);
        }
        match Language::for_path(path)?.family {
            "python" => Some(Self::Python),
            "go" => Some(Self::Go),
            "c" => Some(Self::Include),
            "javascript" => Some(Self::Script),
            _ => None,
        }
    }
}

/// dryfit does not know every search path. A doubtful import makes a dependent, but never an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    Not,
    Perhaps,
    Surely,
}

impl Naming {
    fn provided(self, condition: bool) -> Self {
        if condition { self } else { Self::Not }
    }
}

/// What an import must name to get a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Target {
    scheme: Scheme,
    /// The header itself; a module's path without its extension; or the folder of a package.
    place: PathBuf,
    /// Only the other tests of its package see a Go test file.
    is_go_test: bool,
    /// A Go package's import path, or the name of the npm package that holds a script.
    import_path: Option<String>,
}

impl Target {
    pub fn of(workspace: &Workspace, path: &Path) -> Option<Self> {
        let (scheme, folder) = (Scheme::of(path)?, path.parent()?);
        let name = path.file_name()?.to_str()?;
        let stem = name.strip_suffix(".d.ts").or(path.file_stem()?.to_str())?;
        let is_folder =
            matches!((scheme, stem), (Scheme::Go, _) | (Scheme::Python, "__init__") | (Scheme::Script, "index"));
        let place = match scheme {
            _ if is_folder => folder.to_owned(),
            Scheme::Include => path.to_owned(),
            _ => folder.join(stem),
        };
        let is_go_test = is_go_test(path);
        let import_path = match scheme {
            Scheme::Go if !is_go_test => go_import_path(workspace, folder),
            Scheme::Script => npm_package(workspace, folder),
            _ => None,
        };
        Some(Self { scheme, place, is_go_test, import_path })
    }

    pub fn place(&self) -> &Path {
        &self.place
    }

    /// The files that import this directly, and for Go those of the same package.
    pub fn importers(&self, workspace: &Workspace) -> Result<Vec<WorkspacePath>, Error> {
        let spellings = self.import_path.as_deref().map(Path::new).into_iter().chain([&*self.place]);
        let mut found = BTreeSet::new();
        for last in spellings.filter_map(Path::file_name).collect::<BTreeSet<_>>() {
            for (importer, module, names) in workspace.index.importers(&last.to_string_lossy())? {
                if Scheme::of(&importer) == Some(self.scheme)
                    && self.named_by(&importer, &module, &names) != Naming::Not
                {
                    found.insert(importer);
                }
            }
        }
        if self.scheme == Scheme::Go {
            let siblings = std::fs::read_dir(&self.place).into_iter().flatten().flatten().map(|entry| entry.path());
            found.extend(siblings.filter(|sibling| {
                Scheme::of(sibling) == Some(Scheme::Go) && (!self.is_go_test || is_go_test(sibling))
            }));
        }
        Ok(found.into_iter().filter_map(|importer| workspace.boundary.resolve(importer).ok()).collect())
    }

    pub fn named_by(&self, importer: &Path, module: &str, names: &[String]) -> Naming {
        let folder = importer.parent().unwrap_or(importer);
        match self.scheme {
            Scheme::Python => python_modules(module, names)
                .map(|parts| self.as_python_module(folder, module, &parts))
                .max()
                .unwrap_or(Naming::Not),
            Scheme::Go => Naming::Surely.provided(self.import_path.as_deref() == Some(module)),
            Scheme::Include => {
                // The includer's folder comes first, and then any folder may be on the include path.
                let spelled = PathBuf::from(module.replace('\\', "/"));
                let tail: PathBuf = spelled.components().filter(|part| matches!(part, Component::Normal(_))).collect();
                let beside = normalised(&folder.join(&spelled));
                match () {
                    () if beside == self.place => Naming::Surely.provided(importer != self.place),
                    // `<config.h>` passes over the file beside it.
                    () if beside.is_file() => Naming::Perhaps.provided(self.place.ends_with(tail)),
                    () => Naming::Surely.provided(self.place.ends_with(tail)),
                }
            }
            Scheme::Script => {
                // Anything but a relative path may be an alias from the project's configuration.
                let is_relative = module.starts_with('.');
                let spelled =
                    if is_relative { normalised(&folder.join(module)) } else { module.split('/').skip(1).collect() };
                let bare = if Scheme::of(&spelled).is_some() { spelled.with_extension("") } else { spelled };
                let named = if bare.ends_with("index") { bare.parent().unwrap_or(&bare) } else { &bare };
                if is_relative {
                    Naming::Surely.provided(named == self.place)
                } else {
                    let is_package = self.import_path.as_ref().is_some_and(|name| Path::new(module).starts_with(name));
                    Naming::Perhaps.provided(is_package || named.file_name().is_some() && self.place.ends_with(named))
                }
            }
        }
    }

    fn as_python_module(&self, folder: &Path, module: &str, parts: &Path) -> Naming {
        let dots = module.bytes().take_while(|byte| *byte == b'.').count();
        if dots > 0 {
            return Naming::Surely
                .provided(folder.ancestors().nth(dots - 1).is_some_and(|package| package.join(parts) == self.place));
        }
        let depth = parts.components().count();
        let Some(search_path) = self.place.ancestors().nth(depth).filter(|_| depth > 0 && self.place.ends_with(parts))
        else {
            return Naming::Not;
        };
        let is_above =
            folder.starts_with(search_path.parent().filter(|_| search_path.ends_with("src")).unwrap_or(search_path));
        match (search_path.join("__init__.py").exists(), is_above) {
            (false, true) => Naming::Surely,
            // `import json` hardly means `scripts/json.py`, but `import shop.price` means that file wherever it lies.
            (false, false) if depth > 1 => Naming::Surely,
            (true, false) => Naming::Not,
            _ => Naming::Perhaps,
        }
    }

    /// The targets among `files` that an import of this one might get instead.
    pub fn namesakes(&self, workspace: &Workspace, files: &BTreeSet<PathBuf>) -> Vec<Self> {
        let name = self.place.file_name();
        let is_near = |file: &&PathBuf| {
            let stem = file.file_name().and_then(OsStr::to_str).and_then(|name| name.split('.').next()).map(OsStr::new);
            [file.file_name(), stem, file.parent().and_then(Path::file_name)].contains(&name)
        };
        let targets = files.iter().filter(is_near).filter_map(|file| Self::of(workspace, file));
        let mut found: Vec<_> =
            targets.filter(|other| other.scheme == self.scheme && other.place.file_name() == name).collect();
        // A folder of modules is a package even without `__init__.py`.
        let holds_modules =
            || files.iter().any(|file| file.starts_with(&self.place) && Scheme::of(file) == Some(Scheme::Python));
        found.extend((self.scheme == Scheme::Python && holds_modules()).then(|| self.clone()));
        found
    }
}

pub fn is_import_of(workspace: &Workspace, importer: &Path, import: &Import, file: &Path) -> bool {
    Target::of(workspace, file)
        .is_some_and(|target| target.named_by(importer, &import.module, &import.names) != Naming::Not)
}

/// `from a.b import c` runs `a` and `a/b`, and perhaps `a/b/c`.
fn python_modules(module: &str, names: &[String]) -> impl Iterator<Item = PathBuf> {
    let own: PathBuf = module.split('.').filter(|part| !part.is_empty()).collect();
    let packages = own.ancestors().map(Path::to_owned);
    packages.chain(names.iter().map(|name| own.join(name))).collect::<Vec<_>>().into_iter()
}

fn is_go_test(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

/// The nearest file of this name, with its folder.
fn manifest<'a>(workspace: &Workspace, folder: &'a Path, name: &str) -> Option<(&'a Path, Source)> {
    let mut inside = folder.ancestors().take_while(|ancestor| workspace.boundary.folder_of(ancestor).is_some());
    inside.find_map(|root| Some((root, read_source(&root.join(name)).ok()?)))
}

fn npm_package(workspace: &Workspace, folder: &Path) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_str(manifest(workspace, folder, "package.json")?.1.text()).ok()?;
    manifest["name"].as_str().map(str::to_owned)
}

fn go_import_path(workspace: &Workspace, folder: &Path) -> Option<String> {
    let (root, manifest) = manifest(workspace, folder, "go.mod")?;
    let line = manifest.text().lines().find_map(|line| line.trim().strip_prefix("module"))?;
    let module = line.split_whitespace().next()?.trim_matches('"');
    let below = folder.strip_prefix(root).ok()?.iter().filter_map(OsStr::to_str);
    Some(std::iter::once(module).chain(below).collect::<Vec<_>>().join("/"))
}

/// Resolves `..` without asking the disk, since the file may exist only in a draft.
fn normalised(path: &Path) -> PathBuf {
    typed_path::NativePath::new(path.as_os_str().as_encoded_bytes()).normalize().to_string_lossy().into_owned().into()
}
