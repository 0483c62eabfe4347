//! Valid JavaScript and TypeScript that their grammars refuse.

use std::ops::Range;

use crate::syntax::is_word;
use crate::syntax::language::Masked;
use crate::syntax::mask::Shown::{Blank, By, Name, Text};
use crate::syntax::mask::{Mask, Rule};

static BOTH: [Rule; 4] = [
    Rule::new("import defer", r"\bimport (defer)\s*\*", &[Blank]),
    Rule::new("import source", r"\bimport (source)\s+NAME\s+from\b", &[Blank]),
    // The attributes of a re-export. Without a semicolon, their brace stands for one and so stays in the statement.
    Rule::new(
        "with {",
        concat!(
            r"\bexport\s*(?:type\s*)?(?:\*(?:\s*as\s+NAME)?|\{[^{}]*\})\s*from\s*STRING[ \t]*",
            r"(with \{\s*(?:(?:NAME|STRING)\s*:\s*STRING\s*,\s*)*(?:(?:NAME|STRING)\s*:\s*STRING\s*)?)",
            r"(?:(\})[ \t]*;|(\}))"
        ),
        &[Text(""), Text(""), Text(";")],
    ),
    Rule::new("accessor", r"\b(?:static|override|abstract)[ \t]+(accessor)[ \t]+[\w$#\[]", &[Blank]),
];

static JAVASCRIPT: [Rule; 2] = [
    Rule::new("accessor", r"(?:^|[{};])[ \t]*(accessor)[ \t]+[\w$#\[]", &[Text("static")]),
    Rule::new("export {", r"\bexport (\{[^{}]*\})", &[By(keywords_as_aliases)]),
];

static TYPESCRIPT: [Rule; 10] = [
    Rule::new("export type *", r"\bexport (type) \*", &[Blank]),
    Rule::new("<", r"\b(?:class|interface|type)\s+NAME\s*(<)", &[By(variance)]),
    Rule::new("using ", r"\b((?:await[ \t]+)?using)[ \t]+NAME(?:[ \t]*[:=]|[ \t]+of\b)", &[Text("const")]),
    Rule::new("default abstract", r"\bdefault (abstract)\s+class\s*(?:[{<]|extends\b|implements\b)", &[Blank]),
    Rule::new("abstract override", r"\babstract (override)\s+readonly\b", &[Blank]),
    Rule::new("abstract", r"\b(abstract)\??:", &[Name]),
    // No semicolon is inserted before what starts like the operator `in`.
    Rule::new("in", r"^[ \t]*(in)(?:[\d_$]\w*|stanceof)?\??:", &[Name]),
    Rule::new("keyof readonly", r"\bkeyof (readonly)\s+[\w(\[]", &[Blank]),
    // An imported type is read as an expression. Its call stays, as the reach of an edit depends on it.
    Rule::new("<typeof import(", r"[\w$](<)typeof import\(STRING\)(?:\.NAME)*(>)\(", &[Text("("), Text(")")]),
    Rule::new("import(", r"\bimport\(STRING\)(?:\.NAME)+(\[\])(\[\])?", &[Text("._"), Text("._")]),
];

pub fn javascript(text: &str) -> Masked {
    Mask::new(text).follow(&BOTH).follow(&JAVASCRIPT).finish()
}

pub fn typescript(text: &str) -> Masked {
    let mut mask = Mask::new(text).follow(&BOTH).follow(&TYPESCRIPT);
    let (mut start, mut previous) = (0, "");
    for line in text.split_inclusive('\n') {
        let code = line.trim_start_matches([' ', '\t']);
        if code.len() < line.len() && opens_type_parameters(code) && ends_a_type(previous) {
            // No semicolon is inserted before a generic call signature.
            mask.overwrite(start..start + 1, ";");
        }
        if !code.trim().is_empty() && !["//", "/*", "*"].iter().any(|mark| code.starts_with(mark)) {
            previous = code.split(" //").next().unwrap_or(code).trim_end();
        }
        start += line.len();
    }
    mask.finish()
}

fn opens_type_parameters(code: &str) -> bool {
    code.strip_prefix('<').is_some_and(|rest| rest.starts_with(is_word) || rest.trim().is_empty())
}

fn ends_a_type(code: &str) -> bool {
    !code.ends_with("=>") && code.ends_with(|last| is_word(last) || ")]}>'\"`".contains(last))
}

/// As in `export { branch as if }`.
fn keywords_as_aliases(mask: &mut Mask, list: Range<usize>) {
    let text = mask.text;
    for (at, _) in text[list.clone()].match_indices(" as ") {
        let start = list.start + at + " as ".len();
        let alias = text[start..list.end].split(|letter| !is_word(letter)).next();
        if alias.is_some_and(|alias| RESERVED.split(' ').any(|word| word == alias)) {
            mask.overwrite(start..start + 1, "_");
        }
    }
}

const RESERVED: &str = "break case catch class const continue debugger delete do else export extends false finally for \
                        function if import in instanceof new null return super switch this throw true try typeof var \
                        void while with";

/// `in` and `out` before the type parameters that start at `open`.
fn variance(mask: &mut Mask, open: Range<usize>) {
    const LONGEST: usize = 2000;
    let text = &mask.text[..mask.text.floor_char_boundary(open.end + LONGEST)];
    let (mut at, mut depth, mut previous) = (open.end, 1, "<");
    while depth > 0
        && let Some(token) = next_token(text, at)
    {
        let word = &text[token.clone()];
        let is_placed = matches!((previous, word), ("<" | ",", "in" | "out") | ("in", "out")) && depth == 1;
        let name = || next_token(text, token.end).map(|name| &text[name]);
        if is_placed && name().is_some_and(|name| name.starts_with(is_word) && name != "extends") {
            mask.attach(token.clone());
        }
        match word {
            "<" | "(" | "[" | "{" => depth += 1,
            ">" if previous == "=" => {}
            ">" | ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        (at, previous) = (token.end, word);
    }
}

fn next_token(text: &str, mut at: usize) -> Option<Range<usize>> {
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        match rest.as_bytes() {
            [b'/', b'/', ..] => at += rest.find('\n')?,
            [b'/', b'*', ..] => at += rest.find("*/")? + "*/".len(),
            _ => return Some(at..at + crate::syntax::tokens(rest).next()?.len()),
        }
    }
}
