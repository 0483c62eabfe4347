//! Taking the agent's change back out of a text into which git has merged it.

use similar::DiffTag;

use crate::files::line_diff;
use crate::text::{Source, TextEdit};

/// The agent made `edited` of `sound`. Gives `merged` without those parts of that change which it still holds.
pub fn without_change([sound, edited]: [&[u8]; 2], merged: &[u8]) -> Vec<u8> {
    let [sound, edited, source] = [sound, edited, merged].map(Source::of_any);
    let (back, on) = (line_diff(edited.text(), sound.text()), line_diff(edited.text(), source.text()));
    let kept = Vec::from_iter(on.ops().iter().map(|op| op.as_tag_tuple()).filter(|(tag, ..)| *tag == DiffTag::Equal));
    let [old_lines, own, mut lines] =
        [&sound, &edited, &source].map(|it| Vec::from_iter(it.text().split_inclusive('\n')));
    let length = lines.len();
    for (_, written, replaced) in
        back.ops().iter().rev().map(|op| op.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal)
    {
        // A deletion shows only by the lines on both its sides, or by an end of the file.
        let holds =
            |(_, old, new): &&(DiffTag, std::ops::Range<usize>, std::ops::Range<usize>)| match written.is_empty() {
                true => {
                    (old.start < written.start || (written.start, new.start) == (0, 0) && old.start == 0)
                        && (written.end < old.end || (old.end, new.end) == (own.len(), length))
                }
                false => old.start <= written.start && written.end <= old.end,
            };
        if let Some((_, old, new)) = kept.iter().find(holds) {
            let start = new.start + written.start - old.start;
            lines.splice(start..start + written.len(), old_lines[replaced].iter().copied());
        }
    }
    source.apply(&TextEdit::between(source.text(), &lines.concat())).map_or_else(|_| merged.to_vec(), |it| it.encode())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line.
    fn check(sound: &str, edited: &str, merged: &str, wanted: &str) {
        let [sound, edited, merged, wanted] =
            [sound, edited, merged, wanted].map(|it| String::from_iter(it.chars().flat_map(|it| [it, '\n'])));
        assert_eq!(
            String::from_utf8(without_change([&sound, &edited].map(String::as_bytes), merged.as_bytes())).unwrap(),
            wanted
        );
    }

    #[test]
    fn what_git_has_added_stays() {
        check("abc", "aXc", "1aXc2", "1abc2");
        check("abc", "ac", "1ac2", "1abc2");
        check("abc", "XabcY", "Xa1bcY", "a1bc");
        check("abc", "b", "b", "abc");
    }

    #[test]
    fn a_change_that_git_has_taken_away_is_not_taken_back_again() {
        check("abc", "aXc", "a1c", "a1c");
        check("abc", "ac", "abc2", "abc2");
        check("abc", "b", "abc", "abc");
    }
}
