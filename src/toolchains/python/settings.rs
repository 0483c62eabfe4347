//! What a project tells its type checkers.

use std::path::{Path, PathBuf};

use globset::GlobSet;
use serde_json::Value;

use super::scope::{Scope, globs, holds, section, strings};
use crate::files::{FileChange, FileError, Texts};
use crate::ops::File;

pub const FILES: [&str; 8] =
    [PYRIGHT, PYPROJECT, "setup.cfg", "mypy.ini", ".mypy.ini", "ty.toml", "pyrefly.toml", "py.typed"];

const PYRIGHT: &str = "pyrightconfig.json";
const PYPROJECT: &str = "pyproject.toml";
const MAX_EXTENDED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pyright,
    Mypy,
    Ty,
    Pyrefly,
}

/// One that the project configures.
pub struct Checker {
    pub kind: Kind,
    /// Its settings, then those that they extend.
    pub files: Vec<PathBuf>,
    pub scope: Scope,
}

#[derive(Default)]
pub struct Settings {
    pub root: PathBuf,
    /// Those that pyright reads.
    pub files: Vec<PathBuf>,
    /// A file that is malformed, with its line.
    pub fault: Option<String>,
    /// The folders that they put on the search path.
    pub search_roots: Vec<PathBuf>,
    pub checkers: Vec<Checker>,
    ignored: GlobSet,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Pyright, Self::Mypy, Self::Ty, Self::Pyrefly];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pyright => "pyright",
            Self::Mypy => "mypy",
            Self::Ty => "ty",
            Self::Pyrefly => "pyrefly",
        }
    }

    /// Whether a change to a file of its settings alters what it is told.
    pub fn is_retold(self, path: &Path, change: &FileChange) -> bool {
        let text = |file: &Option<File>| file.as_ref().map(|file| file.source().text().to_owned()).unwrap_or_default();
        let [old, new] = [&change.before, &change.after].map(text);
        let names = [self.name(), if self == Self::Pyright { "basedpyright" } else { self.name() }];
        let told = |text: &str| toml::from_str::<Value>(text).map(|it| names.map(|name| it["tool"][name].clone())).ok();
        match path.file_name().and_then(|name| name.to_str()) {
            Some(PYPROJECT) => told(&old) != told(&new),
            Some("setup.cfg") => [old, new].iter().any(|text| text.contains("[mypy")),
            _ => true,
        }
    }
}

impl Settings {
    pub fn read(texts: Texts<'_>, root: &Path) -> Self {
        let mut settings = Self { root: root.to_owned(), ..Self::default() };
        let tools = settings.load(texts, &root.join(PYPROJECT)).map(|mut it| it["tool"].take()).unwrap_or_default();
        let in_pyproject = |name: &str| Some((root.join(PYPROJECT), tools.get(name)?.clone()));
        let in_file = |name: &str, read: &dyn Fn(&str) -> Option<Value>| {
            Some((root.join(name), read(texts.source(&root.join(name)).ok()?.text())?))
        };
        let own = settings.load(texts, &root.join(PYRIGHT)).map(|own| (root.join(PYRIGHT), own));
        if let Some(pyright) = own.or_else(|| in_pyproject("pyright")).or_else(|| in_pyproject("basedpyright")) {
            settings.take_pyright(texts, pyright);
        }
        let mut add = |kind, found: Option<(PathBuf, Value)>, scope: &dyn Fn(&Value) -> Scope| {
            settings.checkers.extend(found.map(|(file, told)| Checker {
                kind,
                files: vec![file],
                scope: scope(&told),
            }));
        };
        let as_ini = |text: &str| Some(section(text, "mypy").unwrap_or_default());
        let mypy =
            in_file("mypy.ini", &as_ini).or_else(|| in_file(".mypy.ini", &as_ini)).or_else(|| in_pyproject("mypy"));
        let mypy = mypy.or_else(|| in_file("setup.cfg", &|text| as_ini(text).filter(|_| text.contains("[mypy"))));
        add(Kind::Mypy, mypy, &|told| Scope::of_mypy(root, told));
        let as_toml = |text: &str| Some(toml::from_str(text).unwrap_or_default());
        let ty = in_file("ty.toml", &as_toml).or_else(|| in_pyproject("ty"));
        add(Kind::Ty, ty, &|told| Scope::of_lists(root, &told["src"]["include"], &told["src"]["exclude"]));
        let pyrefly = in_file("pyrefly.toml", &as_toml).or_else(|| in_pyproject("pyrefly"));
        add(Kind::Pyrefly, pyrefly, &|told| {
            let either = |key: &str| told.get(key).unwrap_or(&told[key.replace('-', "_")]);
            Scope::of_lists(root, either("project-includes"), either("project-excludes"))
        });
        settings
    }

    /// `None` for a file that is absent or malformed.
    fn load(&mut self, texts: Texts<'_>, path: &Path) -> Option<Value> {
        self.files.push(path.to_owned());
        let boundary = texts.snapshot.boundary();
        let parsed = match texts.source(path) {
            Err(FileError::Missing) => return None,
            Err(error) => Err(error.to_string()),
            Ok(source) if path.extension().is_some_and(|extension| extension == "toml") => {
                let line = |error: &toml::de::Error| source.line_of(error.span().map_or(0, |span| span.start)) + 1;
                toml::from_str(source.text()).map_err(|error| format!("line {}: {}", line(&error), error.message()))
            }
            Ok(source) => jsonc_parser::parse_to_serde_value(source.text(), &Default::default())
                .map_err(|error| format!("line {}: {}", error.line_display(), error.kind())),
        };
        let fault =
            |cause| format!("{} is malformed ({cause}), so its settings are unknown; mend it", boundary.show(path));
        parsed.map_err(|cause| self.fault = Some(fault(cause))).ok().filter(Value::is_object)
    }

    fn take_pyright(&mut self, texts: Texts<'_>, (file, own): (PathBuf, Value)) {
        let (boundary, mut files) = (texts.snapshot.boundary(), vec![file]);
        let mut chain = vec![(self.root.clone(), own)];
        while let Some((folder, last)) = chain.last().filter(|_| chain.len() < MAX_EXTENDED)
            && let Some(base) = last["extends"].as_str().and_then(|base| boundary.resolve(folder.join(base)).ok())
            && let Some(extended) = self.load(texts, &base)
        {
            let own = extended.pointer("/tool/pyright").cloned().unwrap_or(extended);
            chain.push((base.parent().unwrap_or(&base).to_owned(), own));
            files.push(base.to_path_buf());
        }
        let setting = |key| chain.iter().find_map(|(folder, settings)| Some((folder, settings.get(key)?)));
        let patterns = |key| setting(key).map(|(folder, list)| globs(folder, strings(list))).unwrap_or_default();
        let scope = Scope::new(&self.root, patterns("include"), patterns("exclude"));
        self.checkers.push(Checker { kind: Kind::Pyright, files, scope });
        self.ignored = patterns("ignore");
        for (folder, settings) in &chain {
            let places =
                std::iter::once(settings).chain(settings["executionEnvironments"].as_array().into_iter().flatten());
            let named =
                places.flat_map(|place| ["extraPaths", "root", "stubPath"].map(|key| &place[key])).flat_map(strings);
            self.search_roots
                .extend(named.filter_map(|name| Some(boundary.resolve(folder.join(name)).ok()?.to_path_buf())));
        }
    }

    pub fn has_checker(&self) -> bool {
        !self.checkers.is_empty()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.checkers.iter().any(|checker| checker.kind == kind)
    }

    pub fn is_for_pyright(&self) -> bool {
        self.has(Kind::Pyright)
    }

    /// Whether the project has checkers, and none looks at the file.
    pub fn leaves_out(&self, file: &Path) -> bool {
        self.has_checker() && !self.checkers.iter().any(|checker| checker.scope.has(file))
    }

    /// Whether pyright is told to say nothing of the file.
    pub fn ignores(&self, file: &Path) -> bool {
        holds(&self.ignored, file)
    }
}

/// Whether a change to one of [`FILES`] alters what a checker is told.
pub fn differ(path: &Path, change: &FileChange) -> bool {
    Kind::ALL.iter().any(|kind| kind.is_retold(path, change))
}
