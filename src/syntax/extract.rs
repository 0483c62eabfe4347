//! Runs a language's query, and turns its matches into symbols and imports.
//!
//! A pattern captures an item under its kind (`@function`, `@key`, `@element`, ...) and the item's `@name`. Its
//! parts are taken from the fields `body`, `parameters` and `value`, unless one of that name is captured.
//! `@owner` qualifies the name, and `@scope` names the type that the item's members belong to. An `@import` has a
//! module (`@from`), and an `@entry` where a statement can hold several. For one name, the first pattern wins.

use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, Query, QueryCursor, QueryCursorOptions, QueryMatch, StreamingIterator};

use super::interrupt::watched;
use super::literal::unquoted;
use super::nodes::{children, is_comment, parts};
use super::starts::Starts;
use super::symbol::{Role, encloses, touches};
use super::{Blocks, Body, BodyForm, Import, Kind, Language, Parsed, Symbol};

/// Nothing deeper is a symbol. The query's cost grows with the square of the depth.
const DEEPEST: u32 = 400;

#[derive(Clone, Copy, PartialEq)]
enum Capture {
    Item(Kind),
    Element,
    Import,
    Name,
    Owner,
    Scope,
    Body,
    Parameters,
    Value,
    From,
    Entry,
    /// Only there for a predicate.
    Other,
}

pub(super) struct Patterns {
    query: Query,
    starts: Option<Starts>,
    captures: Vec<Capture>,
    identifiers: Vec<bool>,
}

impl Patterns {
    pub fn compile(language: &Language) -> Self {
        let query = Query::new(&language.grammar, language.query).expect("a test compiles every query");
        let capture = |name: &&str| match *name {
            "element" => Capture::Element,
            "import" => Capture::Import,
            "name" => Capture::Name,
            "owner" => Capture::Owner,
            "scope" => Capture::Scope,
            "body" => Capture::Body,
            "parameters" => Capture::Parameters,
            "value" => Capture::Value,
            "from" => Capture::From,
            "entry" => Capture::Entry,
            name => name.parse().map_or(Capture::Other, Capture::Item),
        };
        let is_identifier = |id| {
            let kind = language.grammar.node_kind_for_id(id as u16).unwrap_or_default();
            kind.contains("identifier") || language.nodes.identifiers.0.contains(&kind)
        };
        let captures = query.capture_names().iter().map(capture).collect();
        let starts = Starts::of(&language.grammar, &query, language.query);
        Self {
            query,
            starts,
            captures,
            identifiers: (0..language.grammar.node_kind_count()).map(is_identifier).collect(),
        }
    }

    pub fn is_identifier(&self, node: Node, kind: u16) -> bool {
        self.identifiers.get(usize::from(kind)) == Some(&true) && node.child_count() == 0 && !node.is_missing()
    }
}

/// A match on its way to becoming a symbol.
pub(super) struct Found<'t> {
    pub kind: Kind,
    pub item: Node<'t>,
    /// The item itself, for an element.
    pub name: Node<'t>,
    /// The name, where it is not the text of its node.
    pub spelling: Option<String>,
    pub owner: Vec<String>,
    pub scope: Option<Node<'t>>,
    pub parameters: Option<Node<'t>>,
    pub body: Option<Node<'t>>,
    pub value: Option<Node<'t>>,
    /// The definition's end, where that lies beyond its node.
    pub end: Option<usize>,
    pub is_element: bool,
    /// Inside a function, and not in a type of that function.
    pub is_local: bool,
}

/// For a language in which only classes have fields: they are symbols even where the class is none, for want of a name.
pub(super) fn keep_fields<'t>(_: &Parsed, found: Found<'t>) -> Option<Found<'t>> {
    Some(Found { is_local: found.is_local && found.kind != Kind::Field, ..found })
}

struct Match<'t> {
    what: Capture,
    item: Node<'t>,
    pattern: usize,
    captured: Vec<(Capture, Node<'t>)>,
}

impl<'t> Match<'t> {
    fn get(&self, wanted: Capture) -> Option<Node<'t>> {
        self.captured.iter().find(|(capture, _)| *capture == wanted).map(|(_, node)| *node)
    }

    /// What tells the matches of one item apart.
    fn subject(&self) -> Node<'t> {
        self.get(Capture::Name).or(self.get(Capture::Entry)).unwrap_or(self.item)
    }
}

/// Shows `visit` the items that touch `window`, each with its match, until it has seen enough.
fn search<'t>(parsed: &'t Parsed, window: &Range<usize>, mut visit: impl FnMut(Match<'t>) -> ControlFlow<()>) {
    let (patterns, root) = (parsed.language().patterns(), parsed.tree().root_node());
    let (tops, depth) = match patterns.starts.as_ref().filter(|_| window.len() == parsed.text().len()) {
        Some(starts) => (parsed.nodes_where(DEEPEST as usize, |kind| starts.has(kind)), 0),
        None => (vec![root], DEEPEST),
    };
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(depth)).set_byte_range(window.start.saturating_sub(1)..window.end + 1);
    let item_of = |each: &QueryMatch<'_, 't>| {
        let captured: Vec<_> = each.captures().iter().map(|c| (patterns.captures[c.index as usize], c.node)).collect();
        let &(what, item) =
            captured.iter().find(|(what, _)| matches!(what, Capture::Item(_) | Capture::Element | Capture::Import))?;
        let counts = touches(&item.byte_range(), window) && !item.is_extra();
        counts.then_some(Match { what, item, pattern: each.pattern_index, captured })
    };
    watched(|go_on| {
        for (count, top) in tops.into_iter().enumerate() {
            // The search at one node is too short to report its progress.
            if count % 256 == 0 && go_on().is_break() {
                return;
            }
            let mut progress = |_: &_| go_on();
            let options = QueryCursorOptions::new().progress_callback(&mut progress);
            let mut found = cursor.matches_with_options(&patterns.query, top, parsed.text().as_bytes(), options);
            while let Some(each) = found.next() {
                if item_of(each).is_some_and(|item| visit(item).is_break()) {
                    return;
                }
            }
        }
    });
}

pub(super) fn has_more_items_than(parsed: &Parsed, window: &Range<usize>, limit: usize) -> bool {
    let mut count = 0;
    search(parsed, window, |_| {
        count += 1;
        if count > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    count > limit
}

fn matches<'t>(parsed: &'t Parsed, window: &Range<usize>) -> Vec<Match<'t>> {
    let mut found = Vec::new();
    search(parsed, window, |each| {
        found.push(each);
        ControlFlow::Continue(())
    });
    let order = |each: &Match| (each.item.start_byte(), Reverse(each.item.end_byte()), each.subject().start_byte());
    found.sort_by_cached_key(|each| (order(each), each.pattern));
    found.dedup_by_key(|each| (each.subject().id(), each.what == Capture::Import, each.what == Capture::Element));
    found
}

/// A symbol whose members are being read.
struct Open {
    inside: Range<usize>,
    /// Its whole node, if it is a function or has a body.
    frame: Option<Range<usize>>,
    kind: Kind,
    role: Role,
    collection: Option<usize>,
}

impl Open {
    fn new(symbol: &Symbol, collection: Option<usize>) -> Self {
        let frame = (symbol.kind.is_callable() || symbol.body.is_some()).then(|| symbol.node.range.clone());
        Self { inside: symbol.inside(), frame, kind: symbol.kind, role: symbol.role, collection }
    }

    /// What is declared among parameters, defaults or decorators is no symbol.
    fn has_in_header(&self, item: &Range<usize>) -> bool {
        let is_outside_body = item.end <= self.inside.start || self.inside.end <= item.start;
        is_outside_body && self.frame.as_ref().is_some_and(|frame| encloses(frame, item) && frame != item)
    }
}

/// The symbols and imports whose nodes touch `window`, in file order and not yet linked to their parents.
pub(super) fn extract(parsed: &Parsed, window: Range<usize>) -> (Vec<Symbol>, Vec<Import>) {
    let (mut symbols, mut imports) = (Vec::new(), Vec::new());
    let mut ancestors = vec![parsed.tree().root_node()];
    let mut open: Vec<Open> = Vec::new();
    for each in matches(parsed, &window) {
        let item = each.item.byte_range();
        while open.pop_if(|outer| !encloses(&outer.inside, &item) && !outer.has_in_header(&item)).is_some() {}
        if open.last().is_some_and(|outer| outer.has_in_header(&item)) {
            continue;
        }
        descend(&mut ancestors, each.item);
        if each.what == Capture::Import {
            let (from, entry) = (each.get(Capture::From), each.get(Capture::Entry));
            imports.extend(from.map(|from| Import::new(parsed, each.item, from, entry, &ancestors, !open.is_empty())));
        } else if let Some((symbol, collection)) = symbol(parsed, &each, &ancestors, open.last()) {
            open.push(Open::new(&symbol, collection));
            symbols.push(symbol);
        }
    }
    (symbols, imports)
}

/// Makes `ancestors` those of `item`. Asking each node for its parent would start at the root every time.
fn descend<'t>(ancestors: &mut Vec<Node<'t>>, item: Node<'t>) {
    let is_above =
        |node: &Node| encloses(&node.byte_range(), &item.byte_range()) && node.byte_range() != item.byte_range();
    ancestors.truncate(ancestors.iter().rposition(is_above).unwrap_or(0) + 1);
    while let Some(child) = ancestors.last().and_then(|node| node.child_with_descendant(item)).filter(|c| *c != item) {
        ancestors.push(child);
    }
}

fn symbol(parsed: &Parsed, each: &Match, ancestors: &[Node], outer: Option<&Open>) -> Option<(Symbol, Option<usize>)> {
    let language = parsed.language();
    let mut below_outer =
        ancestors.iter().rev().take_while(|n| outer.is_none_or(|o| encloses(&o.inside, &n.byte_range())));
    let is_local = outer.is_some_and(|outer| outer.kind.is_callable() || outer.role == Role::Local)
        || below_outer.any(|node| language.nodes.closures.has(*node));
    let (item, is_element) = (each.item, each.what == Capture::Element);
    let field = |name| item.child_by_field_name(name).filter(|_| !is_element);
    let mut found = Found {
        kind: if let Capture::Item(kind) = each.what { kind } else { Kind::Key },
        item,
        name: each.subject(),
        spelling: None,
        owner: each.get(Capture::Owner).map(|owner| path_segments(parsed.text_of(owner))).unwrap_or_default(),
        scope: each.get(Capture::Scope),
        parameters: each.get(Capture::Parameters).or_else(|| field("parameters")),
        body: each.get(Capture::Body).or_else(|| field("body")),
        value: each.get(Capture::Value).or_else(|| field("value")).or(is_element.then_some(item)),
        end: None,
        is_element,
        is_local,
    };
    if let Some(refine) = language.hooks.refine {
        found = refine(parsed, found)?;
    }
    let held = found.value.filter(|_| found.kind.is_value()).and_then(|value| parsed.peel(value));
    let closure = held.filter(|held| language.nodes.closures.has(*held));
    if let Some(closure) = closure.filter(|_| !found.is_element) {
        let field = |name| closure.child_by_field_name(name);
        let declared = || field("declarator")?.child_by_field_name("parameters");
        found.parameters = field("parameters").or_else(|| field("parameter")).or_else(declared);
        found.body = field("body").or(Some(closure));
        found.kind = if found.kind == Kind::Variable { Kind::Function } else { Kind::Method };
        found.value = Some(closure);
    }
    let collection = held.filter(|_| closure.is_none()).map(|collection| collection.id());
    let is_member =
        outer.is_some_and(|outer| outer.collection.is_some() && outer.collection == ancestors.last().map(Node::id));
    let role = match found.kind {
        Kind::Key if found.is_element && found.name != item => Role::Table,
        Kind::Key if found.is_element && (language.is_data() || is_member && !is_local) => Role::Element,
        Kind::Key if language.is_data() => Role::Listed,
        Kind::Key if found.is_element => return None,
        Kind::Key if is_member && !is_local => Role::Entry,
        kind if kind.is_value() && (found.is_local || kind == Kind::Key) => collection.map(|_| Role::Local)?,
        _ => Role::Listed,
    };
    Some((complete(parsed, found, role, ancestors)?, collection))
}

fn complete(parsed: &Parsed, found: Found, role: Role, ancestors: &[Node]) -> Option<Symbol> {
    let name_start = found.name.start_byte();
    let name_range =
        if found.name == found.item && found.is_element { name_start..name_start } else { found.name.byte_range() };
    let written =
        parsed.text().get(name_range.clone()).filter(|_| !found.name.is_missing() && !found.name.is_error())?;
    Some(Symbol {
        range: definition(parsed, &found, ancestors),
        name_range,
        body: parsed.language().hooks.body.unwrap_or(body)(parsed, &found),
        name: found.spelling.unwrap_or_else(|| unquoted(written).into_owned()),
        kind: found.kind,
        parent: None,
        owner: found.owner,
        scope: found.scope.and_then(|scope| path_segments(parsed.text_of(scope)).pop()),
        role,
        node: found.item.into(),
        parameters: found.parameters.map(Into::into),
        value: found.value.map(Into::into),
    })
}

/// The names in a written type or qualifier: `&'a mut geo::Box<T>` gives `geo` and `Box`.
pub(super) fn path_segments(written: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let outside_brackets = |&character: &char| {
        let was_outside = depth == 0;
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0
    };
    let plain: String = written.chars().filter(outside_brackets).collect();
    let last_word =
        |segment: &str| segment.rsplit(|c| !super::is_word(c)).find(|word| !word.is_empty()).map(str::to_owned);
    plain
        .split(['.', ':'])
        .filter_map(last_word)
        .filter(|word| !matches!(&**word, "prototype" | "this" | "self"))
        .collect()
}

fn definition(parsed: &Parsed, found: &Found, ancestors: &[Node]) -> Range<usize> {
    let (language, source) = (parsed.language(), parsed.source());
    // A declaration in parentheses is a group, of which each line is a definition.
    let is_group = |node: &Node| node.child(1).is_some_and(|second| second.kind() == "(");
    let wrappers = ancestors.iter().rev().take_while(|node| language.nodes.wrappers.has(**node) && !is_group(node));
    let outermost = if found.is_element { found.item } else { wrappers.last().copied().unwrap_or(found.item) };
    let mut start = outermost.start_byte();
    if !language.nodes.decorators.0.is_empty() && !language.nodes.wrappers.has(outermost) && found.kind != Kind::Key {
        let before = std::iter::successors(outermost.prev_sibling(), Node::prev_sibling).filter(|n| !is_comment(*n));
        start = before.take_while(|node| language.nodes.decorators.has(*node)).last().map_or(start, |n| n.start_byte());
    }
    let mut end = match found.end {
        Some(end) => end,
        None if language.is_data() => parsed.content_end(outermost),
        None => source.text_before(parsed.text().floor_char_boundary(outermost.end_byte())),
    };
    let next = source.text_after(end);
    let is_open = language.conventions.semicolons && !parsed.text()[..end].ends_with(';');
    if is_open && parsed.text()[next..].starts_with(';') && (!source.starts_line(next) || source.ends_line(next + 1)) {
        end = next + 1;
    }
    let start = parsed.with_attached(parsed.text().floor_char_boundary(start));
    start..end.max(start)
}

fn body(parsed: &Parsed, found: &Found) -> Option<Body> {
    let language = parsed.language();
    let last_child =
        |node: Node| node.child(node.child_count().checked_sub(1)?).map(|last| (last.kind_id(), last.byte_range()));
    let is_closed_by = |node: Node, word: &str| {
        last_child(node)
            .filter(|(kind, _)| language.grammar.node_kind_for_id(*kind) == Some(word))
            .map(|(_, at)| at.start)
    };
    if let Blocks::Keyword(word) = language.conventions.blocks {
        let holder = found.body.filter(|body| is_closed_by(*body, word).is_some()).unwrap_or(found.item);
        if let Some(close) = is_closed_by(holder, word) {
            let header = parts(holder).take_while(|part| {
                !language.nodes.groups.has(*part) && part.start_byte() < close && part.kind() != ";"
            });
            return Some(Body {
                range: header.last()?.end_byte()..close,
                form: BodyForm::Delimited,
                node: holder.into(),
            });
        }
    }
    let node = found.body?;
    let is_block = language.nodes.blocks.has(node);
    let (range, form) = if !is_block && found.kind.is_callable() {
        (node.byte_range(), BodyForm::Expression)
    } else if language.conventions.blocks == Blocks::Indented {
        let opener = parts(found.item).take_while(|part| *part != node && !part.is_error()).last()?;
        (opener.end_byte()..node.end_byte().max(opener.end_byte()), BodyForm::Indented)
    } else {
        let close = is_closed_by(node, "}")?;
        let parameters = node.child_by_field_name("parameters").filter(|_| is_block);
        let opener = parameters.or_else(|| children(node).find(|child| child.kind() == "{"))?;
        (opener.end_byte()..close, BodyForm::Delimited)
    };
    Some(Body { range, form, node: node.into() })
}
