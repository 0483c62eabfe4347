//! Whether a type inherits a member, be it from a library. Its server is shown an expression that names the member.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::{Navigator, Site, Spot};
use crate::ops::File;
use crate::text::{Splice, TextEdit};

/// A type with a member that is renamed. It goes by lines, which a rename does not move.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Holder {
    path: WorkspacePath,
    /// The last of the definition that holds the member.
    line: usize,
    indent: String,
    pub name: String,
    pub site: Site,
}

impl Holder {
    pub fn of(member: &Spot) -> Option<Self> {
        // A Go method stands outside its type.
        let (definition, name) = match member.owner() {
            Some(owner) => (owner.clone(), owner.name().to_owned()),
            None => (member.clone(), member.declared()?.owner.last()?.clone()),
        };
        let (source, range) = (member.file.source(), &definition.declared()?.range);
        let (line, indent) = (source.line_of(range.end), source.indentation_at(range.start).to_owned());
        Some(Self { path: member.path.clone(), line, indent, name, site: definition.site() })
    }
}

/// Each of `holders` that has a member of this name, with its definition. They come in order.
pub(super) async fn members_named<'h>(
    navigator: &Navigator<'_>,
    holders: impl IntoIterator<Item = &'h Holder>,
    name: &str,
) -> Result<Vec<(&'h Holder, Site)>, Error> {
    let mut by_file: BTreeMap<&WorkspacePath, Vec<(&Holder, String)>> = BTreeMap::new();
    for holder in holders {
        let Some(access) = navigator.setup_of(&holder.path).and_then(|it| it.member_access(&holder.name)) else {
            continue;
        };
        by_file.entry(&holder.path).or_default().push((holder, format!("\n{}{access}{name}", holder.indent)));
    }
    let (mut overlays, mut probes) = (navigator.overlays.clone(), Vec::new());
    for (path, lines) in by_file {
        let Some(source) = navigator.text_of(path) else { continue };
        let below = |(holder, text): &(&Holder, String)| {
            let end = source.line_range(holder.line).end;
            Splice { range: end..end, text: text.clone() }
        };
        let edit = TextEdit::new(lines.iter().map(below).collect()).unwrap_or_default();
        let Ok(probed) = source.apply(&edit) else { continue };
        for ((holder, _), written) in lines.iter().zip(edit.written()) {
            let range = written.end - name.len()..written.end;
            probes.push((*holder, Spot { path: path.clone(), file: File::Plain(probed.clone()), range }));
        }
        overlays.insert(path.to_path_buf(), Some(probed));
    }
    let (probing, mut found) = (navigator.showing(overlays), Vec::new());
    for (holder, probe) in &probes {
        let Some(mut site) = probing.definitions_if_any(probe).await?.into_iter().next() else { continue };
        let is_above = |(_, other): &&(_, Spot)| *other.path == *site.path && other.site().start < site.start;
        let added_lines = probes.iter().filter(is_above).count() as u32;
        (site.start.line, site.end.line) = (site.start.line - added_lines, site.end.line - added_lines);
        found.push((*holder, site));
    }
    Ok(found)
}
