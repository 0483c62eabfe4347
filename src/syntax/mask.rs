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

    /// `shown` must be no longer than `range`. What is blanked already stays so.
    pub fn overwrite(&mut self, range: Range<usize>, shown: &str) {
        if self.bytes()[range.start] == b' ' && !self.text.as_bytes()[range.start].is_ascii_whitespace() {
            return;
        }
        self.blank(range.clone());
        self.bytes()[range.start..range.start + shown.len()].copy_from_slice(shown.as_bytes());
    }

    /// Shows `range` as one name.
    pub fn name(&mut self, range: Range<usize>) {
        self.bytes()[range].fill(b'_');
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

#[cfg(test)]
mod tests {
    use crate::syntax::Parsed;
    use crate::text::Source;

    fn parse(file: &str, text: &str) -> Parsed {
        Parsed::new(file.as_ref(), Source::new(text)).unwrap()
    }

    #[test]
    fn broken_code_beside_a_mask_stays_broken() {
        let broken = [
            ("a.py", "class A[T = ]: ..."),
            ("a.py", "class A[T = a = b]: ..."),
            ("a.py", "class A[T = 1 +]: ..."),
            ("a.py", "def f():\n    a = (1 +\n2 3)"),
            ("a.js", "import { a as const } from 'a';"),
            ("a.js", "export * from 'a' with { type: json };"),
            ("a.js", "accessor a = 1;"),
            ("a.ts", "f(a, out b, c);"),
            ("a.ts", "interface A<out in T> {}"),
            ("a.go", "package a\nvar p = new(1 +)"),
            ("a.rb", "def stop = raise Halt, )"),
            ("a.rs", "safe fn f() {}"),
            ("a.rs", "unsafe static A: i32 = 1;"),
            ("a.c", "typeof(a +) b;"),
            ("a.c", "void f(void) { CHECK(a +, b); }"),
            ("a.c", "void f(void) { x = g(char *); }"),
            ("a.cpp", "struct A { int a b; };"),
            ("a.cpp", "struct A { explict A(int a) : n(a) { a + ; } };"),
            ("a.cpp", "void f(int* a b);"),
            ("a.cpp", "void f() { if (a) pre(b +); }"),
            ("a.cpp", "void f() { auto a = [] mutable { b + ; }; }"),
            ("a.cpp", "auto f() -> decltype(a +, b);"),
        ];
        let passed = Vec::from_iter(broken.iter().filter(|(file, text)| parse(file, text).problems().is_empty()));
        assert!(passed.is_empty(), "{passed:?}");
    }

    #[test]
    fn other_files_see_what_is_masked() {
        let shape = |text| {
            let file = parse("a.ts", text);
            file.visible_shape(file.tree().root_node().child(0).unwrap(), |_| false, |_| {})
        };
        for [one, other] in [
            ["interface A<in T, U> {}", "interface A<T, in U> {}"],
            ["interface A<in T> {}", "interface A<out T> {}"],
            ["export type * from 'a'", "export * from 'a'"],
            ["export * from 'a' with { type: 'css' }", "export * from 'a' with { type: 'json' }"],
            ["type A = import('a').B[]", "type A = import('a').B"],
        ] {
            assert_ne!(shape(one), shape(other), "{one}");
        }
        assert_eq!(shape("interface A<in T> {}"), shape("interface A<\n  in T\n> {}"));
    }
}
