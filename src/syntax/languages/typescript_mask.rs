//! Valid TypeScript that its grammar refuses.

use crate::syntax::is_word;
use crate::syntax::language::Masked;

const TYPES_ONLY: &str = "export type *";

pub fn mask(text: &str) -> Masked {
    let mut bytes = text.as_bytes().to_vec();
    let (mut start, mut previous) = (0, "");
    for line in text.split_inclusive('\n') {
        let code = line.trim_start_matches([' ', '\t']);
        let at = start + line.len() - code.len();
        if code.starts_with(TYPES_ONLY) {
            // A comment keeps the word in the tree.
            bytes[at + "export ".len()..][.."type".len()].copy_from_slice(b"/**/");
        } else if at > start && opens_type_parameters(code) && ends_a_type(previous) {
            // No semicolon is inserted before a generic call signature.
            bytes[start] = b';';
        }
        if !code.trim().is_empty() && !["//", "/*", "*"].iter().any(|mark| code.starts_with(mark)) {
            previous = code.split(" //").next().unwrap_or(code).trim_end();
        }
        start += line.len();
    }
    Masked { bytes, attached: Vec::new() }
}

fn opens_type_parameters(code: &str) -> bool {
    code.strip_prefix('<').is_some_and(|rest| rest.starts_with(is_word) || rest.trim().is_empty())
}

fn ends_a_type(code: &str) -> bool {
    !code.ends_with("=>") && code.ends_with(|last| is_word(last) || ")]}>'\"`".contains(last))
}
