//! Python's rules of indentation. Its grammar accepts an empty or unindented body, a bad dedent and mixed tabs.

use super::python_lines::{Line, lines};
use crate::syntax::Problem;

pub fn problems(text: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut levels = vec![Width::default()];
    let mut opener: Option<usize> = None;
    let mut report = |at: usize, message: &str| problems.push(Problem { range: at..at, message: message.to_owned() });
    for Line { indent, code, .. } in lines(text) {
        let (start, last) = (code.start, code.end - 1);
        let width = Width::of(indent);
        let is_deeper = levels.last().is_some_and(|level| width.wide > level.wide);
        match (opener.take(), is_deeper) {
            (Some(colon), false) => report(colon, "expected an indented block"),
            (None, true) => report(start, "unexpected indent"),
            _ => {}
        }
        let open_levels = levels.len();
        levels.retain(|level| level.wide <= width.wide);
        let level = levels.last().copied().unwrap_or_default();
        if width.wide.cmp(&level.wide) != width.narrow.cmp(&level.narrow) {
            report(start, "the indentation mixes tabs and spaces");
        } else if width.wide > level.wide && levels.len() < open_levels {
            report(start, "the indentation matches no outer level");
        }
        if width.wide > level.wide {
            levels.push(width);
        }
        opener = (text.as_bytes()[last] == b':').then_some(last);
    }
    if let Some(colon) = opener {
        report(colon, "expected an indented block");
    }
    problems
}

/// Python accepts indentation only if it means the same with tabs of eight columns and of one.
#[derive(Clone, Copy, Default)]
struct Width {
    wide: usize,
    narrow: usize,
}

impl Width {
    fn of(indent: &str) -> Self {
        Self { wide: crate::text::columns(indent), narrow: indent.len() }
    }
}

#[cfg(test)]
mod tests {
    fn messages(text: &str) -> Vec<String> {
        super::problems(text).into_iter().map(|problem| problem.message).collect()
    }

    #[test]
    fn each_mistake_is_named() {
        assert_eq!(messages("def f():\nx\n"), ["expected an indented block"]);
        assert_eq!(messages("def f():  # c\n    # only\n"), ["expected an indented block"]);
        assert_eq!(messages("x\n  y\n"), ["unexpected indent"]);
        assert_eq!(messages("if x:\n    y\n  z\n"), ["the indentation matches no outer level"]);
        assert_eq!(messages("if x:\n        y\n\tz\n"), ["the indentation mixes tabs and spaces"]);
    }

    #[test]
    fn continued_lines_and_strings_are_free() {
        assert!(messages("x = {\n 1:\n   2}\ny = '''\n  a:\n''' + \\\r\n  'b:#'\n      # c\nz\n").is_empty());
    }
}
