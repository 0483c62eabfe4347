//! Finding the branches of `#if` that the preprocessor leaves out: each gets a macro, which is then defined or not. Pure.

use std::ops::RangeInclusive;

use crate::syntax::CxxLexer;
use crate::text::Source;

const PROBE: &str = "#define DRYFIT_TAKEN_";

pub struct Branches {
    /// The lines between each branch's directives.
    lines: Vec<RangeInclusive<u32>>,
    pub probed: Source,
}

impl Branches {
    pub fn of(source: &Source) -> Self {
        let (text, mut tokens) = (source.text(), CxxLexer::new(source.text()).peekable());
        let (mut lines, mut open, mut probed, mut copied) = (Vec::new(), Vec::new(), String::new(), 0);
        while let Some(token) = tokens.next() {
            let keyword = token.keyword();
            if (keyword.starts_with("el") || keyword == "endif")
                && let Some((branch, first)) = open.pop()
            {
                lines[branch] = first..=(source.line_of(token.start) as u32).saturating_sub(1);
            }
            if keyword.starts_with("if") || keyword.starts_with("el") {
                // A comment may follow the directive, and go on for lines.
                let next = tokens.peek().map_or(text.len(), |next| next.start);
                probed += &format!("{}\n{PROBE}{}\n", &text[copied..next], lines.len());
                let first = source.line_of(token.end()) as u32 + 1;
                open.push((lines.len(), first));
                lines.push(first..=source.line_of(text.len()) as u32);
                copied = next;
            }
        }
        Self { lines, probed: Source::new(probed + &text[copied..]) }
    }

    /// From the macros that the probed text defines, as `-dM` prints them.
    pub fn taken(macros: &str) -> Vec<usize> {
        macros.lines().filter_map(|line| line.strip_prefix(PROBE)?.trim().parse().ok()).collect()
    }

    pub fn lines_without(&self, taken: &[usize]) -> Vec<RangeInclusive<u32>> {
        let left = self.lines.iter().enumerate().filter(|(branch, lines)| !taken.contains(branch) && !lines.is_empty());
        left.map(|(_, lines)| lines.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_branch_has_its_probe_and_its_lines() {
        let branches = Branches::of(&Source::new("#if A /* a\n b */\none\n#else\n#ifdef B\ntwo\n#endif\n#endif\n"));
        assert!(branches.probed.text().starts_with("#if A /* a\n b */\n\n#define DRYFIT_TAKEN_0\none\n#else\n"));
        assert_eq!(branches.lines_without(&Branches::taken("#define A 1\n#define DRYFIT_TAKEN_1 \n")), [1..=2, 5..=5]);
    }
}
