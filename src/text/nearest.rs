//! The text that is most like a snippet which does not occur, and the character at which the two part.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use unicode_general_category::{GeneralCategory, get_general_category};

/// The comparison is quadratic, so it takes only so many characters from the first difference on.
const COMPARED: usize = 1_000;

pub struct Nearest {
    pub range: Range<usize>,
    /// Where the text first parts from the snippet: at a lookalike, if there is one.
    pub own: Range<usize>,
    /// What the snippet has in place of `own`.
    pub sent: Range<usize>,
    /// Whether the two look the same, and one has a character that is easily taken for another or overlooked.
    pub is_lookalike: bool,
    /// Whether nothing but lookalikes and white space tells the whole from the snippet.
    pub looks_equal: bool,
}

/// Takes time in proportion to the text.
pub fn nearest(text: &str, snippet: &str) -> Option<Nearest> {
    let mut looks = Looks::new();
    let (shape, wanted) = (looks.of_text(text), looks.of_text(snippet));
    let equal = memchr::memmem::find(&shape, &wanted).filter(|_| !wanted.is_empty());
    let start = equal.or_else(|| likest_window(&shape, &wanted))?;
    let range = looks.widened(text, start..start + wanted.len(), snippet);
    let differences = differences(text, &range, snippet);
    let is_lookalike = |(own, sent): &&(Range<usize>, Range<usize>)| {
        let (own, sent) = (&text[own.clone()], &snippet[sent.clone()]);
        let has_twin = !own.trim().is_empty() && !sent.trim().is_empty();
        (has_twin || own.chars().chain(sent.chars()).any(is_odd)) && looks.of_text(own) == looks.of_text(sent)
    };
    let lookalike = differences.iter().find(is_lookalike);
    let (own, sent) = lookalike.or(differences.first())?.clone();
    Some(Nearest { range, own, sent, is_lookalike: lookalike.is_some(), looks_equal: equal.is_some() })
}

/// Whether a reader could not tell this character from a plain one, or would not see it at all.
pub fn is_odd(character: char) -> bool {
    !character.is_ascii_graphic() && !matches!(character, ' ' | '\n')
}

/// What characters look like. White space, marks and invisible ones look like nothing.
struct Looks {
    ascii: Vec<String>,
    others: HashMap<char, String>,
}

impl Looks {
    fn new() -> Self {
        Self { ascii: (0..128).map(char::from).map(look).collect(), others: HashMap::new() }
    }

    fn of(&mut self, character: char) -> &str {
        match self.ascii.get(character as usize) {
            Some(known) => known,
            None => self.others.entry(character).or_insert_with(|| look(character)),
        }
    }

    fn of_text(&mut self, text: &str) -> Vec<u8> {
        let mut shape = String::with_capacity(text.len());
        text.chars().for_each(|character| shape.push_str(self.of(character)));
        shape.into_bytes()
    }

    /// The text that gives this part of its shape, with what is unseen at its edges where the snippet has such too.
    fn widened(&mut self, text: &str, part: Range<usize>, snippet: &str) -> Range<usize> {
        let (mut range, mut length) = (0..text.len(), 0);
        for (at, character) in text.char_indices() {
            range.start = if length <= part.start { at } else { range.start };
            length += self.of(character).len();
            if length >= part.end {
                range.end = at + character.len_utf8();
                break;
            }
        }
        let mut is_unseen = |character: char, edge: Option<char>| {
            let edge_is_unseen = edge.is_some_and(|edge| self.of(edge).is_empty());
            !matches!(character, '\r' | '\n')
                && self.of(character).is_empty()
                && (edge_is_unseen || !character.is_whitespace())
        };
        let start = text[..range.start].trim_end_matches(|own| is_unseen(own, snippet.chars().next())).len();
        let rest = text[range.end..].trim_start_matches(|own| is_unseen(own, snippet.chars().next_back()));
        start..text.len() - rest.len()
    }
}

fn look(character: char) -> String {
    use GeneralCategory::*;
    let plain = |character: char| match get_general_category(character) {
        Control | Format | NonspacingMark | EnclosingMark | SpaceSeparator | LineSeparator | ParagraphSeparator => None,
        DashPunctuation => Some('-'),
        InitialPunctuation | FinalPunctuation => Some('\''),
        _ if character == '"' => Some('\''),
        _ => Some(character),
    };
    let mut parts = String::new();
    unicode_normalization::char::decompose_compatible(character, |part| parts.extend(plain(part)));
    unicode_security::skeleton(&parts).filter_map(plain).collect()
}

/// The start of the stretch of `text`, as long as `wanted`, that has the most of its runs of three bytes.
fn likest_window(text: &[u8], wanted: &[u8]) -> Option<usize> {
    const RUN: usize = 3;
    let slot = |run: &[u8]| (u32::from_le_bytes([run[0], run[1], run[2], 0]).wrapping_mul(0x9E37_79B1) >> 14) as usize;
    let runs = wanted.len().checked_sub(RUN)? + 1;
    let mut lacking = vec![0_i32; 1 << 18];
    wanted.windows(RUN).for_each(|run| lacking[slot(run)] += 1);
    let (mut shared, mut best, mut best_start) = (0, (0, false), 0);
    for (at, run) in text.windows(RUN).enumerate() {
        if let Some(left) = at.checked_sub(runs) {
            let count = &mut lacking[slot(&text[left..])];
            *count += 1;
            shared -= usize::from(*count > 0);
        }
        let count = &mut lacking[slot(run)];
        shared += usize::from(*count > 0);
        *count -= 1;
        // Of windows that share as much, the one that starts as the snippet does is in line with it.
        let start = (at + 1).saturating_sub(runs);
        let likeness = (shared, shared >= best.0 && text[start..].starts_with(&wanted[..RUN]));
        if likeness > best {
            (best, best_start) = (likeness, start);
        }
    }
    (3 * best.0 >= runs).then_some(best_start)
}

/// Each stretch of the text in `range` that differs, with that of the snippet.
fn differences(text: &str, range: &Range<usize>, snippet: &str) -> Vec<(Range<usize>, Range<usize>)> {
    // The range takes no line end at its edges.
    let first = snippet.len() - snippet.trim_start_matches('\n').len();
    let (own, sent) = (&text[range.clone()], snippet.trim_matches('\n'));
    let equal: usize =
        own.chars().zip(sent.chars()).take_while(|(own, sent)| own == sent).map(|(own, _)| own.len_utf8()).sum();
    let characters = |text: &str| text[equal..].chars().take(COMPARED).collect::<Vec<_>>();
    let (own, sent) = (characters(own), characters(sent));
    let bytes = |characters: &[char], base: usize, part: Range<usize>| {
        let offset = |count: usize| base + equal + characters[..count].iter().map(|own| own.len_utf8()).sum::<usize>();
        offset(part.start)..offset(part.end)
    };
    let steps = capture_diff_slices(Algorithm::Myers, &own, &sent);
    let unequal = steps.iter().map(|step| step.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    unequal.map(|(_, old, new)| (bytes(&own, range.start, old), bytes(&sent, first, new))).collect()
}
