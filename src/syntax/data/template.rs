//! The actions of a Helm or Jinja template, hidden so that the YAML around them can be read.

use std::sync::LazyLock;

use regex::Regex;

pub struct Template {
    /// As long as the original.
    pub text: String,
    /// How many actions stand on lines of their own.
    pub statements: usize,
}

/// None for a text without actions. GitHub's `${{ }}` is none: a workflow must be YAML as it stands.
pub fn hide_actions(text: &str) -> Option<Template> {
    const ACTION: &str = r"(?:\{\{-?\s*/\*(?s:.*?)\*/\s*-?\}\}|\{\{(?s:.*?)\}\}|\{%[^%]*%\})";
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"{ACTION}(?:[ \t]*{ACTION})*")).expect("a test compiles the pattern"));
    let (mut bytes, mut statements) = (text.as_bytes().to_vec(), 0);
    for run in RUN.find_iter(text).filter(|run| !text[..run.start()].ends_with('$')) {
        let before = text[..run.start()].trim_end_matches([' ', '\t']);
        let after = text[run.end()..].trim_start_matches([' ', '\t']);
        let is_statement =
            (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with(['\r', '\n']));
        statements += usize::from(is_statement);
        for byte in &mut bytes[run.range()] {
            match is_statement {
                true if *byte != b'\n' => *byte = b' ',
                false if byte.is_ascii() && !byte.is_ascii_alphanumeric() => *byte = b'_',
                _ => {}
            }
        }
    }
    String::from_utf8(bytes).ok().filter(|hidden| hidden != text).map(|text| Template { text, statements })
}
