//! Which of a file's declarations an edit changed, and whether that is plain by their kinds. Pure.

use std::collections::HashSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::syntax::{Item, ItemKind};
use crate::text::{Word, Words};

pub struct Change {
    /// The items that went or changed, as they were.
    pub old: Vec<Item>,
    /// The places of those that came or changed.
    pub new: Vec<usize>,
    /// All that they bring into scope.
    pub names: Vec<Box<str>>,
}

impl Change {
    /// `None` for one that is not plain. `spelt` are the words of the text before.
    pub fn between(before: &[Item], after: &[Item], spelt: &Words) -> Option<Self> {
        let [old, new] = [before, after].map(|side| Vec::from_iter(side.iter().map(|it| it.shape)));
        let mut change = Self { old: Vec::new(), new: Vec::new(), names: Vec::new() };
        let hunks = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().map(|hunk| hunk.as_tag_tuple());
        for (_, old, new) in hunks.filter(|(tag, ..)| *tag != DiffTag::Equal) {
            change.old.extend_from_slice(&before[old]);
            change.new.extend(new);
        }
        let is_fresh = |name: &str| !spelt.has(Word::of(name));
        let is_new_type = |item: &Item| item.kind == ItemKind::Type && item.owners.is_empty() && is_fresh(&item.name);
        let is_part_of_new_type =
            |item: &Item| item.is_contained && item.class.is_some_and(|it| is_new_type(&after[it]));
        let added = change.new.iter().map(|place| &after[*place]).filter(|item| !is_part_of_new_type(item));
        for (item, is_added) in change.old.iter().map(|it| (it, false)).chain(added.map(|it| (it, true))) {
            if !(is_plain(item) || (is_added && is_new_type(item))) {
                return None;
            }
            let brought = item.brings.iter().filter(|name| item.kind == ItemKind::Type || is_fresh(name));
            change.names.extend(brought.chain([&item.name]).cloned());
        }
        Some(change)
    }
}

/// The names whose present uses may no longer hold, since a declaration or a macro went or changed its head.
pub fn withdrawn(before: &[Item], after: &[Item]) -> Words {
    let kept = HashSet::<_>::from_iter(after.iter().map(|item| (item.signature, &item.owners)));
    let went = before.iter().filter(|item| item.signature.is_some() && !kept.contains(&(item.signature, &item.owners)));
    let names = |item: &Item| match &*item.name {
        "" if item.words.has(Word::of("define")) => Vec::from_iter(item.words.iter().copied()),
        "" => Vec::new(),
        "operator" => Vec::from_iter(item.owners.last().map(|owner| Word::of(owner))),
        name => Vec::from_iter(item.brings.iter().map(|it| Word::of(it)).chain([Word::of(name)])),
    };
    went.flat_map(names).collect()
}

pub fn is_plain(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Function | ItemKind::Variable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::cxx_items;

    fn names(before: &str, after: &str) -> Option<String> {
        let mut names = Change::between(&cxx_items(before), &cxx_items(after), &Words::of([before]))?.names;
        names.dedup();
        Some(names.join(" "))
    }

    #[test]
    fn functions_variables_and_new_types_are_plain() {
        let class = "struct Box { int width; int area(); };";
        assert_eq!(names(class, "struct Box { int width; int area(int); int fresh(); };").unwrap(), "area fresh");
        assert_eq!(names("int one = 1;", "int one = 2; enum Kind { red, blue };").unwrap(), "one red blue Kind");
        assert_eq!(names("", "class Bag { public: Bag(); virtual int size(); int count; };").unwrap(), "Bag");
    }

    #[test]
    fn only_a_head_that_went_withdraws_its_name() {
        let before = "class Ahead;\n#define MOST 1\nstruct Box { int width; int area() { return 1; } int side(); };";
        let gone = withdrawn(
            &cxx_items(before),
            &cxx_items("struct Box { int area() { return 2; } int side(int); int fresh(); };"),
        );
        let names = ["Ahead", "MOST", "Box", "width", "area", "side", "fresh"];
        assert_eq!(
            Vec::from_iter(names.into_iter().filter(|name| gone.has(Word::of(name)))),
            ["MOST", "width", "side"]
        );
    }

    #[test]
    fn all_else_is_not() {
        let class = "class Box { int width; public: int area(); };";
        for after in [
            "class Box { int width; int depth; public: int area(); };",
            "class Box { int width; public: virtual int area(); };",
            "class Box { int width; public: Box(int); int area(); };",
            "class Box { int width; int area(); };",
            "class Box { int width; public: int area(); }; struct Bag { friend int peek(); };",
            "class Box { int width; public: int area(); }; struct Bag {} bag;",
            "class Box { int width; public: int area(); }; struct Bag {\n#define A\n};",
            "#include <map>\nclass Box { int width; public: int area(); };",
            "",
        ] {
            assert_eq!(names(class, after), None, "{after}");
        }
    }
}
