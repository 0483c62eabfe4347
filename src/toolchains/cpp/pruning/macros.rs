//! What the macros in sight may make of a text. Every definition counts, whatever the `#if` around it.

use std::collections::{HashMap, HashSet};

use crate::syntax::Macro;
use crate::text::{Word, Words};

#[derive(Default)]
pub struct Macros<'a>(HashMap<Word, Vec<&'a Macro>>);

impl<'a> FromIterator<&'a Macro> for Macros<'a> {
    fn from_iter<T: IntoIterator<Item = &'a Macro>>(definitions: T) -> Self {
        let mut macros = Self::default();
        definitions.into_iter().for_each(|it| macros.0.entry(it.name).or_default().push(it));
        macros
    }
}

impl<'a> Macros<'a> {
    pub fn has(&self, name: Word) -> bool {
        self.0.contains_key(&name)
    }

    /// Those that the words name, and those that they name in turn.
    pub fn used_by(&self, words: &Words) -> Vec<&'a Macro> {
        let mut pending = Vec::from_iter(words.iter().filter(|word| self.has(**word)));
        let (mut seen, mut used) = (HashSet::<&Word>::from_iter(pending.iter().copied()), Vec::new());
        while let Some(name) = pending.pop() {
            for definition in self.0.get(name).into_iter().flatten() {
                pending.extend(definition.body.iter().filter(|word| seen.insert(word)));
                used.push(*definition);
            }
        }
        used
    }

    /// What a text with these words can paste names together from. `None` if it uses no macro that pastes.
    pub fn pieces(&self, words: &Words) -> Option<Words> {
        let used = self.used_by(words);
        let pieces = used.iter().flat_map(|it| it.body.iter()).chain(words.iter());
        used.iter().any(|it| it.pastes).then(|| pieces.copied().collect())
    }
}

/// Whether two or more pieces make the name. Any number may be one, as `__LINE__` is.
pub fn can_paste(pieces: &Words, name: &str) -> bool {
    let is_piece = |piece: &str| piece.bytes().all(|it| it.is_ascii_digit()) || pieces.has(Word::of(piece));
    let mut ends = vec![0];
    for end in (1..=name.len()).filter(|end| name.is_char_boundary(*end)) {
        if ends.iter().any(|&start| end - start < name.len() && is_piece(&name[start..end])) {
            ends.push(end);
        }
    }
    ends.last() == Some(&name.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Vocabulary;

    #[test]
    fn a_name_is_pasted_only_from_what_the_text_and_its_macros_spell() {
        let defined = Vocabulary::of("#define CAT(a, b) a##b\n#define GET(x) CAT(get_, x)\n#define ONE 1\n");
        let macros = Macros::from_iter(&defined.macros);
        let pieces = macros.pieces(&Words::of(["GET(width)"])).unwrap();
        assert!(can_paste(&pieces, "get_width") && can_paste(&pieces, "width12"));
        assert!(!can_paste(&pieces, "get_depth") && !can_paste(&pieces, "width"));
        assert!(macros.pieces(&Words::of(["ONE + width"])).is_none());
    }
}
