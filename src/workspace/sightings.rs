//! What the client last saw of the symbols that it read, so that it never overwrites a change that it does not know.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::files::Draft;
use crate::syntax::{Depth, Parsed, Symbol, encloses};

/// What a step can overwrite. The signature counts apart, since replacing it leaves the body alone.
const PARTS: [Depth; 2] = [Depth::Full, Depth::Signature];

/// By a symbol's path and part. Overloads share a path, so each has several texts.
type Hashes = HashMap<(String, Depth), HashSet<blake3::Hash>>;

#[derive(Default)]
pub struct Sightings(Mutex<HashMap<PathBuf, Hashes>>);

impl Sightings {
    /// Notes that the client was shown a symbol, with all that lies in it.
    pub fn note(&self, file: &Path, parsed: &Parsed, symbol: &Symbol, depth: Depth) {
        self.note_all(file, parsed, &[symbol], depth);
    }

    /// The same for several that lie apart, in file order.
    pub fn note_all(&self, file: &Path, parsed: &Parsed, symbols: &[&Symbol], depth: Depth) {
        let is_inside = |inner: &&Symbol| {
            let before = symbols.partition_point(|outer| outer.range.start <= inner.range.start);
            symbols[..before].last().is_some_and(|outer| encloses(&outer.range, &inner.range))
        };
        let shown: Vec<_> = parsed.outline().targets().filter(is_inside).collect();
        let names: HashSet<_> = shown.iter().map(|symbol| &symbol.name).collect();
        let present = texts_of(parsed, parsed.outline().targets().filter(|symbol| names.contains(&symbol.name)));
        let is_shown = |inner: &Symbol, part| match depth {
            Depth::Full => true,
            Depth::Interface => part == Depth::Signature,
            Depth::Signature => part == Depth::Signature && symbols.contains(&inner),
        };
        let mut files = self.0.lock();
        let seen = files.entry(file.to_owned()).or_default();
        for (inner, part) in shown.into_iter().flat_map(|inner| PARTS.map(|part| (inner, part))) {
            let key = (parsed.outline().path(inner), part);
            let twins = &present[&key];
            // What was not shown is taken as it stood at the first read.
            let texts = seen.entry(key).or_insert_with(|| twins.clone());
            if is_shown(inner, part) {
                texts.retain(|text| twins.contains(text));
                texts.insert(digest(parsed, inner, part));
            }
        }
    }

    /// The client knows its own edit, but does not learn of another's by it.
    pub(super) fn follow(&self, draft: &Draft) {
        let mut files = self.0.lock();
        let mut followed = Vec::new();
        for (path, candidate) in draft.candidates() {
            let seen = draft.earlier_path(path).and_then(|earlier| files.get(&**earlier));
            let before = draft.earlier_self(path).and_then(|file| file.parsed());
            if let (Some(seen), Some(before), Some(after)) = (seen, before, candidate.parsed()) {
                followed.push((path.to_path_buf(), carried_over(seen, before, after)));
            }
        }
        draft.paths().for_each(|path| drop(files.remove(&**path)));
        files.extend(followed);
    }

    pub(super) fn knows(&self, file: &Path) -> bool {
        self.0.lock().contains_key(file)
    }

    pub(super) fn is_outdated(&self, file: &Path, parsed: &Parsed, symbol: &Symbol, part: Depth) -> bool {
        let files = self.0.lock();
        let seen = files.get(file).and_then(|seen| seen.get(&(parsed.outline().path(symbol), part)));
        seen.is_some_and(|texts| !texts.contains(&digest(parsed, symbol, part)))
    }
}

fn carried_over(seen: &Hashes, before: &Parsed, after: &Parsed) -> Hashes {
    let paths: HashSet<_> = seen.keys().map(|(path, _)| path).collect();
    let [before, mut after] = [before, after].map(|parsed| {
        texts_of(parsed, parsed.outline().targets().filter(|symbol| paths.contains(&parsed.outline().path(symbol))))
    });
    let carry = |(key, texts): (&(String, Depth), &HashSet<_>)| {
        let was_current = before.get(key).is_none_or(|present| present.is_subset(texts));
        Some((key.clone(), if was_current { after.remove(key)? } else { texts.clone() }))
    };
    seen.iter().filter_map(carry).collect()
}

/// The symbol too.
pub(super) fn within<'a>(parsed: &'a Parsed, symbol: &'a Symbol) -> impl Iterator<Item = &'a Symbol> {
    parsed.outline().targets().filter(|inner| encloses(&symbol.range, &inner.range))
}

fn texts_of<'a>(parsed: &Parsed, symbols: impl Iterator<Item = &'a Symbol>) -> Hashes {
    let mut texts = Hashes::new();
    for (symbol, part) in symbols.flat_map(|symbol| PARTS.map(|part| (symbol, part))) {
        texts.entry((parsed.outline().path(symbol), part)).or_default().insert(digest(parsed, symbol, part));
    }
    texts
}

fn digest(parsed: &Parsed, symbol: &Symbol, part: Depth) -> blake3::Hash {
    blake3::hash(parsed.read(symbol, part).as_bytes())
}
