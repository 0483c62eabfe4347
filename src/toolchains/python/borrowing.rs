//! Which names a file takes from a module. It can only do so right behind that module's name.

use std::sync::LazyLock;

use regex::Regex;

use super::imports;
use crate::text::{Words, offset_in, words_in};

/// `module` is the last part of its path. `None` if the text takes all, or gives the module another name.
pub fn names_taken(text: &str, module: &str) -> Option<Words> {
    static NEXT_WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:[\s\\.]|#[^\r\n]*)*(\w+)").expect("a valid pattern"));
    let ends = words_in(text).filter(|word| *word == module).map(|word| offset_in(text, word) + word.len());
    let attributes = ends.filter_map(|end| Some(NEXT_WORD.captures(&text[end..])?.get(1)?.as_str()));

    let statements = imports::scan(text);
    let own = statements.iter().filter(|statement| statement.module.last().is_some_and(|(last, _)| **last == *module));
    let imported = own.flat_map(|statement| statement.names.iter().flatten()).map(|(name, _)| &**name);
    let names = Vec::from_iter(attributes.chain(imported));
    (!names.contains(&"as") && !names.contains(&"*")).then(|| Words::of(names))
}

#[cfg(test)]
mod tests {
    use super::names_taken;
    use crate::text::Word;

    fn takes_os(text: &str) -> bool {
        names_taken(text, "shop").is_none_or(|names| names.has(Word::of("os")))
    }

    #[test]
    fn a_name_is_taken_by_an_import_or_a_dot() {
        for text in [
            "from .shop import (\n  a,\n  os as b,\n)",
            "from a.shop import *",
            "import a.shop as s",
            "x: 'a.shop.os.PathLike'",
            "(shop.  # its own\n  os)",
            "shop.shop \\\r\n .os",
        ] {
            assert!(takes_os(text), "{text}");
        }
        assert!(!takes_os("import os\nimport shop\nfrom shop import a\nfrom b import os\nshop.a.os, workshop.os"));
    }
}
