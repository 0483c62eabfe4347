//! Where a new import or imported name goes, so that what is sorted stays sorted.

use std::ops::Range;

use super::layout::fit::Place;
use super::layout::lines;
use crate::syntax::{Import, ImportKind, ImportRank, Parsed, is_word};
use crate::text::Splice;

/// An import as it is sorted.
pub struct Entry<'f> {
    range: Range<usize>,
    module: &'f str,
    text: &'f str,
    rank: ImportRank,
    kind: ImportKind,
}

impl<'f> Entry<'f> {
    /// `range` is the import's statement, or its line in a group in parentheses.
    pub fn new(file: &'f Parsed, import: &'f Import, range: &Range<usize>) -> Self {
        let (module, text) = (import.module.as_str(), &file.text()[range.clone()]);
        let rank = (file.language().conventions.import_rank)(module, text);
        Self { range: range.clone(), module, text, rank, kind: import.kind }
    }
}

/// Where a statement goes among its peers. `None` where it simply follows the last one.
pub type Placing = fn(&Parsed, &[Entry], &Entry, &str) -> Option<Splice>;

/// Gives what an item is sorted by: a class, and a name within that.
type Order<T> = fn(&T) -> (u8, String);

/// The place of `new` by the first of the orders in which two or more items stand.
fn sorted_index<T>(items: &[T], new: &T, orders: &[Order<T>]) -> Option<usize> {
    let spellings: [fn(String) -> String; 2] = [|name| name, |name| name.to_lowercase()];
    let mut orders = orders.iter().flat_map(|order| spellings.map(|spelling| (order, spelling)));
    orders.find_map(|(order, spelling)| {
        let key = |item| {
            let (class, name) = order(item);
            (class, spelling(name))
        };
        let (keys, new) = (Vec::from_iter(items.iter().map(key)), key(new));
        (keys.len() > 1 && keys.is_sorted()).then(|| keys.partition_point(|key| *key <= new))
    })
}

/// Among names as they are written, which may have `type` before them and an alias after.
pub fn name_index(names: &[&str], new: &str) -> usize {
    fn name(written: &str) -> String {
        written.strip_prefix("type ").unwrap_or(written).split([' ', ':']).next().unwrap_or_default().to_owned()
    }
    // isort puts constants first, and then classes.
    let by_case: Order<&str> = |written| {
        let is_constant = written.len() > 1 && !name(written).contains(char::is_lowercase);
        (u8::from(!is_constant) + u8::from(!written.starts_with(char::is_uppercase)), name(written))
    };
    let types_last: Order<&str> = |written| (written.starts_with("type ").into(), name(written));
    sorted_index(names, &new, &[|written| (0, name(written)), by_case, types_last]).unwrap_or(names.len())
}

fn index_in<'f>(group: &[Entry<'f>], new: &Entry<'f>) -> Option<usize> {
    // What a header defines can matter to those below it, so one of another form is not sorted in.
    if new.kind == ImportKind::Include && group.iter().all(|old| old.rank != new.rank) {
        return None;
    }
    let orders: [Order<Entry>; 4] = [
        |entry| (entry.rank.form, entry.module.to_owned()),
        |entry| (0, entry.module.to_owned()),
        |entry| (entry.rank.origin as u8 * 16 + entry.rank.form, entry.module.to_owned()),
        |entry| (0, entry.text.to_owned()),
    ];
    sorted_index(group, new, &orders)
}

/// Runs of imports with nothing but comments between them.
fn groups<'e, 'f>(file: &Parsed, entries: &'e [Entry<'f>]) -> Vec<&'e [Entry<'f>]> {
    let are_adjacent = |above: &Entry, below: &Entry| {
        let next = file.source().next_line(lines::end_of(file, above.range.end));
        next == file.source().line_start(file.with_leading_comment(below.range.start))
            && [above, below].iter().all(|entry| stands_free(file, entry))
    };
    entries.chunk_by(are_adjacent).collect()
}

fn stands_free(file: &Parsed, entry: &Entry) -> bool {
    lines::is_alone(file, &entry.range) && !file.is_decorated(&entry.range)
}

/// The group with imports of the same origin and the most alike modules; of equals, the last.
fn likest<'e, 'f>(groups: &[&'e [Entry<'f>]], new: &Entry<'f>) -> Option<&'e [Entry<'f>]> {
    let segments = |module| str::split(module, |mark| !is_word(mark) && mark != '-').filter(|word| !word.is_empty());
    let likeness = |old: &Entry<'f>| {
        let shared = segments(old.module).zip(segments(new.module)).take_while(|(old, new)| old == new).count();
        (old.rank.origin == new.rank.origin).then_some(shared)
    };
    groups.iter().copied().max_by_key(|group| group.iter().map(likeness).max())
}

/// So that what is sorted stays so.
pub fn among_statements(file: &Parsed, entries: &[Entry], new: &Entry, text: &str) -> Option<Splice> {
    let groups = groups(file, entries);
    let (group, last) = (likest(&groups, new)?, groups.last()?);
    // Below the last one, it could spoil that group's order.
    let index = index_in(group, new).or_else(|| index_in(last, new).map(|_| group.len()))?;
    Some(insertion(file, group, index, text))
}

/// With the statements of its origin, or in a group of its own, also where the file shows no order yet.
pub fn by_origin(file: &Parsed, entries: &[Entry], new: &Entry, text: &str) -> Option<Splice> {
    let groups = groups(file, entries);
    let group = likest(&groups, new).filter(|_| new.kind != ImportKind::Include)?;
    if group.iter().any(|old| old.rank.origin == new.rank.origin) {
        let is_first = matches!(group, [only] if (new.rank.form, new.module) < (only.rank.form, only.module));
        let index = index_in(group, new).unwrap_or(if is_first { 0 } else { group.len() });
        return Some(insertion(file, group, index, text));
    }
    let is_mixed = |group: &&[Entry]| group.iter().any(|old| old.rank.origin != group[0].rank.origin);
    let (gap, earlier) = (usize::from(!groups.iter().any(is_mixed)), |old: &&Entry| old.rank.origin < new.rank.origin);
    Some(match entries.iter().rfind(earlier) {
        Some(above) => lines::below(file, above.range.end, gap, text),
        None => lines::above(file, start_of(file, groups[0]), text, gap),
    })
}

/// Among the lines in one pair of parentheses. Imports of another origin get a group of their own.
pub fn among_lines(file: &Parsed, entries: &[Entry], new: &Entry, text: &str) -> Option<Splice> {
    let (first, last) = (entries.first()?, entries.last().filter(|last| file.ends_code_line(last.range.end))?);
    let (group, text) = (likest(&groups(file, entries), new)?, Place::at(file, last.range.start).statements(text));
    Some(match group.iter().any(|old| old.rank.origin == new.rank.origin) {
        true => insertion(file, group, index_in(group, new).unwrap_or(group.len()), &text),
        false if new.rank.origin < first.rank.origin && stands_free(file, first) => {
            lines::above(file, file.with_leading_comment(first.range.start), &text, 1)
        }
        false => lines::below(file, last.range.end, 1, &text),
    })
}

fn insertion(file: &Parsed, group: &[Entry], index: usize, text: &str) -> Splice {
    match index.checked_sub(1) {
        Some(previous) => lines::below(file, group[previous].range.end, 0, text),
        None => lines::above(file, start_of(file, group), text, 0),
    }
}

/// A comment above a group heads the group or the file, unless it silences a tool for the next line.
fn start_of(file: &Parsed, group: &[Entry]) -> usize {
    const SILENCERS: [&str; 5] = ["ignore", "disable-next", "expect-error", "nolint", "noinspection"];
    let first = group[0].range.start;
    let line = file.leading_comment(first).map(|comment| comment.start.max(file.source().line_start(comment.end)));
    let silences = |&line: &usize| SILENCERS.iter().any(|word| file.text()[line..first].to_lowercase().contains(word));
    line.filter(silences).unwrap_or(first)
}
