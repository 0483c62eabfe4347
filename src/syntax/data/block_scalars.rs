//! YAML's `|` and `>` strings. Nothing closes them, so the white space after their last word can be part of them.

use std::ops::Range;

use tree_sitter::Node;

use crate::syntax::Parsed;
use crate::syntax::nodes::walk;
use crate::text::indentation;

const KIND: &str = "block_scalar";

/// What becomes of the line ends after the last line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chomping {
    Strip,
    Clip,
    Keep,
}

#[derive(Clone, Debug)]
pub struct BlockScalar {
    /// As in `|+`.
    pub header: Range<usize>,
    pub chomping: Chomping,
    /// The end of its last word, or of the header's line.
    pub end: usize,
    /// The indentation of its lines, where it has some.
    margin: Option<usize>,
}

impl Parsed {
    pub fn block_scalars(&self) -> Vec<BlockScalar> {
        let mut found = Vec::new();
        walk(self.tree().root_node(), |node| {
            found.extend(self.as_block_scalar(node));
            true
        });
        found
    }

    /// The end of the last line of white space that belongs to a block scalar whose words end at `offset`.
    pub fn skip_kept_lines(&self, offset: usize) -> usize {
        let last = self.source().text_before(offset).checked_sub(1).filter(|_| self.language().is_data());
        let scalar =
            last.and_then(|last| self.nodes_around(last..last + 1).find_map(|node| self.as_block_scalar(node)));
        let Some(scalar) = scalar.filter(|scalar| scalar.end <= offset) else { return offset };
        let tail = &self.text()[scalar.end..self.tail_end(&scalar, scalar.end)];
        let lines = tail.strip_suffix("\r\n").or(tail.strip_suffix('\n')).unwrap_or(tail);
        offset.max(scalar.end + lines.len())
    }

    /// The end of the white space that would be part of the value if the scalar's words ended at `end`.
    pub fn tail_end(&self, scalar: &BlockScalar, end: usize) -> usize {
        let source = self.source();
        let lines = std::iter::successors(Some(source.next_line(end)), |&line| Some(source.next_line(line)));
        let blank = lines.take_while(|&line| line < self.text().len() && source.ends_line(line));
        let counts = |&start: &usize| match (scalar.chomping, scalar.margin, source.line_at(start)) {
            (Chomping::Keep, ..) => true,
            (_, Some(margin), line) => line.len() > margin,
            (_, None, line) => line.contains('\t'),
        };
        source.next_line(blank.filter(counts).last().unwrap_or(end))
    }

    fn as_block_scalar(&self, node: Node) -> Option<BlockScalar> {
        let (source, start) = (self.source(), node.start_byte());
        let written = self.text_of(Some(node).filter(|node| node.kind() == KIND)?);
        let header = written.split_whitespace().next()?;
        let chomping = match (header.contains('+'), header.contains('-')) {
            (true, _) => Chomping::Keep,
            (_, true) => Chomping::Strip,
            _ => Chomping::Clip,
        };
        let lines = written.lines().skip(1).filter(|line| !line.trim().is_empty());
        let margin = lines.map(|line| indentation(line).trim_end_matches('\t').len()).min();
        let end = source.text_before((start + written.len()).max(source.line_end(start)));
        Some(BlockScalar { header: start..start + header.len(), chomping, end, margin })
    }
}
