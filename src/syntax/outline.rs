//! The symbols of a file, their paths, and how they are kept current through edits.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::extract::extract;
use super::literal::{is_word, quoted};
use super::parsed::Change;
use super::symbol::{Role, encloses, touches};
use super::{Import, Kind, Parsed, Symbol};

/// What the query found in a file.
#[derive(Debug)]
pub(super) struct Facts {
    /// The listed symbols in file order, then the others in file order.
    symbols: Vec<Symbol>,
    listed: usize,
    pub imports: Vec<Import>,
    /// For each symbol whose path does not select it alone, which match it is.
    ordinals: OnceLock<HashMap<usize, usize>>,
}

impl Facts {
    pub fn new(parsed: &Parsed) -> Self {
        let (symbols, imports) = extract(parsed, 0..parsed.text().len());
        Self::linked(parsed, symbols, imports)
    }

    /// The facts of `parsed`, with only the surroundings of the change queried. None where that would not do.
    pub fn updated(&self, parsed: &Parsed, change: Change, reshaped: &[Range<usize>]) -> Option<Self> {
        if parsed.language().is_data() {
            return None;
        }
        let (mut symbols, mut imports) = (self.symbols.clone(), self.imports.clone());
        let ranges =
            symbols.iter_mut().flat_map(Symbol::ranges_mut).chain(imports.iter_mut().flat_map(Import::ranges_mut));
        ranges.for_each(|range| *range = change.map(range.start)..change.map(range.end));

        let dirty = reshaped.iter().fold(change.start..change.new_end, span);
        // A definition reaches beyond its node, so the neighbours' may have changed too.
        let names = || symbols.iter().map(|symbol| symbol.name_range.start);
        let previous = names().filter(|&at| at < dirty.start).max().unwrap_or(0);
        let next = names().filter(|&at| at > dirty.end).min().unwrap_or(parsed.text().len());
        // Whether a key is a symbol depends on the variable that holds it, and one keyword can declare several.
        let is_whole =
            |symbol: &&Symbol| symbol.kind.is_value() || symbol.value.is_some() && !touches(&symbol.inside(), &dirty);
        let values = symbols.iter().filter(is_whole).map(|symbol| &symbol.range);
        let window = values.filter(|range| touches(range, &(previous..next))).fold(previous..next, span);

        let (found, found_imports) = extract(parsed, window.clone());
        let sticks_out = |symbol: &Symbol| {
            symbol.kind.is_value() && touches(&symbol.range, &dirty) && !encloses(&window, &symbol.range)
        };
        if found.iter().any(sticks_out) {
            return None;
        }
        symbols.retain(|symbol| !touches(&symbol.node.range, &window));
        symbols.extend(found);
        symbols.sort_by_key(file_order);
        imports.retain(|import| !touches(&import.range, &window));
        imports.extend(found_imports.into_iter().filter(|import| touches(&import.range, &window)));
        imports.sort_by_key(|import| import.entry.start);
        Some(Self::linked(parsed, symbols, imports))
    }

    fn linked(parsed: &Parsed, mut symbols: Vec<Symbol>, imports: Vec<Import>) -> Self {
        let hooks = &parsed.language().hooks;
        link_parents(&mut symbols);
        if let Some(relate) = hooks.relate {
            relate(&mut symbols);
        }
        let listed = move_listed_first(&mut symbols);
        let imports = hooks.scanner.as_ref().map_or(imports, |scanner| (scanner.imports)(parsed));
        Self { symbols, listed, imports, ordinals: OnceLock::new() }
    }
}

fn span(left: Range<usize>, right: &Range<usize>) -> Range<usize> {
    left.start.min(right.start)..left.end.max(right.end)
}

pub(super) fn file_order(symbol: &Symbol) -> (usize, Reverse<usize>, usize) {
    (symbol.node.range.start, Reverse(symbol.node.range.end), symbol.name_range.start)
}

/// Also settles what depends on the parent: an element's number, and whether a function is a method.
fn link_parents(symbols: &mut [Symbol]) {
    let mut open: Vec<(usize, Range<usize>)> = Vec::new();
    let mut elements: HashMap<Option<usize>, usize> = HashMap::new();
    for index in 0..symbols.len() {
        while open.pop_if(|(_, inside)| !encloses(inside, &symbols[index].node.range)).is_some() {}
        let parent = open.last().map(|(parent, _)| *parent);
        let in_type = parent.is_some_and(|parent| symbols[parent].kind.is_type());
        let symbol = &mut symbols[index];
        symbol.parent = parent;
        match symbol.kind {
            Kind::Function if in_type => symbol.kind = Kind::Method,
            Kind::Variable if in_type => symbol.kind = Kind::Field,
            _ => {}
        }
        if symbol.is_element() {
            let count = elements.entry(parent).or_default();
            symbol.name = format!("[{count}]");
            *count += 1;
        }
        // A typedef and its struct have the same members, which go to the first of the two.
        if !symbol.inside().is_empty() && open.last().is_none_or(|(_, inside)| *inside != symbol.inside()) {
            open.push((index, symbol.inside()));
        }
    }
}

/// Returns how many symbols are listed.
fn move_listed_first(symbols: &mut Vec<Symbol>) -> usize {
    let mut is_listed: Vec<bool> =
        symbols.iter().map(|symbol| matches!(symbol.role, Role::Listed | Role::Table)).collect();
    for (index, symbol) in symbols.iter().enumerate().rev() {
        if let Some(parent) = symbol.parent {
            is_listed[parent] |= is_listed[index];
        }
    }
    let listed = is_listed.iter().filter(|&&listed| listed).count();
    if listed < symbols.len() {
        let mut next = [listed, 0];
        let mut place = |listed: &bool| {
            next[usize::from(*listed)] += 1;
            next[usize::from(*listed)] - 1
        };
        let places: Vec<usize> = is_listed.iter().map(&mut place).collect();
        symbols.iter_mut().for_each(|symbol| symbol.parent = symbol.parent.map(|parent| places[parent]));
        let mut is_listed = is_listed.into_iter();
        let unlisted: Vec<Symbol> = symbols.extract_if(.., |_| is_listed.next() == Some(false)).collect();
        symbols.extend(unlisted);
    }
    listed
}

#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub(super) parsed: &'a Parsed,
    facts: &'a Facts,
}

impl<'a> Outline<'a> {
    pub(super) fn new(parsed: &'a Parsed) -> Self {
        Self { parsed, facts: parsed.facts() }
    }

    /// In file order. Plain items of arrays, and plain keys of literals in code, are left out.
    pub fn symbols(self) -> &'a [Symbol] {
        &self.facts.symbols[..self.facts.listed]
    }

    /// Whatever a target can name, listed or not.
    pub fn targets(self) -> impl Iterator<Item = &'a Symbol> + Clone {
        let (listed, unlisted) = self.facts.symbols.split_at(self.facts.listed);
        listed.iter().chain(unlisted.iter().filter(|symbol| symbol.role != Role::Local))
    }

    pub fn parent(self, symbol: &Symbol) -> Option<&'a Symbol> {
        self.facts.symbols.get(symbol.parent?)
    }

    /// The members of a symbol, or the top-level symbols, in file order.
    pub fn members(self, parent: Option<&Symbol>) -> Vec<&'a Symbol> {
        let index = parent.and_then(|parent| self.index_of(parent));
        let mut members: Vec<_> = self.targets().filter(|symbol| symbol.parent == index).collect();
        members.sort_by_key(|symbol| file_order(symbol));
        members
    }

    fn index_of(self, symbol: &Symbol) -> Option<usize> {
        let symbols = &self.facts.symbols;
        symbols.element_offset(symbol).or_else(|| symbols.iter().position(|own| own == symbol))
    }

    /// The innermost symbol whose definition holds `offset`.
    pub fn enclosing(self, offset: usize) -> Option<&'a Symbol> {
        self.symbols().iter().filter(|symbol| symbol.range.contains(&offset)).min_by_key(|symbol| symbol.range.len())
    }

    /// The segments of a symbol's path from its name outwards, each with the symbol that it comes from.
    pub(super) fn segments_outwards(self, symbol: &'a Symbol) -> impl Iterator<Item = (&'a str, &'a Symbol)> {
        std::iter::successors(Some(symbol), move |inner| self.parent(inner)).flat_map(move |each| {
            let name = each.scope.as_ref().filter(|_| !std::ptr::eq(each, symbol)).unwrap_or(&each.name);
            std::iter::once(name).chain(each.owner.iter().rev()).map(move |segment| (segment.as_str(), each))
        })
    }

    /// The dotted path, which twins share.
    pub fn path(self, symbol: &Symbol) -> String {
        self.spell(symbol, true)
    }

    fn spell(self, symbol: &Symbol, with_quotes: bool) -> String {
        let segments: Vec<_> = self.segments_outwards(symbol).collect();
        let mut path = String::new();
        for &(segment, from) in segments.iter().rev() {
            if !path.is_empty() && !is_index(segment) {
                path.push('.');
            }
            let is_key = from.kind == Kind::Key || self.parsed.text()[from.name_range.start..].starts_with(['"', '\'']);
            let is_plain = !segment.is_empty() && segment.chars().all(|c| is_word(c) || matches!(c, '-' | '/' | '@'));
            if is_key && !is_plain && !is_index(segment) && (with_quotes || segment.is_empty()) {
                path.push_str(&quoted(segment));
            } else {
                path.push_str(segment);
            }
        }
        path
    }

    /// A target that selects exactly this symbol.
    pub fn target(self, symbol: &Symbol) -> String {
        self.target_at(self.path(symbol), symbol)
    }

    /// The same, for a caller who has the symbol's path.
    pub fn target_at(self, path: String, symbol: &Symbol) -> String {
        let ordinals = self.facts.ordinals.get_or_init(|| self.ordinals());
        match self.index_of(symbol).and_then(|index| ordinals.get(&index)) {
            Some(ordinal) => format!("{path}#{ordinal}"),
            None => path,
        }
    }

    fn ordinals(self) -> HashMap<usize, usize> {
        // The path `a.b` also matches the key `"a.b"`, but not the other way round.
        let mut matches: HashMap<String, Vec<(&Symbol, bool)>> = HashMap::new();
        // Two paths can only match if they end alike, and most names stand once in their file.
        let ending = |symbol: &'a Symbol| symbol.name.trim_matches('"').rsplit(['.', '[']).next();
        let mut counts = foldhash::HashMap::<_, usize>::default();
        self.targets().for_each(|symbol| *counts.entry(ending(symbol)).or_default() += 1);
        for symbol in self.targets().filter(|symbol| counts[&ending(symbol)] > 1) {
            let (path, loose) = (self.path(symbol), self.spell(symbol, false));
            if loose != path {
                matches.entry(loose).or_default().push((symbol, false));
            }
            matches.entry(path).or_default().push((symbol, true));
        }
        let mut ordinals = HashMap::new();
        for mut twins in matches.into_values().filter(|twins| twins.len() > 1) {
            twins.sort_by_key(|(symbol, _)| file_order(symbol));
            let own = twins.iter().zip(1..).filter(|((_, is_own_path), _)| *is_own_path);
            ordinals.extend(own.filter_map(|((symbol, _), ordinal)| Some((self.index_of(symbol)?, ordinal))));
        }
        ordinals
    }
}

/// Whether a segment numbers an item of an array.
pub fn is_index(segment: &str) -> bool {
    segment
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .is_some_and(|number| number.parse::<usize>().is_ok())
}
