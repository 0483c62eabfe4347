//! An edit as a value: replacements of disjoint byte ranges.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// Splices in file order. Their ranges never overlap, and all refer to the text before the edit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextEdit {
    splices: Vec<Splice>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("two parts of the edit overlap")]
pub struct Overlap;

impl TextEdit {
    /// Insertions at one offset keep the order in which they are given.
    pub fn new(mut splices: Vec<Splice>) -> Result<Self, Overlap> {
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let reversed = splices.iter().any(|splice| splice.range.start > splice.range.end);
        if reversed || splices.windows(2).any(|pair| pair[0].range.end > pair[1].range.start) {
            return Err(Overlap);
        }
        Ok(Self { splices })
    }

    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { splices: vec![Splice { range, text: text.into() }] }
    }

    /// The one smallest splice that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        Self::replace(0..old.len(), new).trimmed(old)
    }

    pub fn splices(&self) -> &[Splice] {
        &self.splices
    }

    pub fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    /// The same change, without the text that each splice would only write back.
    pub fn trimmed(&self, text: &str) -> Self {
        let trim = |splice: &Splice| {
            let (old, new) = (&text[splice.range.clone()], splice.text.as_str());
            let head = shared_bytes(old.chars(), new.chars());
            let tail = shared_bytes(old[head..].chars().rev(), new[head..].chars().rev());
            let range = splice.range.start + head..splice.range.end - tail;
            (old != new).then(|| Splice { range, text: new[head..new.len() - tail].to_owned() })
        };
        Self { splices: self.splices.iter().filter_map(trim).collect() }
    }

    /// The same places, with other texts.
    pub(super) fn with_texts(mut self, new: impl Fn(&str) -> String) -> Self {
        self.splices.iter_mut().for_each(|splice| splice.text = new(&splice.text));
        self
    }

    pub fn apply(&self, text: &str) -> String {
        let added: usize = self.splices.iter().map(|splice| splice.text.len()).sum();
        let mut result = String::with_capacity(text.len() + added);
        let mut copied = 0;
        for splice in &self.splices {
            result.push_str(&text[copied..splice.range.start]);
            result.push_str(&splice.text);
            copied = splice.range.end;
        }
        result.push_str(&text[copied..]);
        result
    }

    /// Where the text of each splice stands after the edit.
    pub fn written(&self) -> impl Iterator<Item = Range<usize>> {
        self.splices.iter().scan((0, 0), |(added, removed), splice| {
            let start = splice.range.start + *added - *removed;
            (*added, *removed) = (*added + splice.text.len(), *removed + splice.range.len());
            Some(start..start + splice.text.len())
        })
    }

    /// Where the byte at `offset` stands after the edit, unless the edit replaces it.
    pub fn map(&self, offset: usize) -> Option<usize> {
        let mut mapped = offset;
        for splice in self.splices.iter().take_while(|splice| splice.range.start <= offset) {
            if offset < splice.range.end {
                return None;
            }
            mapped = mapped + splice.text.len() - splice.range.len();
        }
        Some(mapped)
    }
}

/// A part of `text` with those of the `splices` applied that lie in it. They are taken from the list.
pub fn take_spliced(text: &str, part: Range<usize>, splices: &mut Vec<Splice>) -> String {
    let inside = splices.extract_if(.., |splice| part.start <= splice.range.start && splice.range.end <= part.end);
    let shifted = |Splice { range, text }| Splice { range: range.start - part.start..range.end - part.start, text };
    TextEdit::new(inside.map(shifted).collect()).unwrap_or_default().apply(&text[part])
}

fn shared_bytes(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(shared, _)| shared.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn splice(range: Range<usize>, text: &str) -> Splice {
        Splice { range, text: text.to_owned() }
    }

    #[test]
    fn overlapping_splices_make_no_edit() {
        assert_eq!(TextEdit::new(vec![splice(2..5, "a"), splice(0..3, "b")]), Err(Overlap));
    }

    #[test]
    fn offsets_follow_the_edit() {
        let edit = TextEdit::new(vec![splice(4..6, ""), splice(0..1, "xyz")]).unwrap();
        assert_eq!(edit.apply("abcdefg"), "xyzbcdg");
        assert_eq!([0, 1, 4, 6].map(|offset| edit.map(offset)), [None, Some(3), None, Some(6)]);
    }

    #[test]
    fn the_smallest_splice_keeps_characters_whole() {
        assert_eq!(TextEdit::between("aéb", "aèb").splices(), [splice(1..3, "è")]);
        assert!(TextEdit::between("same", "same").is_empty());
    }
}
