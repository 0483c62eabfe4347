//! One run of changed lines with its context, and the place where it fits.

use std::ops::Range;

use crate::text::{Source, Splice, columns, indentation};

const PLACES_SHOWN: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Kept,
    Removed,
    Added,
}

#[derive(Debug, Default)]
pub struct Hunk {
    pub lines: Vec<(Mark, String)>,
    /// The starts of the lines that open the blocks around it, outermost first.
    pub headings: Vec<String>,
    /// Its old lines are the last of the file.
    pub ends_file: bool,
    /// Whether the file lacks its last line end, before and after.
    pub is_unended: [bool; 2],
}

pub fn lines_of(source: &Source) -> Vec<&str> {
    source.text().lines().collect()
}

impl Hunk {
    /// Takes a line of a patch, if it is one of a hunk's. Tools strip the space from an empty line of context.
    pub fn take(&mut self, line: &str) -> bool {
        let mark = match line.chars().next() {
            None | Some(' ') => Mark::Kept,
            Some('-') => Mark::Removed,
            Some('+') => Mark::Added,
            Some('\\') => {
                let last = self.lines.last().map(|(mark, _)| *mark);
                self.is_unended[0] |= last != Some(Mark::Added);
                self.is_unended[1] |= last != Some(Mark::Removed);
                self.ends_file = true;
                return true;
            }
            Some(_) => return false,
        };
        self.lines.push((mark, line.get(1..).unwrap_or_default().to_owned()));
        true
    }

    pub fn reverse(&mut self) {
        self.is_unended.reverse();
        for (mark, _) in self.lines.iter_mut().filter(|(mark, _)| *mark != Mark::Kept) {
            *mark = if *mark == Mark::Added { Mark::Removed } else { Mark::Added };
        }
    }

    pub fn old_lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.lines.iter().filter(|(mark, _)| *mark != Mark::Added).map(|(_, line)| line.as_str())
    }

    pub fn new_text(&self) -> String {
        let new = self.lines.iter().filter(|(mark, _)| *mark != Mark::Removed);
        let mut text = String::from_iter(new.flat_map(|(_, line)| [line, "\n"]));
        text.truncate(text.len().saturating_sub(self.is_unended[1].into()));
        text
    }

    /// The line, from 0, at which its old lines start. `from` is where the hunk before it ended.
    pub fn place(&self, lines: &[&str], from: usize) -> Result<usize, String> {
        let length = self.old_lines().count();
        if length == 0 {
            return match (self.ends_file || lines.is_empty(), self.block(lines, from)) {
                (true, _) => Ok(lines.len()),
                (false, Some(block)) if !self.headings.is_empty() => Ok(block.start + 1),
                (false, _) => Err("has no context, so it fits anywhere; add a line or two around it".to_owned()),
            };
        }
        let fitting = |same: fn(&str, &str) -> bool| {
            let fits = |window: &[&str]| {
                self.old_lines().zip(window).all(|(old, line)| same(old.trim_start_matches('\u{FEFF}'), line))
            };
            Vec::from_iter(lines.windows(length).enumerate().filter(|(_, window)| fits(window)).map(|(start, _)| start))
        };
        let mut starts = fitting(|old, line| old == line);
        if starts.is_empty() {
            starts = fitting(|old, line| old.trim_end() == line.trim_end());
        }
        let last = self.ends_file.then(|| lines.len().saturating_sub(length)..lines.len());
        for range in [last, self.block(lines, from), Some(from..lines.len())].into_iter().flatten() {
            if starts.iter().any(|start| range.contains(start)) {
                starts.retain(|start| range.contains(start));
            }
        }
        match starts[..] {
            [only] => Ok(only),
            [] => Err(self.why_not(lines)),
            _ => {
                let shown = Vec::from_iter(starts.iter().take(PLACES_SHOWN).map(|start| (start + 1).to_string()));
                Err(format!(
                    "fits {} places (lines {}); add context that tells them apart",
                    starts.len(),
                    shown.join(", ")
                ))
            }
        }
    }

    /// The lines of the block that its headings lead to. `None` where one of them opens none, or several.
    fn block(&self, lines: &[&str], from: usize) -> Option<Range<usize>> {
        self.headings.iter().try_fold(0..lines.len(), |outer, heading| {
            let mut openings = Vec::from_iter(outer.clone().filter(|at| lines[*at].trim().starts_with(heading)));
            if openings.len() > 1 {
                openings.retain(|at| *at >= from && lines[*at].trim() == heading);
            }
            let [opening] = openings[..] else { return None };
            let depth = columns(indentation(lines[opening]));
            let is_sibling = |at: &usize| {
                lines[*at].trim_start().starts_with(char::is_alphabetic) && columns(indentation(lines[*at])) <= depth
            };
            Some(opening..(opening + 1..outer.end).find(is_sibling).unwrap_or(outer.end))
        })
    }

    /// By the place at which most of its old lines fit.
    fn why_not(&self, lines: &[&str]) -> String {
        let same = |start: &usize| {
            self.old_lines().zip(&lines[*start..]).filter(|(old, line)| old == *line && !old.is_empty()).count()
        };
        let parting = (0..lines.len()).rev().max_by_key(same).filter(|start| same(start) > 0).and_then(|start| {
            self.old_lines()
                .zip(start..)
                .find(|(old, at)| lines.get(*at).is_none_or(|line| line.trim_end() != old.trim_end()))
        });
        let difference = match parting.map(|(old, at)| (old, at + 1, lines.get(at))) {
            Some((old, number, Some(line))) => format!("line {number} is {line:?}, where the hunk has {old:?}"),
            Some((old, _, None)) => format!("the file ends where the hunk has {old:?}"),
            None => {
                format!("the file has no line {:?}", self.old_lines().find(|old| !old.is_empty()).unwrap_or_default())
            }
        };
        format!("fits nowhere: {difference}; read the file again, and copy its lines exactly")
    }

    /// Only its changed lines are written, so the context keeps its bytes.
    pub fn splices(&self, source: &Source, mut line: usize) -> Vec<Splice> {
        let (text, mut splices) = (source.text(), Vec::new());
        let count = text.lines().count();
        let start_of = |line: usize| if line < count { source.line_range(line).start } else { text.len() };
        for run in self.lines.chunk_by(|(one, _), (other, _)| (*one == Mark::Kept) == (*other == Mark::Kept)) {
            let mut range = start_of(line)..0;
            line += run.iter().filter(|(mark, _)| *mark != Mark::Added).count();
            range.end = start_of(line);
            let added = run.iter().filter(|(mark, _)| *mark == Mark::Added);
            let mut new = String::from_iter(added.flat_map(|(_, line)| [line.trim_start_matches('\u{FEFF}'), "\n"]));
            if run[0].0 == Mark::Kept {
                continue;
            }
            // A patch that says nothing of the last line end leaves it as it is.
            let lacks_end = !text.is_empty() && !text.ends_with('\n');
            if range.end == text.len() && (self.is_unended[1] || lacks_end && !self.is_unended[0]) {
                new.pop();
                match (range.is_empty(), new.is_empty()) {
                    (true, _) if lacks_end => new.insert(0, '\n'),
                    (false, true) if range.start > 0 => {
                        range.start = source.line_end(source.line_start(range.start - 1))
                    }
                    _ => {}
                }
            }
            splices.push(Splice { range, text: new });
        }
        splices
    }
}
