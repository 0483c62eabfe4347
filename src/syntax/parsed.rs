//! A source file with its tree.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use tree_sitter::{InputEdit, Parser, Point, Tree};

use super::language::Masked;
use super::outline::Facts;
use super::{Import, Language, Outline, Problem, cxx, nodes};
use crate::text::{EncodingError, Source, Splice, TextEdit};

#[derive(Debug)]
pub struct Parsed {
    language: &'static Language,
    /// A `.h` file is C or C++ according to what it holds.
    is_header: bool,
    source: Source,
    masked: Option<Masked>,
    tree: Tree,
    facts: OnceLock<Facts>,
    pub(super) problems: OnceLock<Vec<Problem>>,
}

impl Parsed {
    /// None when no grammar serves the path.
    pub fn new(path: &Path, source: Source) -> Option<Self> {
        let is_header = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("h"));
        let language = if is_header { cxx::header_language(source.text())? } else { Language::for_path(path)? };
        Some(Self { is_header, ..Self::with_language(language, source) })
    }

    pub fn with_language(language: &'static Language, source: Source) -> Self {
        let masked = language.masked(source.text());
        let tree = parse(language, visible(&source, &masked), None);
        Self { language, is_header: false, source, masked, tree, facts: OnceLock::new(), problems: OnceLock::new() }
    }

    /// The file after `edit`. Only what the edit can have changed is parsed and queried again.
    pub fn edited(&self, edit: &TextEdit) -> Result<Self, EncodingError> {
        let source = self.source.apply(edit)?;
        let language = self.is_header.then(|| cxx::header_language(source.text())).flatten().unwrap_or(self.language);
        let reused = std::ptr::eq(language, self.language).then(|| self.reparsed(&source, edit)).flatten();
        Ok(reused.unwrap_or_else(|| Self { is_header: self.is_header, ..Self::with_language(language, source) }))
    }

    /// Recovery from an error depends on the old tree, and a verdict must not: so None when there are errors.
    fn reparsed(&self, source: &Source, edit: &TextEdit) -> Option<Self> {
        if self.tree.root_node().has_error() {
            return None;
        }
        let masked = self.language.masked(source.text());
        let (old, new) = (visible(&self.source, &self.masked), visible(source, &masked));
        let mut change = Change::between(self.text().as_bytes(), source.text().as_bytes());
        if masked.is_some() || self.masked.is_some() {
            change = change.union(Change::between(old, new));
        }
        let mut old_tree = self.tree.clone();
        if masked.is_none() && self.masked.is_none() && edit.splices().len() > 1 {
            // From the last to the first, so that the text before each is still the old one.
            for Splice { range, text } in edit.splices().iter().rev() {
                old_tree.edit(&input_edit(old, range.clone(), text.as_bytes()));
            }
        } else {
            old_tree.edit(&input_edit(old, change.start..change.old_end, &new[change.start..change.new_end]));
        }
        let tree = parse(self.language, new, Some(&old_tree));
        if tree.root_node().has_error() {
            return None;
        }
        let reshaped: Vec<_> = old_tree.changed_ranges(&tree).map(|range| range.start_byte..range.end_byte).collect();
        let (source, facts, problems) = (source.clone(), OnceLock::new(), OnceLock::new());
        let parsed = Self { source, masked, tree, facts, problems, ..*self };
        if let Some(updated) = self.facts.get().and_then(|facts| facts.updated(&parsed, change, &reshaped)) {
            parsed.facts.get_or_init(|| updated);
        }
        Some(parsed)
    }

    /// The same file, with another view of its text.
    pub fn with_source(&self, source: Source) -> Self {
        Self { is_header: self.is_header, ..Self::with_language(self.language, source) }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn language(&self) -> &'static Language {
        self.language
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(super) fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| Facts::new(self))
    }

    pub fn outline(&self) -> Outline<'_> {
        Outline::new(self)
    }

    /// Every import in file order, nested and conditional ones too.
    pub fn imports(&self) -> &[Import] {
        &self.facts().imports
    }

    /// Moves `start` back over the masked words that belong to what stands there.
    pub(super) fn with_attached(&self, mut start: usize) -> usize {
        let attached = self.masked.as_ref().map_or(&[][..], |masked| &masked.attached);
        for word in attached[..attached.partition_point(|word| word.end <= start)].iter().rev() {
            if self.skip_trivia(word.end) != start {
                break;
            }
            start = word.start;
        }
        start
    }

    /// Every name in the code, in file order, and none from a comment or a string.
    pub fn identifiers(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        if let Some(scanner) = &self.language.hooks.scanner {
            return (scanner.identifiers)(self.text()).into_iter();
        }
        let (patterns, mut found) = (self.language.patterns(), Vec::new());
        nodes::walk(self.tree.root_node(), |node| {
            if patterns.is_identifier(node) {
                found.push(node.byte_range());
            }
            true
        });
        found.into_iter()
    }

    /// The identifier that holds `offset`, or else the one that ends there.
    pub fn identifier_at(&self, offset: usize) -> Option<Range<usize>> {
        self.identifiers().take_while(|range| range.start <= offset).last().filter(|range| offset <= range.end)
    }
}

fn visible<'a>(source: &'a Source, masked: &'a Option<Masked>) -> &'a [u8] {
    masked.as_ref().map_or(source.text().as_bytes(), |masked| &masked.bytes)
}

fn parse(language: &Language, text: &[u8], old: Option<&Tree>) -> Tree {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let mut ended = language.max_indents.map_or(text.into(), |limit| super::nesting::bounded(text, limit));
    // Some grammars need a line end after a file's last declaration. The tree gives it back.
    let is_lent = text.last().is_some_and(|&last| last != b'\n');
    if is_lent {
        ended.to_mut().push(b'\n');
    }
    let mut tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&language.grammar).expect("the grammars are built for this tree-sitter");
        parser.parse(&ended, old).expect("a parse with a language and no time limit gives a tree")
    });
    if is_lent {
        tree.edit(&input_edit(&ended, text.len()..ended.len(), b""));
    }
    tree
}

/// The one stretch outside which two texts are equal.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub start: usize,
    pub old_end: usize,
    pub new_end: usize,
}

impl Change {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        // Whole chunks compare far faster than single bytes.
        const CHUNK: usize = 256;
        fn equal<T: PartialEq>(left: impl Iterator<Item = T>, right: impl Iterator<Item = T>) -> usize {
            left.zip(right).take_while(|(left, right)| left == right).count()
        }
        let mut start = CHUNK * equal(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
        start += equal(old[start..].iter(), new[start..].iter());
        let (old_rest, new_rest) = (&old[start..], &new[start..]);
        let mut tail = CHUNK * equal(old_rest.rchunks_exact(CHUNK), new_rest.rchunks_exact(CHUNK));
        tail += equal(old_rest.iter().rev().skip(tail), new_rest.iter().rev().skip(tail));
        Self { start, old_end: old.len() - tail, new_end: new.len() - tail }
    }

    fn union(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            old_end: self.old_end.max(other.old_end),
            new_end: self.new_end.max(other.new_end),
        }
    }

    /// Where an offset of the old text lies in the new one.
    pub fn map(self, offset: usize) -> usize {
        if offset >= self.old_end { offset - self.old_end + self.new_end } else { offset.min(self.start) }
    }
}

fn input_edit(old: &[u8], replaced: Range<usize>, new: &[u8]) -> InputEdit {
    let past = |from: Point, text: &[u8]| Point {
        row: from.row + memchr::memchr_iter(b'\n', text).count(),
        column: memchr::memrchr(b'\n', text).map_or(from.column + text.len(), |at| text.len() - at - 1),
    };
    let start = past(Point::default(), &old[..replaced.start]);
    InputEdit {
        start_byte: replaced.start,
        old_end_byte: replaced.end,
        new_end_byte: replaced.start + new.len(),
        start_position: start,
        old_end_position: past(start, &old[replaced]),
        new_end_position: past(start, new),
    }
}
