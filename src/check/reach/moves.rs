//! The members that go from one file to another along with their type, and stay what they were.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::toolchain::Toolchain;
use crate::files::FileChange;
use crate::ops::File;
use crate::syntax::{Parsed, Symbol};

/// Where they lie in one file, before the change and after it.
pub type Moved = [Vec<Range<usize>>; 2];

/// For each of the changes, in order.
pub fn moved(toolchain: &dyn Toolchain, changes: &[&FileChange]) -> Vec<Moved> {
    let versions = Vec::from_iter(
        changes
            .iter()
            .map(|it| [&it.before, &it.after].map(|file| file.as_ref().and_then(File::parsed).map(|it| &**it))),
    );
    let types = Vec::from_iter(versions.iter().map(|&[old, new]| [types_only_in(old, new), types_only_in(new, old)]));
    let [went, came] = [0, 1].map(|side| HashSet::<_>::from_iter(types.iter().flat_map(|it| &it[side])));
    let members = Vec::from_iter(versions.iter().zip(&types).map(|(files, types)| {
        [0, 1].map(|side| {
            let moving =
                Vec::from_iter(types[side].iter().copied().filter(|it| went.contains(it) && came.contains(it)));
            files[side]
                .filter(|_| !moving.is_empty())
                .map_or_else(Vec::new, |file| members_of(toolchain, file, &moving))
        })
    }));
    let [old, new] =
        [0, 1].map(|side| HashSet::<_>::from_iter(members.iter().flat_map(|it| &it[side]).map(|it| &it.0)));
    let kept = |members: &Vec<(String, Range<usize>)>| {
        Vec::from_iter(members.iter().filter(|it| old.contains(&it.0) && new.contains(&it.0)).map(|it| it.1.clone()))
    };
    members.iter().map(|sides| sides.each_ref().map(kept)).collect()
}

fn types_only_in<'a>(file: Option<&'a Parsed>, other: Option<&'a Parsed>) -> HashSet<&'a str> {
    let types = |file: Option<&'a Parsed>| {
        let symbols = file.into_iter().flat_map(|it| it.outline().symbols());
        let declared = symbols.filter(|it| it.kind.is_type() && it.scope.is_none() && it.parent.is_none());
        HashSet::<_>::from_iter(declared.map(|it| it.name.as_str()))
    };
    &types(file) - &types(other)
}

/// Each with all that decides what it is to its users.
fn members_of(toolchain: &dyn Toolchain, file: &Parsed, types: &[&str]) -> Vec<(String, Range<usize>)> {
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
