//! Shows a grammar something that it can parse, in place of valid code that it cannot. Every offset stays.
//!
//! Rules see plain text, so they also match in strings and comments. None may add or drop what ends those.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::language::Masked;

/// What the grammar sees in place of one group of a pattern.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Blank,
    /// No longer than the group, and filled up with blanks.
    Text(&'static str),
    /// The same word with another first letter, so that it is no keyword.
    Name,
    By(fn(&mut Mask, Range<usize>)),
}

pub(super) struct Rule {
    /// What each match holds. Most files lack it, and then the pattern is not even compiled.
    sign: &'static str,
    /// `NAME` stands for a name, and `STRING` for a string on one line.
    pattern: &'static str,
    groups: &'static [Shown],
    compiled: OnceLock<Regex>,
}

impl Rule {
    pub const fn new(sign: &'static str, pattern: &'static str, groups: &'static [Shown]) -> Self {
        Self { sign, pattern, groups, compiled: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let pattern =
                self.pattern.replace("NAME", r"[\w$\x80-\xFF]+").replace("STRING", r#"(?:"[^"\n]*"|'[^'\n]*')"#);
            RegexBuilder::new(&pattern).unicode(false).multi_line(true).build().expect("a fixture shows each rule")
        })
    }
}

pub(super) struct Mask<'a> {
    pub text: &'a str,
    masked: Masked,
}

impl<'a> Mask<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, masked: Masked::default() }
    }

    /// The text is copied only once there is something to mask.
    pub fn bytes(&mut self) -> &mut [u8] {
        if self.masked.bytes.is_empty() {
            self.masked.bytes = self.text.as_bytes().to_vec();
        }
        &mut self.masked.bytes
    }

    pub fn blank(&mut self, range: Range<usize>) {
        self.bytes()[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    /// Blanks what belongs to the code after it.
    pub fn attach(&mut self, range: Range<usize>) {
        self.blank(range.clone());
        self.masked.attached.push(range);
    }

    /// `shown` must be no longer than `range`.
    pub fn overwrite(&mut self, range: Range<usize>, shown: &str) {
        self.blank(range.clone());
        self.bytes()[range.start..range.start + shown.len()].copy_from_slice(shown.as_bytes());
    }

    pub fn follow(mut self, rules: &[Rule]) -> Self {
        let text = self.text.as_bytes();
        for rule in rules.iter().filter(|rule| memchr::memmem::find(text, rule.sign.as_bytes()).is_some()) {
            for found in rule.regex().captures_iter(text) {
                for (group, shown) in found.iter().skip(1).zip(rule.groups) {
                    let Some(range) = group.map(|group| group.range()) else { continue };
                    match shown {
                        Shown::Blank => self.attach(range),
                        Shown::Text(shown) => self.overwrite(range, shown),
                        Shown::Name => self.bytes()[range.start] = b'_',
                        Shown::By(mask) => mask(&mut self, range),
                    }
                }
            }
        }
        self
    }

    pub fn finish(mut self) -> Masked {
        self.masked.attached.sort_by_key(|range| range.start);
        self.masked.attached.dedup();
        self.masked
    }
}
