//! The arguments of a call, and the uses of a name that call nothing.

use std::ops::Range;

use tree_sitter::Node;

use super::language::NodeKinds;
use super::nodes::parts;
use super::{List, Parsed, Symbol};

const MEMBER_NAMES: NodeKinds = NodeKinds(&[
    "field_identifier",
    "label_name",
    "property_identifier",
    "shorthand_property_identifier_pattern",
    "statement_identifier",
]);

pub struct Arguments {
    pub list: List,
    /// One for each item of the list.
    pub each: Vec<Argument>,
    /// The grammar took them for parameters, as it must for C++'s `Box box(size)`.
    pub may_declare: bool,
}

pub struct Argument {
    pub form: ArgumentForm,
    /// Without its label.
    pub value: Range<usize>,
    pub may_have_effects: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum ArgumentForm {
    Plain,
    /// It borrows the call's parentheses, as Python's generator does.
    Unbracketed,
    Labelled(String),
    /// It stands for any number of plain ones.
    Spread,
    /// It stands for any number of labelled ones.
    SpreadLabels,
}

impl Parsed {
    /// Those in the brackets that open at this offset. `None` where the tree has no such pair, as in a macro's body.
    pub fn arguments_at(&self, opening: usize) -> Option<Arguments> {
        let around = Vec::from_iter(self.nodes_around(opening..opening + 1));
        let [.., holder, open] = around[..] else { return None };
        let closer = [("(", ")"), ("{", "}")].iter().find(|(opener, _)| *opener == open.kind())?.1;
        let mut inside = Vec::from_iter(parts(holder).skip_while(|part| *part != open).skip(1));
        let close = inside.iter().position(|part| part.kind() == closer && !part.is_missing())?;
        let end = inside.split_off(close)[0].start_byte();
        if holder.is_error() || inside.iter().any(Node::is_error) {
            return None;
        }
        let runs = Vec::from_iter(inside.split(|part| part.kind() == ",").filter(|run| !run.is_empty()));
        if holder.kind() == "token_tree" && runs.iter().any(|run| self.is_cut_short(run)) {
            return None;
        }
        let range = |run: &&[Node]| self.with_attached(run[0].start_byte())..run[run.len() - 1].end_byte();
        let items = Vec::from_iter(runs.iter().map(range));
        // A mask may have hidden an argument, or a part of one, from the grammar.
        let mut gaps = items.iter().map(|item| item.end).chain([open.end_byte()]).map(|end| self.skip_trivia(end));
        if !gaps
            .all(|at| at == end || self.text()[at..].starts_with(',') || items.first().is_some_and(|it| it.start == at))
        {
            return None;
        }
        let each = runs.iter().zip(&items).map(|(run, item)| self.argument(holder, run[0], item)).collect();
        let list = List { inside: open.end_byte()..end, bracketed: true, items, is_tuple: false };
        Some(Arguments { list, each, may_declare: holder.kind() == "parameter_list" })
    }

    /// Among a macro's tokens, a comma may lie between a closure's bars or a type's angles.
    fn is_cut_short(&self, tokens: &[Node]) -> bool {
        let texts = Vec::from_iter(tokens.iter().map(|it| self.text_of(*it)));
        let marks = |mark| {
            texts
                .iter()
                .filter(|it| !it.starts_with(['(', '[', '{', '"']))
                .map(|it| it.matches(mark).count())
                .sum::<usize>()
        };
        let opens_closure = texts.starts_with(&["|"]) || texts.starts_with(&["move", "|"]);
        let opens_angle = texts[0] == "<" || texts.windows(2).any(|it| it == ["::", "<"]) || texts.contains(&"as");
        opens_closure && marks('|') == 1 || opens_angle && marks('<') > marks('>')
    }

    fn argument(&self, holder: Node, first: Node, item: &Range<usize>) -> Argument {
        let (text, field) = (&self.text()[item.clone()], |name| first.child_by_field_name(name));
        let (form, start) = match (first.kind(), field("name").zip(field("value"))) {
            _ if holder.kind() == "generator_expression" => (ArgumentForm::Unbracketed, item.start),
            ("keyword_argument", Some((name, value))) => {
                (ArgumentForm::Labelled(self.text_of(name).to_owned()), value.start_byte())
            }
            ("dictionary_splat", _) => (ArgumentForm::SpreadLabels, item.start),
            ("list_splat" | "spread_element" | "variadic_argument" | "parameter_pack_expansion", _) => {
                (ArgumentForm::Spread, item.start)
            }
            _ => (ArgumentForm::Plain, item.start),
        };
        // In a macro's arguments there are only tokens to go by.
        let is_token_call = holder.kind() == "token_tree" && text.contains('(');
        let may_have_effects = is_token_call || text.starts_with("<-") || self.may_have_effects(first);
        Argument { form, value: start..item.end, may_have_effects }
    }

    /// Whether the name at `range` is only imported, exported or mentioned, and nothing is done with its value.
    pub fn only_names(&self, range: &Range<usize>) -> bool {
        let passes_on =
            |hook: fn(&Parsed, Node) -> bool| self.nodes_around(range.clone()).last().is_some_and(|it| hook(self, it));
        self.import_at(range.start).is_some()
            || self.identifier_at(range.start).is_none()
            || self.language().hooks.passes_on.is_some_and(passes_on)
    }

    /// Whether the name at `range` is that of a member which an interface or an object's type asks for.
    pub fn is_in_interface(&self, range: &Range<usize>) -> bool {
        let around = Vec::from_iter(self.nodes_around(range.clone()));
        let [.., holder, member, name] = around[..] else { return false };
        let is_function = |kind: Node| parts(kind).any(|it| it.kind() == "function_type");
        ["interface_body", "interface_type", "object_type"].contains(&holder.kind())
            && member.child_by_field_name("name") == Some(name)
            && member.child_by_field_name("type").is_none_or(is_function)
    }

    /// The key of the same name whose value is the name at `range`, as in `{ gross }` and `{ gross: this.gross }`.
    pub fn key_filled_by(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let around = Vec::from_iter(self.nodes_around(range.clone()));
        let holder =
            around.iter().rev().skip(1).find(|it| it.kind() != "member_expression" || it.end_byte() != range.end)?;
        let key = match around.last()?.kind() {
            "shorthand_property_identifier" => range.clone(),
            _ => holder.child_by_field_name("key").filter(|key| key.end_byte() < range.start)?.byte_range(),
        };
        (self.text()[key.clone()] == self.text()[range.clone()]).then_some(key)
    }

    pub fn is_called_unnamed(&self, function: &Symbol) -> bool {
        self.language().hooks.is_called_unnamed.is_some_and(|hook| hook(self, function))
    }

    /// The name of the interface for which a block gives the method at `range`.
    pub fn interface_implemented_at(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let around = Vec::from_iter(self.nodes_around(range.clone()));
        let [.., block, _members, _method, _name] = around[..] else { return None };
        let parts = std::iter::successors(block.child_by_field_name("trait"), |path| {
            path.child_by_field_name("name").or(path.child_by_field_name("type"))
        });
        parts.last().map(|name| name.byte_range())
    }

    /// Whether the member at `range` is indexed, measured or looped over, as no function is.
    pub fn is_used_as_collection(&self, range: &Range<usize>) -> bool {
        let around = Vec::from_iter(self.nodes_around(range.clone()));
        let [.., user, member, _name] = around[..] else { return false };
        let (is_at, after) = (|field| user.child_by_field_name(field) == Some(member), &self.text()[range.end..]);
        let is_looped = ["for_in_statement", "for_statement", "for_in_clause"].contains(&user.kind()) && is_at("right");
        let is_measured = user.child_by_field_name("property").is_some_and(|it| self.text_of(it) == "length");
        self.is_member_name(range) && (is_looped || after.starts_with('[') || is_measured && is_at("object"))
    }

    /// Whether the name at `range` is that of a member, a key or an argument, and so is looked up in no scope.
    pub fn is_member_name(&self, range: &Range<usize>) -> bool {
        let around = Vec::from_iter(self.nodes_around(range.clone()));
        let [.., parent, name] = around[..] else { return false };
        let field = match parent.kind() {
            "attribute" => "attribute",
            "keyword_argument" | "qualified_type" | "nested_type_identifier" => "name",
            _ => "",
        };
        parent.child_by_field_name(field) == Some(name) || MEMBER_NAMES.has(name)
    }
}
