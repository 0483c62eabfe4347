//! Mutants of lines, declarations and imports.

use fastrand::Rng;
use regex::Regex;
use serde_json::json;

use super::words;
use crate::client::text;
use crate::mutation::mutator::{MARK, Mutator, Steps, Symbol};

pub fn line(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let file = mutator.any_file();
    let old = &mutator.original[&file];
    Some(vec![text(&file, old, &with_a_line_changed(old, &mut mutator.dice)?)])
}

pub fn definition(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let symbol = mutator.any_symbol();
    let changed = with_a_line_changed(&mutator.source(&symbol), &mut mutator.dice)?;
    Some(vec![symbol.step("replace_symbol", &changed)])
}

pub fn body(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let op = mutator.dice.choice(["replace_function_body", "prepend_to_body", "append_to_body"])?;
    Some(vec![mutator.any_function().step(op, mutator.dice.choice(mutator.sample.dialect.statements)?)])
}

pub fn parameter(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let symbol = mutator.any_function();
    if mutator.dice.bool() {
        return Some(vec![symbol.step("add_parameter", mutator.dice.choice(mutator.sample.dialect.parameters)?)]);
    }
    let source = mutator.source(&symbol);
    let name = mutator.dice.choice(words(source.split_once('(')?.1.lines().next()?))?;
    Some(vec![json!({"op": "remove_parameter", "file": symbol.file, "target": symbol.target, "match": name})])
}

pub fn deletion(mutator: &mut Mutator<'_>) -> Option<Steps> {
    Some(vec![mutator.any_symbol().deletion()])
}

/// Puts another type in the place of a word in a definition's first line.
pub fn retyping(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let symbol = mutator.any_symbol();
    let source = mutator.source(&symbol);
    let after_name = source.find(&symbol.name)? + symbol.name.len();
    let old = mutator.dice.choice(words(source[after_name..].lines().next()?))?;
    Some(vec![
        symbol.step("replace_symbol", &replaced(&source, old, mutator.dice.choice(mutator.sample.dialect.types)?)),
    ])
}

pub fn addition(mutator: &mut Mutator<'_>) -> Option<Steps> {
    Some(vec![json!({"op": "add_top_level", "file": mutator.any_file(), "content": any_definition(mutator)?.1})])
}

/// A name that some file uses, and a definition of it.
pub fn any_definition<'a>(mutator: &mut Mutator<'a>) -> Option<(&'a str, String)> {
    let file = mutator.any_file();
    let name = mutator.dice.choice(words(&mutator.original[&file]))?;
    Some((name, mutator.dice.choice(mutator.sample.dialect.definitions)?.replace("NAME", name)))
}

pub fn import(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let (file, other, dialect) = (mutator.any_file(), mutator.any_file(), mutator.sample.dialect);
    if mutator.dice.bool() {
        return Some(vec![json!({"op": "add_import", "file": file, "content": (dialect.import_of)(&file, &other)})]);
    }
    let imports: Vec<_> = Regex::new(dialect.import).unwrap().find_iter(&mutator.original[&file]).collect();
    Some(vec![json!({"op": "remove_import", "file": file, "match": mutator.dice.choice(imports)?.as_str().trim()})])
}

pub fn local_rename(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let Symbol { file, name, .. } = mutator.any_symbol();
    Some(mark_everywhere(mutator, &name).into_iter().filter(|step| step["file"] == file).collect())
}

/// One time in three it overlooks a file.
pub fn rename(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let name = mutator.any_symbol().name;
    let mut steps = mark_everywhere(mutator, &name);
    if steps.len() > 1 && mutator.dice.u8(..3) == 0 {
        steps.remove(mutator.dice.usize(..steps.len()));
    }
    Some(steps)
}

pub fn relocation(mutator: &mut Mutator<'_>) -> Option<Steps> {
    let (symbol, neighbour) = (mutator.any_symbol(), mutator.any_symbol());
    Some(vec![neighbour.step("insert_after", &mutator.source(&symbol)), symbol.deletion()])
}

fn mark_everywhere(mutator: &Mutator<'_>, name: &str) -> Steps {
    let word = Regex::new(&format!(r"\b{}\b", regex::escape(name))).unwrap();
    let texts = mutator.files.iter().map(|file| (file, &mutator.original[file])).filter(|(_, old)| word.is_match(old));
    texts.map(|(file, old)| text(file, old, &word.replace_all(old, format!("${{0}}{MARK}")))).collect()
}

/// With a line of code dropped, doubled or swapped with the next, or one of its words replaced.
pub fn with_a_line_changed(text: &str, dice: &mut Rng) -> Option<String> {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let is_code =
        |line: &str| line.contains(['=', '(', '{', '}', ';', ':', '#']) && !line.trim_start().starts_with("//");
    let at = dice.choice((0..lines.len()).filter(|&at| is_code(&lines[at])).collect::<Vec<_>>())?;
    let line = lines[at].clone();
    match dice.u8(..8) {
        0 => lines[at].clear(),
        1 => lines.insert(at, line),
        2 if at + 1 < lines.len() => lines.swap(at, at + 1),
        _ => {
            let nearby = lines[at.saturating_sub(3)..lines.len().min(at + 4)].concat();
            let old = dice.choice(words(&line))?;
            let is_number = old.starts_with(|first: char| first.is_ascii_digit());
            lines[at] = replaced(
                &line,
                old,
                dice.choice(if is_number { vec!["0", "3", "4", "\"3\""] } else { words(&nearby) })?,
            );
        }
    }
    Some(lines.concat())
}

/// `old` is a slice of `text`.
fn replaced(text: &str, old: &str, new: &str) -> String {
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    format!("{}{new}{}", &text[..start], &text[start + old.len()..])
}
