//! Which files a `tsconfig.json` lists by its `files`, `include` and `exclude`.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use oxc_resolver::{PathUtil, TsConfig};

use super::imports::is_typescript;

#[derive(Default)]
pub struct Roots {
    files: Vec<PathBuf>,
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
    takes_javascript: bool,
}

struct Pattern {
    /// What comes before the first wildcard.
    start: PathBuf,
    rest: Option<GlobMatcher>,
}

impl Roots {
    pub fn of(config: &TsConfig) -> Self {
        let (folder, options) = (config.directory(), &config.compiler_options);
        let patterns = |given: &[PathBuf]| given.iter().map(|it| Pattern::new(&folder.normalize_with(it))).collect();
        let everything = Vec::from_iter(config.files.is_none().then(|| folder.to_owned()));
        let outputs = Vec::from_iter(options.out_dir.iter().chain(&options.declaration_dir).cloned());
        Self {
            files: config.files.iter().flatten().map(|file| folder.normalize_with(file)).collect(),
            included: patterns(config.include.as_ref().unwrap_or(&everything)),
            excluded: patterns(config.exclude.as_ref().unwrap_or(&outputs)),
            takes_javascript: options.allow_js.or(options.check_js).unwrap_or(config.path().ends_with("jsconfig.json")),
        }
    }

    pub fn has(&self, file: &Path) -> bool {
        // No wildcard enters a folder whose name starts with a dot.
        let is_hidden = |below: &Path| below.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_included = || self.included.iter().any(|pattern| pattern.below(file).is_some_and(|it| !is_hidden(it)));
        self.files.iter().any(|listed| listed == file)
            || ((self.takes_javascript || is_typescript(file))
                && is_included()
                && self.excluded.iter().all(|pattern| pattern.below(file).is_none()))
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.included.is_empty()
    }

    /// The folders that the included files lie in.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.included.iter().map(|pattern| &*pattern.start)
    }
}

impl Pattern {
    fn new(pattern: &Path) -> Self {
        let start: PathBuf = pattern.iter().take_while(|part| !part.to_string_lossy().contains(['*', '?'])).collect();
        let rest = pattern.strip_prefix(&start).unwrap_or(pattern).to_string_lossy().replace('\\', "/");
        // Brackets, as in `[id]`, are part of a name here.
        let escaped = globset::escape(&rest).replace("[*]", "*").replace("[?]", "?");
        let glob = GlobBuilder::new(&escaped).literal_separator(true).build().ok().filter(|_| !rest.is_empty());
        Self { start, rest: glob.map(|glob| glob.compile_matcher()) }
    }

    /// The path from the pattern's start, if it matches the file or a folder above that.
    fn below<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let below = file.strip_prefix(&self.start).ok()?;
        let is_folder = |rest: &GlobMatcher| !rest.glob().glob().ends_with('*') || rest.glob().glob().ends_with("**");
        let matches = |rest: &GlobMatcher| {
            rest.is_match(below) || (is_folder(rest) && below.ancestors().any(|it| rest.is_match(it)))
        };
        self.rest.as_ref().is_none_or(matches).then_some(below)
    }
}
