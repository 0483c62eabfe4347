//! A source file with its tree.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use tree_sitter::{InputEdit, Node, ParseOptions, Parser, Point, Tree};

use super::interrupt::watched;
use super::language::Masked;
use super::outline::Facts;
use super::{Import, Language, Outline, Oversized, Problem, cxx, nodes, size};
use crate::text::{EncodingError, Source, TextEdit};

#[derive(Debug)]
pub struct Parsed {
    language: &'static Language,
    /// A `.h` file is C or C++ according to what it holds.
    is_header: bool,
    source: Source,
    masked: Option<Masked>,
    tree: Tree,
    /// Its tree is then that of an empty file.
    is_oversized: bool,
    facts: OnceLock<Facts>,
    identifiers: OnceLock<Arc<[Range<usize>]>>,
    pub(super) problems: OnceLock<Vec<Problem>>,
}

impl Parsed {
    /// None when no grammar serves the path, or the file is too large.
    pub fn new(path: &Path, source: Source) -> Option<Self> {
        Self::attempt(path, source)?.within_limits().ok()
    }

    /// None when no grammar serves the path.
    pub fn attempt(path: &Path, source: Source) -> Option<Self> {
        let is_header = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("h"));
        let language = if is_header { cxx::header_language(source.text())? } else { Language::for_path(path)? };
        Some(Self { is_header, ..Self::with_language(language, source) })
    }

    pub fn within_limits(self) -> Result<Self, Oversized> {
        if self.is_oversized { Err(Oversized) } else { Ok(self) }
    }

    pub fn with_language(language: &'static Language, source: Source) -> Self {
        let with_tree = |masked, tree, is_oversized| {
            let (source, (facts, identifiers, problems)) = (source.clone(), Default::default());
            Self { language, is_header: false, source, masked, tree, is_oversized, facts, identifiers, problems }
        };
        let whole = || {
            let masked = language.masked(source.text());
            let tree = parse(language, visible(&source, &masked), None)?;
            Some(with_tree(masked, tree, false)).filter(|parsed| parsed.fits(0..source.text().len()))
        };
        let empty = || with_tree(None, parse(language, b"", None).expect("an empty text is within the limits"), true);
        (source.text().len() <= size::MAX_BYTES).then(whole).flatten().unwrap_or_else(empty)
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
        if self.is_oversized || self.tree.root_node().has_error() {
            return None;
        }
        let masked = self.language.masked(source.text());
        let (old, new) = (visible(&self.source, &self.masked), visible(source, &masked));
        let mut change = Change::between(self.text().as_bytes(), source.text().as_bytes());
        let is_masked = self.masked.is_some() || masked.is_some();
        if is_masked {
            change = change.union(Change::between(old, new));
        }
        let whole = [(change.start..change.old_end, &new[change.start..change.new_end])];
        let each = Vec::from_iter(edit.splices().iter().map(|it| (it.range.clone(), it.text.as_bytes())));
        let (mut old_tree, mut limit) = (self.tree.clone(), old.len());
        // From the last to the first, so that the text before each is still the old one.
        for (range, text) in if is_masked || each.len() == 1 { &whole[..] } else { &each }.iter().rev() {
            // After an edit that ends at a token of no width, such as a dedent, the parser reuses nothing of the rest of
            // the file. So the start of the next token counts as changed too.
            let gap = old[range.end..limit].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            let end = limit.min(range.end + gap + 1);
            old_tree.edit(&input_edit(old, range.start..end, &[*text, &old[range.end..end]].concat()));
            limit = range.start;
        }
        let tree = parse(self.language, new, Some(&old_tree))?;
        if tree.root_node().has_error() {
            return None;
        }
        let reshaped: Vec<_> = old_tree.changed_ranges(&tree).map(|range| range.start_byte..range.end_byte).collect();
        let (source, (facts, identifiers, problems)) = (source.clone(), Default::default());
        let parsed = Self { source, masked, tree, facts, identifiers, problems, ..*self };
        if !parsed.fits(change.start..change.new_end) {
            return None;
        }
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

    pub fn import_at(&self, offset: usize) -> Option<&Import> {
        self.imports().iter().find(|import| import.range.contains(&offset))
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

    /// The bytes of `range` that the grammar was not shown.
    pub fn masked_in(&self, range: Range<usize>) -> impl Iterator<Item = u8> {
        let shown = self.masked.as_ref().and_then(|masked| masked.bytes.get(range.clone())).unwrap_or_default();
        let pairs = self.text().as_bytes().get(range).unwrap_or_default().iter().zip(shown);
        pairs.filter(|(own, shown)| own != shown && !own.is_ascii_whitespace()).map(|(own, _)| *own)
    }

    /// Every name in the code, in file order, and none from a comment or a string.
    pub fn identifiers(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let found = self.identifiers.get_or_init(|| match &self.language.hooks.scanner {
            Some(scanner) => (scanner.identifiers)(self.text()).into(),
            None => self.walk_for_identifiers(|_, _, _| {}),
        });
        let found = found.clone();
        (0..found.len()).map(move |at| found[at].clone())
    }

    /// By the ids of their kinds, in file order, and no deeper than `deepest`. A walk of the whole tree is dear,
    /// so this one finds the identifiers too.
    pub(super) fn nodes_where(&self, deepest: usize, is_wanted: impl Fn(u16) -> bool) -> Vec<Node<'_>> {
        let mut found = Vec::new();
        let identifiers = self.walk_for_identifiers(|node, kind, depth| {
            found.extend((depth <= deepest && is_wanted(kind)).then_some(node))
        });
        if self.language.hooks.scanner.is_none() {
            self.identifiers.get_or_init(|| identifiers);
        }
        found
    }

    fn walk_for_identifiers<'t>(&'t self, mut visit: impl FnMut(Node<'t>, u16, usize)) -> Arc<[Range<usize>]> {
        let (patterns, mut found) = (self.language.patterns(), Vec::new());
        nodes::walk_with_depth(self.tree.root_node(), |node, depth| {
            let kind = node.kind_id();
            visit(node, kind, depth);
            found.extend(patterns.is_identifier(node, kind).then(|| node.byte_range()));
            true
        });
        found.into()
    }

    /// The identifier that holds `offset`, or else the one that ends there.
    pub fn identifier_at(&self, offset: usize) -> Option<Range<usize>> {
        self.identifiers().take_while(|range| range.start <= offset).last().filter(|range| offset <= range.end)
    }
}

fn visible<'a>(source: &'a Source, masked: &'a Option<Masked>) -> &'a [u8] {
    masked.as_ref().map_or(source.text().as_bytes(), |masked| &masked.bytes)
}

/// None for a text that is found to be too large on the way.
fn parse(language: &Language, text: &[u8], old: Option<&Tree>) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let mut ended = language.max_indents.map_or(text.into(), |limit| super::nesting::bounded(text, limit));
    // Some grammars need a line end after a file's last declaration. The tree gives it back.
    let is_lent = text.last().is_some_and(|&last| last != b'\n');
    if is_lent {
        ended.to_mut().push(b'\n');
    }
    let mut tree = watched(|go_on| {
        let (mut read, mut reports) = (|at, _| ended.get(at..).unwrap_or_default(), 0..size::MAX_REPORTS);
        let mut progress = |_: &_| reports.next().map_or(ControlFlow::Break(()), |_| go_on());
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&language.grammar).expect("the grammars are built for this tree-sitter");
            let tree =
                parser.parse_with_options(&mut read, old, Some(ParseOptions::new().progress_callback(&mut progress)));
            // A parse that was stopped is kept, to be resumed.
            parser.reset();
            tree
        })
    })?;
    if is_lent {
        tree.edit(&input_edit(&ended, text.len()..ended.len(), b""));
    }
    Some(tree)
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
