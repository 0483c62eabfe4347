//! What lacks `pub` can be named only in its module, and in the modules below that.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use tree_sitter::Node;

use super::conditions::past_preface;
use super::crates::is_include;
use crate::check::Graph;
use crate::syntax::Parsed;
use crate::text::words_in;

/// Those that take a visibility. A macro, an `impl` and what a macro makes do not.
const ITEMS: [&str; 10] = [
    "use_declaration",
    "mod_item",
    "function_item",
    "const_item",
    "static_item",
    "type_item",
    "struct_item",
    "enum_item",
    "union_item",
    "trait_item",
];

pub fn is_private_at(file: &Parsed, offset: usize) -> bool {
    let mut around =
        std::iter::successors(file.tree().root_node().descendant_for_byte_range(offset, offset), Node::parent);
    let way = around.clone().find(|node| node.parent().is_some_and(|it| it.child_by_field_name("path") == Some(*node)));
    let member = around.find(|node| node.parent().is_some_and(has_own_members));
    member.and_then(past_preface).is_some_and(|item| {
        // A re-export offers the names at the ends of its paths. In `a::{self}` that is `a`.
        let is_on_the_way = way.and_then(|it| it.parent()).is_some_and(|path| {
            item.kind() == "use_declaration" && !words_in(&file.text()[offset..path.end_byte()]).any(|it| it == "self")
        });
        let lacks_pub = item.child(0).is_some_and(|first| first.kind() != "visibility_modifier");
        is_on_the_way || (ITEMS.contains(&item.kind()) && lacks_pub)
    })
}

/// The members of a trait, and of its `impl`, are as visible as the trait.
fn has_own_members(list: Node) -> bool {
    let is_own = |holder: Node| match holder.kind() {
        "impl_item" => holder.child_by_field_name("trait").is_none(),
        kind => kind == "mod_item",
    };
    list.kind() == "source_file" || (list.kind() == "declaration_list" && list.parent().is_some_and(is_own))
}

/// `None` for a file that is a part of another module.
pub fn insiders(graph: &Graph, file: &Arc<Path>) -> Option<BTreeSet<Arc<Path>>> {
    if graph.links_to(file).any(|(_, link)| is_include(link)) {
        return None;
    }
    let (mut found, mut due) = (BTreeSet::from([file.clone()]), vec![file]);
    while let Some(module) = due.pop() {
        let below = graph.links(module).iter().filter(|link| link.at.is_some()).filter_map(|link| link.target());
        due.extend(below.filter(|inner| found.insert(Arc::clone(inner))));
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    #[test]
    fn only_what_could_have_pub_and_lacks_it_is_private() {
        let text = "use a::no1;\npub use a::yes1;\n#[no2]\n/// Kept.\nfn no3() {}\n#[yes2]\npub(crate) struct S { yes3: u8 }\n\
            impl yes4 { fn no4() {} pub fn yes5() {} }\nimpl T for S { fn yes6() {} }\npub trait T { fn yes7() {} }\n\
            mod m { pub fn yes8() {} fn no5() {} }\nmacro_rules! yes9 { () => {} }\nenum E { no6 }\n\
            pub use no7::no8::{no9::yesa, yesb, noa as yesc};\npub use nob::yesd::{self, yese};\n";
        let file = Parsed::new(Path::new("a.rs"), Source::new(text)).unwrap();
        for (mark, is_private) in [("yes", false), ("no", true)] {
            for (at, _) in text.match_indices(mark) {
                assert_eq!(is_private_at(&file, at), is_private, "{}", &text[at..at + mark.len() + 1]);
            }
        }
    }
}
