//! The names by which code that nobody judges could notice a change.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use similar::DiffTag;

use super::moves::Moved;
use crate::check::declaration::Exposure;
use crate::check::graph::{Graph, Link};
use crate::check::toolchain::Toolchain;
use crate::files::{FileChange, line_diff};
use crate::ops::File;
use crate::syntax::{Kind, Parsed, Symbol, encloses};
use crate::text::{Word, Words};

/// Whatever holds an affected type is affected too, so the spread through types soon covers a project. These are the
/// names that changed themselves, and those that stand for them.
#[derive(Default)]
pub struct Names {
    /// By the file that declares them.
    pub public: HashMap<Arc<Path>, BTreeSet<Word>>,
    /// Those that mean something only in one file.
    pub own: HashMap<Arc<Path>, BTreeSet<Word>>,
    /// The files whose code may be affected, whatever it spells.
    exposed: HashSet<Arc<Path>>,
}

/// The names that a change to one file touches.
#[derive(Default)]
pub struct Touched {
    public: BTreeSet<Word>,
    private: BTreeSet<Word>,
    reaches_unnamed: bool,
}

impl Names {
    pub fn add(&mut self, insiders: Option<BTreeSet<Arc<Path>>>, file: Arc<Path>, touched: Touched) {
        if touched.reaches_unnamed {
            self.exposed.extend(insiders.iter().flatten().chain([&file]).cloned());
        }
        let public = self.public.entry(file).or_default();
        public.extend(touched.public);
        match insiders {
            Some(all) => all.into_iter().for_each(|it| self.own.entry(it).or_default().extend(&touched.private)),
            None => public.extend(touched.private),
        }
    }

    pub fn are_public_among(&self, words: &Words) -> bool {
        self.public.values().any(|names| words.has_any(names))
    }

    pub fn are_among(&self, file: &Path, words: &Words) -> bool {
        self.are_public_among(words) || self.are_own_among(file, words)
    }

    /// Without the names of files that `file` cannot see, such as a test's.
    pub fn are_in_sight_among(&self, graph: &Graph, file: &Path, words: &Words) -> bool {
        let origins = self.public.iter().filter(|(_, names)| words.has_any(*names)).map(|(origin, _)| &**origin);
        let origins = Vec::from_iter(origins);
        let may_see = || {
            origins.contains(&file)
                || graph.links(file).iter().any(|link| !link.is_followed())
                || graph.viewers(origins.iter().copied(), Link::is_followed).iter().any(|it| &**it.file == file)
        };
        self.are_own_among(file, words) || (!origins.is_empty() && may_see())
    }

    fn are_own_among(&self, file: &Path, words: &Words) -> bool {
        let is_exposed = self.exposed.contains(file) && words.iter().next().is_some();
        is_exposed || words.has_any(self.own.get(file).into_iter().flatten())
    }
}

/// The innermost symbols that the changed lines touch. With `loose`, also the words of lines outside all symbols.
/// A member that has only moved is news to none but the insiders of its two files.
pub fn touched(toolchain: &dyn Toolchain, change: &FileChange, moved: &Moved, loose: bool) -> Touched {
    let sides = [&change.before, &change.after];
    let [old, new] = sides.map(|file| file.as_ref().map_or("", |file| file.source().text()));
    let diff = line_diff(old, new);
    let old_symbols = change.before.as_ref().and_then(File::parsed).into_iter().flat_map(|it| it.outline().symbols());
    let old_names = HashSet::from_iter(old_symbols.map(|symbol| symbol.name.as_str()));
    let both = change.before.as_ref().zip(change.after.as_ref());
    let unnamed = both.and_then(|(old, new)| toolchain.reaches_unnamed(old.source(), new.source()));
    let mut names = Touched { reaches_unnamed: unnamed.is_some(), ..Touched::default() };
    names.public.extend((unnamed == Some(Exposure::Public)).then_some(Word::ANY));
    for (_, old, new) in diff.ops().iter().map(|op| op.as_tag_tuple()).filter(|hunk| hunk.0 != DiffTag::Equal) {
        for ((file, lines), moved) in sides.into_iter().zip([old, new]).zip(moved) {
            if let Some(parsed) = file.as_ref().and_then(File::parsed).filter(|_| !lines.is_empty()) {
                let source = parsed.source();
                let bytes = source.line_range(lines.start).start..source.line_range(lines.end - 1).end;
                let words = parsed.identifiers().skip_while(|word| word.end <= bytes.start);
                for word in words.take_while(|word| word.start < bytes.end) {
                    let found = touched_by(toolchain, parsed, &old_names, word.clone(), loose);
                    let has_moved = || moved.iter().any(|member| encloses(member, &word));
                    let is_private = !found.is_empty() && (has_moved() || toolchain.is_private_at(parsed, word.start));
                    let kept = if is_private { &mut names.private } else { &mut names.public };
                    kept.extend(found.into_iter().map(Word::of));
                }
            }
        }
    }
    names
}

/// A block that adds members to a type is named by its header. Code spells the type, and never the header's keyword.
fn spellings(symbol: &Symbol) -> Vec<&str> {
    match (&symbol.scope, symbol.name.split_once(' ')) {
        (Some(scope), Some((_, header))) => vec![scope, header],
        _ => vec![&symbol.name],
    }
}

fn touched_by<'a>(
    toolchain: &dyn Toolchain,
    file: &'a Parsed,
    old_names: &HashSet<&str>,
    word: Range<usize>,
    loose: bool,
) -> Vec<&'a str> {
    let (outline, mut names) = (file.outline(), Vec::new());
    let around = std::iter::successors(outline.enclosing(word.start), |inner| outline.parent(inner));
    let spellings = |symbol| toolchain.names_given(file, symbol).unwrap_or_else(|| spellings(symbol));
    let around: Vec<_> = around.filter(|symbol| symbol.kind != Kind::Module).collect();
    let is_in_body = |symbol: &Symbol| symbol.body.as_ref().is_some_and(|body| encloses(&body.range, &word));
    if !loose && around.last().is_some_and(|outermost| file.is_in_callback(outermost.name_range.start)) {
        return names;
    }
    // The members of a new type are reached only through something that names it.
    if let [_, .., outermost] = around[..]
        && !old_names.contains(outermost.name.as_str())
    {
        return spellings(outermost);
    }
    match around.iter().rfind(|symbol| symbol.kind.is_callable()).or(around.first()) {
        Some(function) if function.kind.is_callable() && is_in_body(function) && !file.exposes_body(function) => {}
        Some(symbol) => {
            names.extend(spellings(symbol));
            // A type's users need not spell its fields or its constructor, and its enumerators are no symbols.
            let is_unspelt =
                symbol.kind == Kind::Field || symbol.name == "constructor" || symbol.name.starts_with("__");
            // Nor does what implements an interface spell a method that it lacks.
            let owner = outline.parent(symbol).filter(|owner| is_unspelt || owner.kind == Kind::Interface);
            names.extend(owner.map(|owner| owner.name.as_str()));
            names.extend((symbol.kind == Kind::Enum).then(|| &file.text()[word]));
        }
        None => names.extend(loose.then(|| &file.text()[word])),
    }
    names
}
