//! Adding and removing parameters.

use super::editor::{Editor, ensure_bounds, refuse, splice};
use super::layout::list;
use super::{OpError, Step};
use crate::syntax::{Parameter, Parameters, Parsed, Symbol, is_word, same_code};

fn parameters_of<'f>(file: &'f Parsed, step: &Step) -> Result<(&'f Symbol, Parameters), OpError> {
    let symbol =
        file.outline().resolve_among(step.target(), "a function", |symbol| file.parameters(symbol).is_some())?;
    let parameters = file.parameters(symbol).ok_or_else(|| OpError::InDoubt(symbol.name.clone()))?;
    ensure_bounds(file, symbol, &parameters.list.inside)?;
    Ok((symbol, parameters))
}

fn name<'f>(file: &'f Parsed, parameter: &Parameter) -> Option<&'f str> {
    parameter.name.clone().map(|name| &file.text()[name])
}

/// Adds a parameter where the language allows one: after the receiver, before a variadic.
pub fn add_parameter(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    let (symbol, Parameters { list, each }) = parameters_of(&file, step)?;
    let (conventions, content) = (&file.language().conventions, step.content().trim());
    let written = &file.text()[list.inside.clone()];
    if Some(written.trim()) == conventions.no_parameters {
        return editor.apply([splice(list.items[0].clone(), content)]);
    }
    let (new_name, new) = file.parameter_in(content).unzip();
    let (rank, has_default) = new.map_or((0, false), |new| (new.rank, new.has_default));
    if let Some(taken) =
        new_name.flatten().filter(|new| new != "_" && each.iter().any(|old| name(&file, old) == Some(new)))
    {
        return refuse(format!(
            "`{}` already has a parameter `{taken}`; use replace_signature to change it",
            symbol.name
        ));
    }
    let has_receiver = each.first().is_some_and(|first| first.is_receiver);
    let index = match step.is_at("start") {
        true => usize::from(has_receiver),
        false => each.iter().rposition(|old| old.rank <= rank).map_or(0, |last| last + 1),
    };
    let (before, after) = each.split_at(index);
    let is_positional = |parameter: &&Parameter| parameter.rank == 0 && parameter.name.is_some();
    let is_misplaced = match has_default {
        true => after.iter().take_while(|later| later.rank == 0).filter(is_positional).any(|later| !later.has_default),
        false => before.iter().any(|earlier| earlier.has_default) && content.contains(char::is_alphabetic),
    };
    if conventions.defaults_last && is_misplaced && rank == 0 && before.iter().all(|earlier| earlier.rank == 0) {
        return refuse(format!(
            "in `{}`, a parameter without a default would follow one that has one; \
             give it a default, choose the other position, or use replace_signature",
            symbol.name
        ));
    }
    // Only some languages let a list of parameters go without parentheses, and an arrow's holds but one.
    let needs_parentheses =
        !list.bracketed && conventions.returns.is_some() && (each.is_empty() || file.closure_start(symbol).is_some());
    match (needs_parentheses, each.is_empty()) {
        (true, true) => editor.apply([splice(list.inside, format!("({content})"))]),
        (true, false) if index == 0 => editor.apply([splice(list.inside, format!("({content}, {written})"))]),
        (true, false) => editor.apply([splice(list.inside, format!("({written}, {content})"))]),
        (false, true) if !list.bracketed => editor.apply([splice(list.inside, format!(" {content}"))]),
        (false, _) => editor.apply(list::insert(&file, &list, index, content)),
    }
}

pub fn remove_parameter(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    let (symbol, Parameters { list, each }) = parameters_of(&file, step)?;
    let wanted = step.snippet().trim();
    let bare = wanted.trim_start_matches(['*', '.', '&']).trim_end_matches([':', '?']);
    let is_named = |index: &usize| name(&file, &each[*index]) == Some(bare);
    let is_written = |index: &usize| same_code(&file.text()[list.items[*index].clone()], wanted);
    let index = match (0..each.len()).filter(|index| is_named(index) || is_written(index)).collect::<Vec<_>>()[..] {
        [index] => index,
        [] => {
            let shown = |(parameter, item)| name(&file, parameter).unwrap_or(&file.text()[item]);
            let names: Vec<_> = each.iter().zip(list.items.iter().cloned()).map(shown).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            return refuse(format!("`{}` has no parameter `{wanted}`; it has {names}", symbol.name));
        }
        _ => return refuse(format!("several parameters of `{}` match `{wanted}`; use replace_signature", symbol.name)),
    };
    let (item, removed) = (&list.items[index], &each[index]);
    if let Some(name) = removed.name.as_ref().filter(|name| removed.shares_type && name.end < item.end) {
        return editor.apply([splice(list.items[index - 1].end..name.end, "")]);
    }
    if let Some(word) = stand_in(&file, &file.text()[item.clone()], each.len(), each.get(index + 1)) {
        return editor.apply([splice(item.clone(), word)]);
    }
    if !list.bracketed && each.len() == 1 {
        let is_arrow = file.closure_start(symbol) == Some(item.start);
        return editor.apply([if is_arrow {
            splice(item.clone(), "()")
        } else {
            splice(file.source().text_before(item.start)..item.end, "")
        }]);
    }
    editor.apply(list::remove(&file, &list, index, item.start))?;
    remove_spare_marker(editor, step)
}

/// What must take a removed parameter's place: `void` in an emptied list, or `*` before those passed only by name.
fn stand_in(file: &Parsed, removed: &str, count: usize, next: Option<&Parameter>) -> Option<&'static str> {
    let conventions = &file.language().conventions;
    let is_rest = conventions.defaults_last && removed.strip_prefix('*').is_some_and(|name| name.starts_with(is_word));
    match next {
        Some(next) => (is_rest && next.rank == 0).then_some("*"),
        None => conventions.no_parameters.filter(|_| conventions.needs_no_parameters && count == 1),
    }
}

/// A bare `*` needs a name after it, and a `/` one before it.
fn remove_spare_marker(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file()?;
    let Ok((_, Parameters { list, each })) = parameters_of(&file, step) else { return Ok(()) };
    let is_spare = |&index: &usize| match &file.text()[list.items[index].clone()] {
        "*" => file.language().conventions.defaults_last && each.get(index + 1).is_none_or(|next| next.rank > 0),
        "/" => index == 0,
        _ => false,
    };
    match (0..each.len()).find(is_spare) {
        Some(index) => editor.apply(list::remove(&file, &list, index, list.items[index].start)),
        None => Ok(()),
    }
}
