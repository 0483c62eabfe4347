//! Valid Go that its grammar refuses.

use std::ops::Range;

use crate::syntax::language::Masked;
use crate::syntax::mask::{Mask, Rule, Shown};
use crate::syntax::{is_word, tokens};

static RULES: [Rule; 1] = [Rule::new("new(", r"\b(new)\(", &[Shown::By(new_of_value)])];

pub fn mask(text: &str) -> Masked {
    Mask::new(text).follow(&RULES).finish()
}

/// The grammar wants a type after `new`. Under another name, the call takes any expression.
fn new_of_value(mask: &mut Mask, name: Range<usize>) {
    const LONGEST: usize = 2000;
    let rest = &mask.text[name.end + 1..mask.text.floor_char_boundary(name.end + LONGEST)];
    if is_value(rest) {
        mask.overwrite(name.start..name.start + 1, "_");
    }
}

/// Whether the argument that `text` starts with must be an expression, or can at least be read as one.
fn is_value(text: &str) -> bool {
    let mut depth = 0;
    let is_inside = |token: &&str| {
        depth += i32::from(matches!(*token, "(" | "[" | "{")) - i32::from(matches!(*token, ")" | "]" | "}"));
        depth >= 0
    };
    let argument: Vec<&str> =
        tokens(text).take_while(is_inside).skip_while(|token| matches!(*token, "*" | "(")).collect();
    let opens_value = |pair: &[&str]| pair[1] == "{" && !matches!(pair[0], "struct" | "interface");
    match argument[..] {
        [] => false,
        ["[" | "map" | "chan" | "func" | "struct" | "interface", ..] | ["<", "-", "chan", ..] => {
            let is_converted = argument.ends_with(&[")"]) && argument.contains(&"(") && !argument.contains(&"func");
            is_converted || argument.windows(2).any(opens_value)
        }
        [first, ..] => {
            let is_name = argument.iter().all(|token| *token == "." || token.starts_with(is_word));
            !is_name || first.starts_with(|first: char| first.is_ascii_digit())
        }
    }
}
