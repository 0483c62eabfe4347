//! Where a name is spelt outside the code that servers read: strings, comments, settings, docs and other languages.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use super::audience::Audience;
use super::navigator::Navigator;
use super::place::Spot;
use crate::files::WorkspacePath;
use crate::ops::File;
use crate::syntax::{Language, is_word};

/// Functions that find something by a name in a string, in tests' mocks and in reflection.
const REFLECTIVE: [&str; 18] = [
    "FieldByName",
    "MethodByName",
    "__getattribute__",
    "attrgetter",
    "delattr",
    "dlsym",
    "getattr",
    "hasattr",
    "method",
    "methodcaller",
    "mock",
    "object",
    "patch",
    "replaceProperty",
    "setattr",
    "spy",
    "spyOn",
    "stub",
];
const SETTINGS: [&str; 2] = ["cfg", "ini"];
const DOCS: [&str; 5] = ["adoc", "md", "mdx", "rst", "txt"];
/// Larger settings and docs are generated.
const MAX_TEXT_BYTES: u64 = 256 << 10;

#[derive(Default)]
pub struct Mentions {
    /// Those by which a program may look the name up.
    pub lookups: Vec<Spot>,
    pub others: Vec<Spot>,
}

impl Navigator<'_> {
    /// `uses` are those in code, which tell the modules and types that hold the name.
    pub fn mentions(&self, origin: &Spot, uses: &[Spot]) -> Mentions {
        self.mentions_where(origin, uses, |_| true)
    }

    /// The lookups alone, for which most files need no parse.
    pub(super) fn lookups(&self, origin: &Spot, uses: &[Spot]) -> Vec<Spot> {
        let quotes_it = |path: &WorkspacePath| {
            self.words_of_text(path, origin.name())
                .iter()
                .any(|it| after_quoted_path(it).is_some() || is_in_template(it))
        };
        self.mentions_where(origin, uses, quotes_it).lookups
    }

    fn mentions_where(&self, origin: &Spot, uses: &[Spot], is_parsed: impl Fn(&WorkspacePath) -> bool) -> Mentions {
        let (name, audience, mut mentions) = (origin.name(), origin.audience(), Mentions::default());
        let holders = holders(&audience, uses);
        if let Audience::Local { function, .. } = &audience {
            mentions.others = words_outside_code(origin).filter(|it| function.contains(&it.range.start)).collect();
            return mentions;
        }
        let is_shown = |path: &&WorkspacePath| !self.search.inventory.ignores(path) && self.is_own_code(path);
        for path in self.files_naming(origin).iter().filter(is_shown).filter(|path| is_parsed(path)) {
            let Some(sample) = self.read(path).ok().and_then(|file| first_word(path, file, name)) else { continue };
            for spot in words_outside_code(&sample) {
                let is_lookup = is_lookup(&spot, &holders) || (audience == Audience::Member && is_member_lookup(&spot));
                if is_lookup { &mut mentions.lookups } else { &mut mentions.others }.push(spot);
            }
        }
        let is_foreign = |path: &Path| self.checker.is_foreign_to(path, &origin.path);
        let is_setting = |path: &Path| {
            let is_small = || self.snapshot.listing().files.get(path).is_none_or(|it| it.stamp.size <= MAX_TEXT_BYTES);
            (Language::for_path(path).is_some_and(Language::is_data) || has_extension(path, &SETTINGS)) && is_small()
        };
        for path in self.files_spelling(origin, |path| is_foreign(path) || is_setting(path)).iter().filter(is_shown) {
            let is_code = is_foreign(path) && !self.checker.only_tells_of(path, name);
            for spot in self.words_of_text(path, name) {
                let is_lookup = is_code || follows_holder(&spot, &holders);
                if is_lookup { &mut mentions.lookups } else { &mut mentions.others }.push(spot);
            }
        }
        mentions
    }

    /// No snapshot lists docs, so they are searched apart.
    pub fn mentions_in_docs(&self, origin: &Spot) -> Vec<Spot> {
        let top = self.snapshot.worktree_of(&origin.path).unwrap_or_else(|| self.boundary().root().to_owned());
        let mut walk = ignore::WalkBuilder::new(top);
        walk.require_git(false).max_filesize(Some(MAX_TEXT_BYTES)).sort_by_file_name(Ord::cmp);
        let files = walk.filter_entry(|entry| entry.file_name() != "node_modules").build().flatten();
        let docs = files.filter(|entry| has_extension(entry.path(), &DOCS));
        let docs = docs.filter_map(|entry| self.boundary().resolve(entry.path()).ok());
        let is_shown = |spot: &Spot| !self.search.inventory.ignores(&spot.path);
        docs.flat_map(|path| self.words_of_text(&path, origin.name())).filter(is_shown).collect()
    }

    fn words_of_text(&self, path: &WorkspacePath, name: &str) -> Vec<Spot> {
        self.text_of(path).and_then(|it| first_word(path, File::Plain(it), name)).iter().flat_map(words_like).collect()
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|extension| extensions.contains(&extension))
}

/// The words that may stand before the name in a dotted path.
fn holders(audience: &Audience, uses: &[Spot]) -> HashSet<String> {
    if *audience == Audience::Member {
        return uses.iter().filter_map(|spot| Some(spot.owner()?.name().to_owned())).collect();
    }
    let names = uses.iter().flat_map(|spot| [spot.path.file_stem(), spot.path.parent().and_then(Path::file_name)]);
    names.flatten().filter_map(OsStr::to_str).map(str::to_owned).collect()
}

fn first_word(path: &WorkspacePath, file: File, name: &str) -> Option<Spot> {
    let start = file.source().text().find(name)?;
    Some(Spot { path: path.clone(), file, range: start..start + name.len() })
}

/// Each whole word of the file that is spelt like the sample.
fn words_like(sample: &Spot) -> impl Iterator<Item = Spot> {
    let found = sample.file.source().text().match_indices(sample.name());
    let spots = found.map(|(start, name)| sample.at(start..start + name.len()));
    spots.filter(|spot| !spot.text_before().ends_with(is_word) && !spot.text_after().starts_with(is_word))
}

fn words_outside_code(sample: &Spot) -> impl Iterator<Item = Spot> {
    let identifiers = sample.file.parsed().into_iter().flat_map(|parsed| parsed.identifiers());
    let starts: HashSet<_> = identifiers.map(|word| word.start).collect();
    words_like(sample).filter(move |spot| !starts.contains(&spot.range.start))
}

/// As in `module.name` and `module:name`.
fn follows_holder(spot: &Spot, holders: &HashSet<String>) -> bool {
    let before = spot.text_before().strip_suffix(['.', ':']).unwrap_or_default();
    holders.contains(&before[before.trim_end_matches(is_word).len()..])
}

/// The text from the closing quote on, where the word is part of a dotted path between quotes.
fn after_quoted_path(spot: &Spot) -> Option<&str> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let is_in_path = |character| is_word(character) || matches!(character, '.' | ':');
    let after = spot.text_after().trim_start_matches(is_in_path);
    (spot.text_before().trim_end_matches(is_in_path).ends_with(QUOTES) && after.starts_with(QUOTES)).then_some(after)
}

/// A string that is only a path to the name, and that names its holder, is called, or goes to a reflective function.
fn is_lookup(spot: &Spot, holders: &HashSet<String>) -> bool {
    let Some((parsed, after)) = spot.file.parsed().zip(after_quoted_path(spot)) else { return false };
    let is_whole_string = parsed
        .string_around(spot.range.start)
        .is_some_and(|string| string.end == parsed.text().len() - after.len() + 1);
    let is_reflected =
        || parsed.open_call(spot.range.start).is_some_and(|call| REFLECTIVE.contains(&spot.at(call.callee).name()));
    is_whole_string && (follows_holder(spot, holders) || after[1..].starts_with("](") || is_reflected())
}

/// `"name" in value`, a class's list of its own attributes, and a template's `{{.name}}` or `{value.name}`.
fn is_member_lookup(spot: &Spot) -> bool {
    let Some(parsed) = spot.file.parsed().filter(|it| it.string_around(spot.range.start).is_some()) else {
        return false;
    };
    let is_tested = |after: &str| after[1..].starts_with(" in ") && parsed.language().family == "javascript";
    let is_listed = ["__match_args__", "__slots__"].iter().any(|list| spot.line().starts_with(list));
    is_in_template(spot) || after_quoted_path(spot).is_some_and(|after| is_listed || is_tested(after))
}

fn is_in_template(spot: &Spot) -> bool {
    let path = spot.text_before().trim_end_matches(|it| is_word(it) || matches!(it, '.' | '$' | '-' | ' '));
    spot.text_before().ends_with('.') && path.ends_with('{')
}
