//! Which names a text spells, anywhere: in code, strings or comments.

/// A name, as a hash. Two names may share one, which only ever makes a file seem to spell more than it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

impl Word {
    /// Every text spells it.
    pub const ANY: Self = Self(0);

    /// A name such as `$total` or `operator==` goes by its longest word.
    pub fn of(name: &str) -> Self {
        words_in(name).max_by_key(|word| word.len()).map_or(Self::ANY, Self::hashed)
    }

    fn hashed(word: &str) -> Self {
        Self(word.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Words(Box<[Word]>);

impl Words {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        texts.into_iter().flat_map(words_in).map(Word::hashed).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Word> {
        self.0.iter()
    }

    pub fn has(&self, word: Word) -> bool {
        word == Word::ANY || self.0.binary_search(&word).is_ok()
    }

    pub fn has_any<'a>(&self, words: impl IntoIterator<Item = &'a Word>) -> bool {
        words.into_iter().any(|word| self.has(*word))
    }
}

impl FromIterator<Word> for Words {
    fn from_iter<T: IntoIterator<Item = Word>>(words: T) -> Self {
        let mut words = Vec::from_iter(words);
        words.sort_unstable();
        words.dedup();
        Self(words.into())
    }
}

pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// Where `word`, a slice of `text`, starts in it.
pub fn offset_in(text: &str, word: &str) -> usize {
    word.as_ptr().addr() - text.as_ptr().addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_spells_its_whole_words_and_any_name_that_has_none() {
        let words = Words::of(["año = a.$total + 'gross_net' # tax"]);
        let spelt = ["año", "$total", "gross_net", "tax", "$", "gross", "Tax"].map(|name| words.has(Word::of(name)));
        assert_eq!(spelt, [true, true, true, true, true, false, false]);
    }
}
