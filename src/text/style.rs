//! How a file lays out its lines: where they start and end, what ends them, and what indents them.

use std::borrow::Cow;

use super::{Source, Splice, returns};

const BLANKS: [char; 2] = [' ', '\t'];

/// The spaces and tabs that `line` starts with.
pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

impl Source {
    /// The line end that most of this file's lines have.
    fn usual_line_end(&self) -> &'static str {
        let file = self.text().as_bytes();
        let crlf = memchr::memmem::find_iter(file, "\r\n").count();
        if crlf > 0 && 2 * crlf > memchr::memchr_iter(b'\n', file).count() { "\r\n" } else { "\n" }
    }

    /// `text` with the line ends that this file has on the disk.
    pub fn with_stored_line_ends(&self, text: &str) -> String {
        if returns::are_usual(self.stored()) {
            with_line_feeds(text).replace('\n', "\r")
        } else {
            self.with_line_ends(text)
        }
    }

    /// `text` with this file's line ends.
    pub fn with_line_ends(&self, text: &str) -> String {
        with_line_feeds(text).replace('\n', self.usual_line_end())
    }

    /// The splice with this file's line ends. Where those are mixed, the lines around it keep their own.
    pub fn spell(&self, Splice { range, text }: Splice) -> Splice {
        let (text, usual) = (with_line_feeds(&text), self.usual_line_end());
        let line_end_at = |at: usize| {
            let shown = ["\r\n", "\n"].into_iter().find(|end| self.text()[at..].starts_with(end))?;
            Some(&self.stored()[at..at + shown.len()])
        };
        let stored = if self.hides_returns() && returns::are_usual(self.stored()) { "\r" } else { usual };
        let whole_lines =
            text.strip_prefix('\n').map(|lines| format!("{lines}\n")).or(text.is_empty().then(String::new));
        match (line_end_at(range.start), line_end_at(range.end), whole_lines) {
            (Some(first), Some(last), Some(lines)) if first != stored || last != stored => {
                Splice { range: range.start + first.len()..range.end + last.len(), text: lines.replace('\n', usual) }
            }
            _ => Splice { range, text: text.replace('\n', usual) },
        }
    }

    pub fn line_start(&self, offset: usize) -> usize {
        memchr::memrchr(b'\n', &self.text().as_bytes()[..offset]).map_or(0, |at| at + 1)
    }

    /// Where the line that holds `offset` ends, before its line end.
    pub fn line_end(&self, offset: usize) -> usize {
        let next = self.next_line(offset);
        let line = &self.text()[..next];
        if next == offset { next } else { line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line).len() }
    }

    /// Where the next line starts, or the text ends.
    pub fn next_line(&self, offset: usize) -> usize {
        memchr::memchr(b'\n', &self.text().as_bytes()[offset..]).map_or(self.text().len(), |at| offset + at + 1)
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> &str {
        let start = self.line_start(offset);
        &self.text()[start..self.line_end(start)]
    }

    pub fn indentation_at(&self, offset: usize) -> &str {
        indentation(&self.text()[self.line_start(offset)..])
    }

    pub fn starts_line(&self, offset: usize) -> bool {
        let before = self.text()[..offset].trim_end_matches(BLANKS);
        before.is_empty() || before.ends_with('\n')
    }

    pub fn ends_line(&self, offset: usize) -> bool {
        let after = self.text()[offset..].trim_start_matches(BLANKS);
        after.is_empty() || after.starts_with(['\r', '\n'])
    }

    /// The end of the last text before `offset` that is not white space.
    pub fn text_before(&self, offset: usize) -> usize {
        self.text()[..offset].trim_ascii_end().len()
    }

    /// The start of the first text from `offset` on that is not white space.
    pub fn text_after(&self, offset: usize) -> usize {
        self.text().len() - self.text()[offset..].trim_ascii_start().len()
    }

    /// How many empty lines lie between two pieces of text that only white space parts.
    pub fn blank_lines(&self, from: usize, to: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text().as_bytes()[from..to]).count().saturating_sub(1)
    }

    /// One level of indentation: the commonest step from a line to the next.
    pub fn indent_unit(&self) -> Option<&str> {
        const SAMPLE: usize = 2000;
        let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('*');
        // A line after a comma is aligned, not indented.
        let mut after_comma = false;
        let is_own = |line: &&str| !std::mem::replace(&mut after_comma, line.trim_end().ends_with(','));
        let lines: Vec<&str> = self.text().lines().filter(is_code).take(SAMPLE).filter(is_own).collect();
        let mut steps: Vec<&str> = (lines.windows(2))
            .filter_map(|pair| indentation(pair[1]).strip_prefix(indentation(pair[0])))
            .filter(|step| *step == "\t" || (matches!(step.len(), 2..=8) && !step.contains('\t')))
            .collect();
        steps.sort_unstable();
        steps.chunk_by(|left, right| left == right).rev().max_by_key(|run| run.len()).map(|run| run[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_lines_end_like_most_old_ones() {
        assert_eq!(Source::new("a\r\nb\r\nc\n").with_line_ends("x\ny\r\n"), "x\r\ny\r\n");
        assert_eq!(Source::new("a\r\nb\nc\n").with_line_ends("x\ny\r\n"), "x\ny\n");
    }

    #[test]
    fn old_lines_keep_their_ends_among_mixed_ones() {
        let edited = |range, text: &str| {
            let source = Source::new("a\nb\r\nc\r\n");
            let splice = source.spell(Splice { range, text: text.to_owned() });
            crate::text::TextEdit::replace(splice.range, splice.text).apply(source.text())
        };
        assert_eq!(edited(1..1, "\nnew"), "a\nnew\r\nb\r\nc\r\n");
        assert_eq!(edited(1..3, ""), "a\nc\r\n");
    }

    #[test]
    fn alignment_and_comments_do_not_set_the_unit() {
        assert_eq!(Source::new("/*\n * a\n */\nf(a,\n  b) {\n\tx\n}").indent_unit(), Some("\t"));
        assert_eq!(Source::new("a {\n  b {\n      c\n").indent_unit(), Some("  "));
        assert_eq!(Source::new("a\nb").indent_unit(), None);
    }
}
