//! A function's parameters, and whether they are the ones that a target names.

use std::ops::Range;

use tree_sitter::Node;

use super::literal::{is_word, same_code, tokens};
use super::nodes::{named_parts, parts, walk};
use super::symbol::encloses;
use super::{List, Parsed, Symbol};

#[derive(Clone, Debug)]
pub struct Parameters {
    pub list: List,
    /// One for each item of the list.
    pub each: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<Range<usize>>,
    /// 0 for a plain parameter. Others must come after it, in rising order.
    pub rank: usize,
    pub has_default: bool,
    /// Whether it stands for the object, when it comes first.
    pub is_receiver: bool,
    /// Whether its type also serves the name before it, as in Go's `a, b int`.
    pub shares_type: bool,
    /// The text that gives its type, with the name still in it.
    pub typed: Range<usize>,
}

impl Parsed {
    /// None for a symbol that takes none. A function without a list gives an empty one where the list would stand.
    pub fn parameters(&self, symbol: &Symbol) -> Option<Parameters> {
        let Some(node) = symbol.parameters.as_ref().and_then(|parameters| self.node(parameters)) else {
            let closure = symbol.value.as_ref().and_then(|value| self.node(value));
            let at =
                closure.and_then(|closure| closure.child(0)).map_or(symbol.name_range.end, |first| first.end_byte());
            let list = List { inside: at..at, bracketed: false, items: Vec::new(), is_tuple: false };
            return symbol.kind.is_callable().then_some(Parameters { list, each: Vec::new() });
        };
        let mut list = self.list(node);
        let mut nodes: Vec<Node> = named_parts(node).collect();
        if node.child_count() == 0 {
            (list.items, nodes) = (vec![node.byte_range()], vec![node]);
        }
        let (mut items, mut each) = (Vec::new(), Vec::new());
        for item in &list.items {
            let own = nodes[..nodes.partition_point(|node| node.start_byte() < item.end)].last();
            let own = own.copied().filter(|own| encloses(item, &own.byte_range()));
            let names: Vec<Node> =
                own.map(|own| own.children_by_field_name("name", &mut own.walk()).collect()).unwrap_or_default();
            let parameter = self.parameter(item, own);
            if let [others @ .., last] = &names[..]
                && !others.is_empty()
            {
                for (index, name) in names.iter().enumerate() {
                    items.push(name.start_byte()..if name == last { item.end } else { name.end_byte() });
                    let (name, typed) = (Some(name.byte_range()), last.end_byte()..item.end);
                    each.push(Parameter { name, typed, shares_type: index > 0, ..parameter.clone() });
                }
            } else {
                items.push(item.clone());
                each.push(parameter);
            }
        }
        Some(Parameters { list: List { items, ..list }, each })
    }

    /// What `code` would be as a parameter, with its name.
    pub fn parameter_in(&self, code: &str) -> Option<(Option<String>, Parameter)> {
        let fragment = super::Fragment::within(self.language(), self.language().conventions.parameter_context, code);
        let parsed = fragment.parsed();
        let first = parsed.parameters(parsed.outline().symbols().first()?)?.each.into_iter().next()?;
        Some((first.name.clone().map(|name| parsed.text()[name].to_owned()), first))
    }

    fn parameter(&self, item: &Range<usize>, node: Option<Node>) -> Parameter {
        let language = self.language();
        let default = node.and_then(|node| parts(node).find(|part| part.kind() == "="));
        let typed = item.start..default.map_or(item.end, |sign| sign.start_byte());
        let mut rank = usize::from(&self.text()[item.clone()] == "...");
        if let Some(node) = node {
            let inner = named_parts(node).filter(|part| part.end_byte() <= typed.end).chain([node]);
            let rank_of = |node| language.nodes.last_parameters.iter().position(|kinds| kinds.has(node));
            rank = inner.filter_map(rank_of).max().map_or(rank, |place| place + 1);
        }
        let name = node.and_then(|node| self.parameter_name(node));
        // C++ marks it by a word in front, whatever its name is.
        let marks = name.clone().map(|name| &self.text()[name]).into_iter();
        let first = tokens(&self.text()[self.skip_decorators(item.start).min(item.end)..item.end]).next();
        let is_receiver = marks.chain(first).any(|word| language.conventions.receivers.contains(&word));
        Parameter { name, rank, is_receiver, has_default: default.is_some(), shares_type: false, typed }
    }

    fn parameter_name(&self, node: Node) -> Option<Range<usize>> {
        let declared =
            ["name", "pattern", "declarator", "left"].iter().find_map(|field| node.child_by_field_name(field));
        // In Java's `Outer Outer.this`, the name is the last word.
        let declared = declared.or_else(|| parts(node).last().filter(|last| last.kind() == "this"));
        let (kind, nodes, mut name) = (node.child_by_field_name("type"), &self.language().nodes, None);
        walk(declared.unwrap_or(node), |inner| {
            let is_name = matches!(inner.kind(), "identifier" | "self" | "this");
            name = name.take().or(is_name.then(|| inner.byte_range()));
            name.is_none() && Some(inner) != kind && !nodes.decorators.has(inner) && !inner.kind().ends_with("_list")
        });
        name
    }

    /// How closely a function's parameters fit those in a target, if they do: 0 is closest.
    pub(super) fn accepts(&self, symbol: &Symbol, wanted: &str, qualifiers: &str) -> Option<usize> {
        let conventions = &self.language().conventions;
        let Parameters { list, each } = self.parameters(symbol)?;
        let after = self.text().get(list.inside.end..self.signature(symbol).end).unwrap_or_default();
        if !tokens(qualifiers).all(|qualifier| tokens(after).any(|own| own == qualifier)) {
            return None;
        }
        if !each.is_empty() && same_code(&self.text()[list.inside.clone()], wanted) {
            return Some(0);
        }
        let is_empty = |types: &[Vec<&str>]| matches!(types, [only] if conventions.no_parameters.is_some_and(|word| *only == [word]));
        let mut own: Vec<Vec<&str>> = each.iter().map(|parameter| self.type_of(parameter)).collect();
        let mut wanted = split_types(wanted);
        for types in [&mut own, &mut wanted].into_iter().filter(|types| is_empty(types)) {
            types.clear();
        }
        if own.len() == wanted.len() + 1 && each.first().is_some_and(|first| first.is_receiver) {
            own.remove(0);
        }
        (own.len() == wanted.len()).then(|| own.iter().zip(&wanted).map(|(own, wanted)| distance(own, wanted)).sum())?
    }

    /// Whether two functions are one, and not overloads that their parameters tell apart.
    pub fn declare_one_function(&self, one: &Symbol, other: &Symbol) -> bool {
        let types = |symbol| Some(Vec::from_iter(self.parameters(symbol)?.each.iter().map(|it| self.type_of(it))));
        let has_overloads = self.language().conventions.defaults_once;
        self.outline().path(one) == self.outline().path(other) && (!has_overloads || types(one) == types(other))
    }

    fn type_of(&self, parameter: &Parameter) -> Vec<&str> {
        let Range { start, end } = parameter.typed;
        let name = parameter.name.clone().filter(|name| encloses(&parameter.typed, name)).unwrap_or(end..end);
        let start = self.skip_decorators(start).min(name.start);
        significant(tokens(&self.text()[start..name.start]).chain(tokens(&self.text()[name.end..end])))
    }
}

fn significant<'a>(tokens: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let before_default = tokens.take_while(|token| *token != "=");
    before_default.filter(|token| !matches!(*token, ":" | "?" | "final" | "public" | "private" | "readonly")).collect()
}

fn split_types(list: &str) -> Vec<Vec<&str>> {
    let (all, mut depth): (Vec<&str>, i32) = (tokens(list).collect(), 0);
    let is_separator = |token: &&str| {
        match *token {
            "(" | "[" | "<" | "{" => depth += 1,
            ")" | "]" | ">" | "}" => depth = 0.max(depth - 1),
            _ => {}
        }
        depth == 0 && *token == ","
    };
    all.split(is_separator).filter(|run| !run.is_empty()).map(|run| significant(run.iter().copied())).collect()
}

/// 0 for the same type; 1 where `wanted` also holds a parameter's name.
fn distance(own: &[&str], wanted: &[&str]) -> Option<usize> {
    const TYPE_WORDS: &[&str] =
        &["const", "unsigned", "signed", "long", "short", "int", "char", "double", "mut", "std"];
    let is_name = |at: &usize| wanted[*at].starts_with(is_word) && !TYPE_WORDS.contains(&wanted[*at]);
    let fits_without = |at: usize| own[..at] == wanted[..at] && own[at..] == wanted[at + 1..];
    let is_named = wanted.len() == own.len() + 1 && (0..wanted.len()).filter(is_name).any(fits_without);
    if own == wanted { Some(0) } else { is_named.then_some(1) }
}
