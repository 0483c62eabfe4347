//! Comments, strings and white space around the code.

use std::cell::LazyCell;
use std::ops::Range;

use super::Parsed;
use super::nodes::{is_comment, walk};

impl Parsed {
    /// The end of the comment that starts at `offset`, which must lie between two tokens.
    pub fn comment_end(&self, offset: usize) -> Option<usize> {
        let (conventions, rest) = (&self.language().conventions, &self.text()[offset..]);
        if rest.starts_with(conventions.line_comment) {
            return Some(self.source().line_end(offset));
        }
        let (open, close) = conventions.block_comment?;
        Some(offset + open.len() + rest.strip_prefix(open)?.find(close)? + close.len())
    }

    /// The start of the next code from `offset` on.
    pub fn skip_trivia(&self, mut offset: usize) -> usize {
        loop {
            offset = self.source().text_after(offset);
            match self.comment_end(offset) {
                Some(end) => offset = end,
                None => return offset,
            }
        }
    }

    /// The end of the comments that follow `offset` on its line, or `offset` itself.
    pub fn skip_trailing_comments(&self, mut offset: usize) -> usize {
        while !self.source().ends_line(offset)
            && let Some(end) = self.comment_end(self.source().text_after(offset))
        {
            offset = end;
        }
        offset
    }

    /// Whether only comments follow `offset` on its line.
    pub fn ends_code_line(&self, offset: usize) -> bool {
        self.source().ends_line(self.skip_trailing_comments(offset))
    }

    /// The comment that holds the byte at `offset`.
    pub fn comment_at(&self, offset: usize) -> Option<Range<usize>> {
        let Some(comment) = self.nodes_around(offset..offset + 1).find(|node| is_comment(*node)) else {
            return self.comment_in_inline_table(offset);
        };
        Some(comment.start_byte()..self.source().text_before(comment.end_byte()))
    }

    pub fn comments_in(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut comments = Vec::new();
        walk(self.nodes_around(range.clone()).last().unwrap_or(self.tree().root_node()), |node| {
            let is_inside = range.start <= node.start_byte() && node.start_byte() < range.end;
            let end = || self.source().text_before(node.end_byte());
            comments.extend((is_inside && is_comment(node)).then(|| node.start_byte()..end()));
            node.start_byte() < range.end && range.start < node.end_byte() && !is_comment(node)
        });
        comments
    }

    /// The string that `offset` lies strictly inside.
    pub fn string_around(&self, offset: usize) -> Option<Range<usize>> {
        let nodes = &self.language().nodes;
        let around = self.nodes_around(offset.checked_sub(1)?..offset + 1);
        around
            .filter(|node| nodes.strings.has(*node) || nodes.indented_strings.has(*node))
            .map(|n| n.byte_range())
            .next()
    }

    /// Whether the comment at `offset` speaks of the file, as a shebang does.
    pub fn is_file_comment(&self, offset: usize) -> bool {
        self.language().conventions.file_comments.iter().any(|start| self.text()[offset..].starts_with(start))
    }

    pub fn licence(&self) -> Option<&str> {
        let start =
            self.source().text_after(if self.text().starts_with("#!") { self.source().next_line(0) } else { 0 });
        self.text().get(start..self.licence_end()?)
    }

    /// The end of the licence that opens the file: one block comment, or a run of line comments.
    pub(super) fn licence_end(&self) -> Option<usize> {
        const SIGNS: [&str; 4] = ["Copyright", "SPDX-", "@license", "Licensed under"];
        let (source, mark) = (self.source(), self.language().conventions.line_comment);
        let start = source.text_after(if self.text().starts_with("#!") { source.next_line(0) } else { 0 });
        let mut end = self.comment_end(start)?;
        while self.text()[start..].starts_with(mark) && source.line_at(source.next_line(end)).starts_with(mark) {
            match source.line_end(source.next_line(end)) {
                next if next > end => end = next,
                _ => break,
            }
        }
        SIGNS.iter().any(|sign| self.text()[start..end].contains(sign)).then_some(end)
    }

    /// The comments that stand directly above or before `start`, with no blank line between.
    pub fn leading_comment(&self, start: usize) -> Option<Range<usize>> {
        let source = self.source();
        let depth = source.indentation_at(start).len();
        let licence_end = LazyCell::new(|| self.licence_end().unwrap_or(0));
        let (mut first, mut at) = (None, start);
        while let Some(last) = source.text_before(at).checked_sub(1)
            && source.blank_lines(last + 1, at) == 0
            && let Some(comment) = self.comment_at(last).filter(|comment| !self.is_file_comment(comment.start))
            && comment.start >= *licence_end
        {
            at = comment.start;
            // One that follows code is about that code, and a deeper one ends the block above.
            if source.starts_line(at) {
                if source.indentation_at(at).len() > depth + 1 {
                    break;
                }
                first = Some(at);
            }
        }
        first.map(|first| first..source.text_before(start))
    }

    /// Where the code at `start` begins when its leading comment counts.
    pub fn with_leading_comment(&self, start: usize) -> usize {
        self.leading_comment(start).map_or(start, |comment| comment.start)
    }
}
