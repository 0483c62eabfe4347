//! The members that go from one file to another along with their type, and stay what they were.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::toolchain::Toolchain;
use crate::files::FileChange;
use crate::ops::File;
use crate::syntax::{Parsed, Symbol};

/// Where they lie in one file, before the change and after it.
pub type Moved = [Vec<Range<usize>>; 2];

/// All that decides what it is to its users, and where it lies.
type Member = (String, Range<usize>);

/// For each of the changes, in order.
pub fn moved(toolchain: &dyn Toolchain, changes: &[&FileChange]) -> Vec<Moved> {
    // The commonest edit needs no outline for this.
    if changes.len() < 2 {
        return vec![Moved::default(); changes.len()];
    }
    let went = Vec::from_iter(changes.iter().map(|it| &types_in(&it.before) - &types_in(&it.after)));
    let came = Vec::from_iter(changes.iter().map(|it| &types_in(&it.after) - &types_in(&it.before)));
    let members = |file: &Option<File>, types: &HashSet<&str>, elsewhere: &[HashSet<&str>]| {
        let moving = Vec::from_iter(types.iter().copied().filter(|it| elsewhere.iter().any(|all| all.contains(it))));
        let file = file.as_ref().and_then(File::parsed).filter(|_| !moving.is_empty());
        file.map_or_else(Vec::new, |file| members_of(toolchain, file, &moving))
    };
    let old = Vec::from_iter(changes.iter().zip(&went).map(|(it, types)| members(&it.before, types, &came)));
    let new = Vec::from_iter(changes.iter().zip(&came).map(|(it, types)| members(&it.after, types, &went)));
    let kept = &meanings(&old) & &meanings(&new);
    let places = |members: &Vec<Member>| {
        Vec::from_iter(members.iter().filter(|(meaning, _)| kept.contains(meaning)).map(|(_, place)| place.clone()))
    };
    old.iter().zip(&new).map(|(old, new)| [places(old), places(new)]).collect()
}

fn types_in(file: &Option<File>) -> HashSet<&str> {
    let symbols = file.iter().filter_map(File::parsed).flat_map(|it| it.outline().symbols());
    let declared = symbols.filter(|it| it.kind.is_type() && it.scope.is_none() && it.parent.is_none());
    declared.map(|it| it.name.as_str()).collect()
}

fn meanings(members: &[Vec<Member>]) -> HashSet<&String> {
    members.iter().flatten().map(|(meaning, _)| meaning).collect()
}

fn members_of(toolchain: &dyn Toolchain, file: &Parsed, types: &[&str]) -> Vec<Member> {
    let outline = file.outline();
    let head = |symbol: &Symbol| {
        &file.text()[symbol.range.start..symbol.body.as_ref().map_or(symbol.range.end, |body| body.range.start)]
    };
    let described = outline.symbols().iter().filter_map(|member| {
        let owner = outline.parent(member).filter(|owner| owner.parent.is_none())?;
        types.contains(&owner.scope.as_ref().unwrap_or(&owner.name).as_str()).then_some(())?;
        let hides_body = member.kind.is_callable() && !file.exposes_body(member);
        let own = if hides_body { head(member) } else { &file.text()[member.range.clone()] };
        Some((toolchain.meaning(file, &format!("{}{own}", head(owner)))?, member.range.clone()))
    });
    described.collect()
}
