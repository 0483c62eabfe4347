//! What a project tells its type checkers.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::RegexSet;
use serde_json::Value;

use crate::files::{Boundary, FileChange, FileError, read_source};
use crate::ops::File;

pub const FILES: [&str; 8] =
    [PYRIGHT, PYPROJECT, "setup.cfg", "mypy.ini", ".mypy.ini", "ty.toml", "pyrefly.toml", "py.typed"];

const PYRIGHT: &str = "pyrightconfig.json";
const PYPROJECT: &str = "pyproject.toml";
const CHECKERS: [&str; 5] = ["pyright", "basedpyright", "mypy", "ty", "pyrefly"];
const MAX_EXTENDED: usize = 16;

#[derive(Default)]
pub struct Settings {
    root: PathBuf,
    /// Those that pyright reads.
    pub files: Vec<PathBuf>,
    /// A file that is malformed, with its line.
    pub fault: Option<String>,
    pub is_for_pyright: bool,
    /// The folders that they put on the search path.
    pub search_roots: Vec<PathBuf>,
    /// One for each checker that the project configures, pyright first.
    scopes: Vec<Scope>,
    ignored: GlobSet,
}

/// The files that one checker looks at.
#[derive(Default)]
struct Scope {
    /// Empty for all.
    included: GlobSet,
    excluded: GlobSet,
    /// Over paths from the root, as mypy has it.
    excluded_by_pattern: RegexSet,
}

impl Scope {
    fn has(&self, file: &Path) -> bool {
        (self.included.is_empty() || holds(&self.included, file)) && !holds(&self.excluded, file)
    }
}

impl Settings {
    pub fn read(boundary: &Boundary, root: &Path) -> Self {
        let mut settings = Self { root: root.to_owned(), ..Self::default() };
        let tools = settings.load(boundary, &root.join(PYPROJECT)).map(|mut it| it["tool"].take()).unwrap_or_default();
        let in_pyproject = ["pyright", "basedpyright"].iter().find_map(|name| tools.get(name)).cloned();
        if let Some(pyright) = settings.load(boundary, &root.join(PYRIGHT)).or(in_pyproject) {
            settings.take_pyright(boundary, pyright);
        }
        if let Some(mypy) = tools.get("mypy") {
            let included = globs(root, strings(&mypy["files"]).flat_map(|list| list.split(',')).map(str::trim));
            let excluded_by_pattern = RegexSet::new(strings(&mypy["exclude"])).unwrap_or_default();
            settings.scopes.push(Scope { included, excluded_by_pattern, ..Scope::default() });
        }
        let has_section = read_source(&root.join("setup.cfg")).is_ok_and(|source| source.text().contains("[mypy"));
        let has_own_file = FILES[3..7].iter().any(|name| root.join(name).is_file());
        if has_section || has_own_file || tools.get("ty").or(tools.get("pyrefly")).is_some() {
            settings.scopes.push(Scope::default());
        }
        settings
    }

    /// `None` for a file that is absent or malformed.
    fn load(&mut self, boundary: &Boundary, path: &Path) -> Option<Value> {
        self.files.push(path.to_owned());
        let parsed = match read_source(path) {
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

    fn take_pyright(&mut self, boundary: &Boundary, own: Value) {
        let mut chain = vec![(self.root.clone(), own)];
        while let Some((folder, last)) = chain.last().filter(|_| chain.len() < MAX_EXTENDED)
            && let Some(base) = last["extends"].as_str().and_then(|base| boundary.resolve(folder.join(base)).ok())
            && let Some(extended) = self.load(boundary, &base)
        {
            let own = extended.pointer("/tool/pyright").cloned().unwrap_or(extended);
            chain.push((base.parent().unwrap_or(&base).to_owned(), own));
        }
        let setting = |key| chain.iter().find_map(|(folder, settings)| Some((folder, settings.get(key)?)));
        let patterns = |key| setting(key).map(|(folder, list)| globs(folder, strings(list))).unwrap_or_default();
        self.scopes.push(Scope { included: patterns("include"), excluded: patterns("exclude"), ..Scope::default() });
        (self.is_for_pyright, self.ignored) = (true, patterns("ignore"));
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
        !self.scopes.is_empty()
    }

    /// Whether the project has checkers, and none looks at the file.
    pub fn leaves_out(&self, file: &Path) -> bool {
        let relative = file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy().replace('\\', "/");
        let covers = |scope: &Scope| scope.has(file) && !scope.excluded_by_pattern.is_match(&relative);
        self.has_checker() && !self.scopes.iter().any(covers)
    }

    /// Whether pyright is told to say nothing of the file.
    pub fn ignores(&self, file: &Path) -> bool {
        holds(&self.ignored, file)
    }
}

/// Whether a change to one of [`FILES`] alters what a checker is told.
pub fn differ(path: &Path, change: &FileChange) -> bool {
    let text = |file: &Option<File>| file.as_ref().map(|file| file.source().text().to_owned()).unwrap_or_default();
    let [old, new] = [&change.before, &change.after].map(text);
    let told = |text: &str| toml::from_str::<Value>(text).map(|it| CHECKERS.map(|name| it["tool"][name].clone())).ok();
    match path.file_name().and_then(|name| name.to_str()) {
        Some(PYPROJECT) => told(&old) != told(&new),
        Some("setup.cfg") => [old, new].iter().any(|text| text.contains("[mypy")),
        _ => true,
    }
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn globs<'a>(folder: &Path, patterns: impl Iterator<Item = &'a str>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    let start = globset::escape(&folder.to_string_lossy().replace('\\', "/"));
    for pattern in patterns {
        let whole = typed_path::Utf8UnixPath::new(&start).join(pattern.replace('\\', "/")).normalize();
        if let Ok(glob) = GlobBuilder::new(whole.as_str()).literal_separator(true).build() {
            set.add(glob);
        }
    }
    set.build().unwrap_or_default()
}

/// A pattern for a folder covers all in it.
fn holds(patterns: &GlobSet, file: &Path) -> bool {
    !patterns.is_empty() && file.ancestors().any(|place| patterns.is_match(place))
}
