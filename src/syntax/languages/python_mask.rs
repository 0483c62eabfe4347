//! Valid Python that its grammar refuses.

use std::ops::Range;

use super::python_lines::{Line, lines, string_end};
use crate::syntax::is_word;
use crate::syntax::language::Masked;
use crate::syntax::mask::Mask;

pub fn mask(text: &str) -> Masked {
    let mut mask = Mask::new(text);
    let mut decorator_end = None;
    for line in lines(text) {
        // A comment left of a decorator's block would end that block.
        if let Some(gap) = decorator_end.map(|end| end..line.code.start - line.indent.len())
            && text[gap.clone()]
                .lines()
                .skip(1)
                .any(|between| between.contains('#') && !between.starts_with(line.indent))
        {
            mask.blank(gap);
        }
        decorator_end = text[line.code.clone()].starts_with('@').then_some(line.code.end);
        if let Some(start) = type_parameters(text, &line) {
            show_defaults_as_parameters(&mut mask, start..line.code.end);
        }
        for gap in line.breaks.iter().filter(|gap| seems_to_end_block(text, &line, gap)) {
            mask.bytes()[gap.clone()].fill(b' ');
        }
    }
    mask.finish()
}

/// The grammar knows that it is inside brackets only where one of them could close.
fn seems_to_end_block(text: &str, line: &Line, gap: &Range<usize>) -> bool {
    let is_shallow = |later: &str| {
        let indent = crate::text::indentation(later).len();
        indent < line.indent.len() && !later[indent..].starts_with('\r') && !later.is_empty()
    };
    let could_close = text[..gap.start].ends_with([',', '(', '[', '{']) || text[gap.end..].starts_with([')', ']', '}']);
    !could_close && text[gap.start..text.ceil_char_boundary(gap.end + 1)].split('\n').skip(1).any(is_shallow)
}

/// Where the list of a function's, a class's or an alias's type parameters opens.
fn type_parameters(text: &str, line: &Line) -> Option<usize> {
    let code = text.get(line.code.clone())?;
    let named = ["def ", "async def ", "class ", "type "].iter().find_map(|keyword| code.strip_prefix(keyword))?;
    let rest = named.trim_start().strip_prefix(is_word)?.trim_start_matches(is_word).trim_start();
    rest.starts_with('[').then(|| line.code.end - rest.len())
}

/// `[T = int]` is shown as `[T , int]`, so that the default is still parsed.
fn show_defaults_as_parameters(mask: &mut Mask, code: Range<usize>) {
    let text = &mask.text.as_bytes()[..code.end];
    let (mut at, mut depth, mut has_default) = (code.start, 0, false);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 1 => return,
            b')' | b']' | b'}' => depth -= 1,
            b'"' | b'\'' => at = string_end(text, at) - 1,
            b'#' => at += text[at..].iter().take_while(|byte| **byte != b'\n').count(),
            b',' if depth == 1 => has_default = false,
            b'=' if depth == 1 && !has_default && !text[at + 1..].trim_ascii_start().starts_with(b"]") => {
                has_default = true;
                mask.overwrite(at..at + 1, ",");
            }
            _ => {}
        }
        at += 1;
    }
}
