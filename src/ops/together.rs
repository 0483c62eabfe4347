//! Steps in the bodies of different functions, applied with one parse instead of one each.
//!
//! Each is worked out on the same file. That gives what taking them in turn would, provided that the outline comes out
//! as it went in. Anything else, a refusal included, is left to be found by taking them in turn.

use super::editor::{Editor, Plan};
use super::{File, Operation, Outcome, Step};
use crate::syntax::{Parsed, Symbol};
use crate::text::TextEdit;

/// How many of the first steps were tried together, and their outcome if that worked.
pub fn apply_together<'s>(
    file: &File,
    steps: impl Iterator<Item = (&'s Operation, &'s Step)>,
) -> (usize, Option<Outcome>) {
    let (mut plans, mut notes) = (Vec::<Plan>::new(), Vec::new());
    let is_plain = file.with_stray_returns().is_none() && !file.source().hides_returns();
    for (operation, step) in steps.take_while(|_| is_plain) {
        let mut editor = Editor::planning(operation.name, file.clone());
        let Some((plan, said)) = operation.run_in(&mut editor, step).ok().and_then(|()| editor.into_plan()) else {
            break;
        };
        if !is_in_body(&plan) || !plans.iter().all(|other| are_apart(&other.symbol, &plan.symbol)) {
            break;
        }
        plans.push(plan);
        notes.extend(said);
    }
    let count = plans.len();
    let edited = (count > 1).then(|| carry_out(file, plans)).flatten();
    (count, edited.map(|file| Outcome { file, notes, lost: Vec::new(), matches: None }))
}

fn is_in_body(Plan { symbol, edit }: &Plan) -> bool {
    let body = symbol.body.as_ref().filter(|_| symbol.kind.is_callable());
    body.is_some_and(|body| edit.splices().iter().all(|splice| splice.range.start >= body.range.start))
}

fn are_apart(left: &Symbol, right: &Symbol) -> bool {
    left.range.end < right.range.start || right.range.end < left.range.start
}

fn carry_out(file: &File, mut plans: Vec<Plan>) -> Option<File> {
    plans.sort_by_key(|plan| plan.symbol.range.start);
    let edit = TextEdit::new(plans.iter().flat_map(|plan| plan.edit.splices()).cloned().collect()).ok()?;
    let edited = file.edited(&edit).ok()?;
    let (before, after) = file.parsed().zip(edited.parsed())?;
    let is_sound = before.problems().is_empty() && after.problems().is_empty();
    (is_sound && keeps_outline(before, after, &edit) && plans.iter().all(|plan| stays_inside(plan, after, &edit)))
        .then_some(edited)
}

fn keeps_outline(before: &Parsed, after: &Parsed, edit: &TextEdit) -> bool {
    let old = before.outline().targets().map(|own| (edit.map(own.name_range.start), &own.name, own.kind, own.parent));
    old.eq(after.outline().targets().map(|own| (Some(own.name_range.start), &own.name, own.kind, own.parent)))
}

fn stays_inside(plan: &Plan, after: &Parsed, whole: &TextEdit) -> bool {
    let Plan { symbol, edit } = plan;
    let Some(name) = whole.map(symbol.name_range.start) else { return false };
    let (added, removed) = edit
        .splices()
        .iter()
        .fold((0, 0), |(added, removed), splice| (added + splice.text.len(), removed + splice.range.len()));
    let end = (name + (symbol.range.end - symbol.name_range.start) + added).saturating_sub(removed);
    let later = after.outline().targets().find(|later| later.name_range.start == name);
    later.is_some_and(|later| after.skip_trivia(later.range.end) >= end)
}
