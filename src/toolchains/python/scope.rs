//! The files that one checker looks at, as its settings say.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::RegexSet;
use serde_json::{Map, Value};

#[derive(Clone, Default)]
pub struct Scope {
    root: PathBuf,
    /// Empty for all.
    included: GlobSet,
    excluded: GlobSet,
    /// Over paths from the root, as mypy has it.
    excluded_by_pattern: RegexSet,
}

impl Scope {
    pub fn new(root: &Path, included: GlobSet, excluded: GlobSet) -> Self {
        Self { root: root.to_owned(), included, excluded, ..Self::default() }
    }

    pub fn of_lists(root: &Path, included: &Value, excluded: &Value) -> Self {
        Self::new(root, globs(root, strings(included)), globs(root, strings(excluded)))
    }

    pub fn of_mypy(root: &Path, settings: &Value) -> Self {
        let listed = |key| strings(&settings[key]).flat_map(|list| list.split(',')).map(str::trim);
        let files = listed("files").map(|name| name.replace("$MYPY_CONFIG_FILE_DIR", "."));
        let modules = listed("packages").chain(listed("modules")).map(|module| module.replace('.', "/"));
        let modules = modules.flat_map(|path| ["", ".py", ".pyi"].map(|end| format!("**/{path}{end}")));
        let included = Vec::from_iter(files.filter(|name| !name.is_empty()).chain(modules));
        let excluded_by_pattern = RegexSet::new(strings(&settings["exclude"]).map(str::trim)).unwrap_or_default();
        Self {
            excluded_by_pattern,
            ..Self::new(root, globs(root, included.iter().map(String::as_str)), GlobSet::empty())
        }
    }

    /// Whether the settings say which files to take, and not only which to leave.
    pub fn is_explicit(&self) -> bool {
        !self.included.is_empty()
    }

    pub fn has(&self, file: &Path) -> bool {
        let below = file.strip_prefix(&self.root).ok().map(|below| below.to_string_lossy().replace('\\', "/"));
        (if self.is_explicit() { holds(&self.included, file) } else { below.is_some() })
            && !holds(&self.excluded, file)
            && !below.is_some_and(|below| self.excluded_by_pattern.is_match(&below))
    }
}

pub fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py" || extension == "pyi")
}

/// One section of an INI file. An indented line continues a value.
pub fn section(text: &str, name: &str) -> Option<Value> {
    let mut lines = text.lines().skip_while(|line| line.trim_end() != format!("[{name}]"));
    lines.next()?;
    let mut entries = Vec::<(&str, String)>::new();
    for line in
        lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.trim_start().starts_with(['#', ';']))
    {
        match (entries.last_mut(), line.split_once(['=', ':'])) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => *value += &format!("\n{}", line.trim()),
            (_, Some((key, value))) => entries.push((key.trim(), value.trim().to_owned())),
            _ => {}
        }
    }
    Some(Map::from_iter(entries.into_iter().map(|(key, value)| (key.to_owned(), value.into()))).into())
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

pub fn globs<'a>(folder: &Path, patterns: impl Iterator<Item = &'a str>) -> GlobSet {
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
pub fn holds(patterns: &GlobSet, file: &Path) -> bool {
    !patterns.is_empty() && file.ancestors().any(|place| patterns.is_match(place))
}
