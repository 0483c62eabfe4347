//! What to tell a caller whose `match` is not found.

use std::ops::Range;

use super::OpError;
use crate::text::{Nearest, Position, Source, is_odd, nearest, with_line_feeds};

/// `complaint`, with the text in `within` that is nearest to the snippet.
pub fn not_found(source: &Source, within: Range<usize>, snippet: &str, complaint: &str) -> OpError {
    let Some(miss) = Miss::new(source, within, snippet) else {
        let odd = snippet.chars().find(|&character| is_odd(character) && !character.is_alphanumeric());
        let holds = odd.map(|odd| format!(" (it holds {})", name(odd))).unwrap_or_default();
        return OpError::Refused(format!(
            "{complaint}{holds}, nor does anything like it; read it again, and copy the text exactly"
        ));
    };
    let advice = match &miss.nearest {
        Nearest { is_lookalike: true, .. } => miss.lookalike(),
        Nearest { looks_equal: true, .. } => {
            "it does with other white space, so copy its indentation exactly".to_owned()
        }
        _ => "copy the text exactly".to_owned(),
    };
    OpError::At(miss.place(), format!("{complaint}; {advice}. The nearest text:{}", miss.excerpt()))
}

/// An operation's own refusal, with the lookalike character that explains it, if one does.
pub fn with_lookalike(source: &Source, snippet: &str, refusal: String) -> OpError {
    let is_absent = !source.text().contains(snippet);
    let miss = is_absent.then(|| Miss::new(source, 0..source.text().len(), snippet)).flatten();
    match miss.filter(|miss| miss.nearest.is_lookalike && miss.nearest.looks_equal) {
        Some(miss) => OpError::At(miss.place(), format!("{refusal}; {}", miss.lookalike())),
        None => OpError::Refused(refusal),
    }
}

/// Both texts have line feeds, which moves no line and no column.
struct Miss {
    file: Source,
    /// Where in the file the search started.
    base: usize,
    snippet: Source,
    nearest: Nearest,
}

impl Miss {
    fn new(source: &Source, within: Range<usize>, snippet: &str) -> Option<Self> {
        let (file, snippet) = (Source::new(with_line_feeds(source.text())), Source::new(with_line_feeds(snippet)));
        let [base, end] = [within.start, within.end].map(|offset| file.offset(source.position(offset)));
        let nearest = nearest(&file.text()[base..end], snippet.text())?;
        Some(Self { file, base, snippet, nearest })
    }

    fn own(&self) -> &str {
        &self.file.text()[self.base..][self.nearest.own.clone()]
    }

    fn place(&self) -> Position {
        let odd = self.own().find(is_odd).filter(|_| self.nearest.is_lookalike);
        self.file.position(self.base + self.nearest.own.start + odd.unwrap_or(0))
    }

    fn lookalike(&self) -> String {
        const NAMED: usize = 4;
        let names = |text: &str| {
            let mut characters: Vec<char> = text.chars().collect();
            characters.dedup();
            let names: Vec<_> = characters.into_iter().take(NAMED).map(name).collect();
            if names.is_empty() { "nothing".to_owned() } else { names.join(" ") }
        };
        let Position { line, character } = self.snippet.position(self.nearest.sent.start);
        format!(
            "here the file has {}, where the text to match has {} (its line {}, column {})",
            names(self.own()),
            names(&self.snippet.text()[self.nearest.sent.clone()]),
            line + 1,
            character + 1
        )
    }

    /// The lines around the difference, numbered.
    fn excerpt(&self) -> String {
        const LINES: usize = 5;
        const BYTES: usize = 100;
        let (file, text, at) = (&self.file, self.file.text(), self.base + self.nearest.own.start);
        let Range { start, end } = self.nearest.range;
        let first = file.line_of(self.base + start).max(file.line_of(at).saturating_sub(LINES));
        let last = file.line_of(self.base + end).min(file.line_of(at) + LINES);
        let shown = |number: usize| {
            let line = file.line_range(number);
            let from = if line.contains(&at) { at.saturating_sub(BYTES).max(line.start) } else { line.start };
            let part = text.floor_char_boundary(from)..text.floor_char_boundary((from + 2 * BYTES).min(line.end));
            let dots = |is_cut: bool| if is_cut { "..." } else { "" };
            format!(
                "\n{}: {}{}{}",
                number + 1,
                dots(part.start > line.start),
                &text[part.clone()],
                dots(part.end < line.end)
            )
        };
        (first..=last).map(shown).collect()
    }
}

fn name(character: char) -> String {
    let code = format!("U+{:04X}", u32::from(character));
    match character {
        ' ' => format!("{code} (a space)"),
        '\t' => format!("{code} (a tab)"),
        '\n' => format!("{code} (a line feed)"),
        '\r' => format!("{code} (a lone carriage return)"),
        '\u{A0}' => format!("{code} (a no-break space)"),
        _ if character.is_alphanumeric() || character.escape_debug().len() <= 2 => format!("{code} ({character})"),
        _ => code,
    }
}
