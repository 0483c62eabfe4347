//! Whether a class inherits a member, be it from a library. Its server is shown an expression that names the member.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::{Navigator, Site, Spot};
use crate::ops::File;
use crate::text::{Splice, TextEdit};

/// Each of `classes` that has a member of this name, with its definition. The classes are named in `navigator`'s texts.
pub(super) async fn members_named(
    navigator: &Navigator<'_>,
    classes: &[Spot],
    name: &str,
) -> Result<Vec<(Spot, Site)>, Error> {
    let mut by_file: BTreeMap<&WorkspacePath, Vec<(&Spot, Splice)>> = BTreeMap::new();
    for class in classes {
        by_file.entry(&class.path).or_default().extend(probe(navigator, class, name).map(|probe| (class, probe)));
    }
    let (mut overlays, mut probes) = (navigator.overlays.clone(), Vec::new());
    for (path, mut own) in by_file {
        own.sort_by_key(|(_, probe)| probe.range.start);
        let Some((first, _)) = own.first() else { continue };
        let edit = TextEdit::new(own.iter().map(|(_, probe)| probe.clone()).collect()).unwrap_or_default();
        let Ok(source) = first.file.source().apply(&edit) else { continue };
        let mut added = 0;
        for (class, probe) in &own {
            added += probe.text.len();
            let end = probe.range.start + added;
            probes.push((
                *class,
                Spot { path: path.clone(), file: File::Plain(source.clone()), range: end - name.len()..end },
            ));
        }
        overlays.insert(path.to_path_buf(), Some(source));
    }
    let (probing, mut found) = (navigator.showing(overlays), Vec::new());
    for (class, probe) in &probes {
        let Some(mut site) = probing.ask_definition(probe).await?.sites.into_iter().next() else { continue };
        let is_above = |(_, other): &&(_, Spot)| *other.path == *site.path && other.site().start < site.start;
        let added_lines = probes.iter().filter(is_above).count() as u32;
        (site.start.line, site.end.line) = (site.start.line - added_lines, site.end.line - added_lines);
        found.push(((*class).clone(), site));
    }
    Ok(found)
}

/// A line below the class, which ends in the name.
fn probe(navigator: &Navigator<'_>, class: &Spot, name: &str) -> Option<Splice> {
    let setup = navigator.setup_of(&class.path)?;
    let (source, definition) = (class.file.source(), &class.declared()?.range);
    let (indent, end) = (source.indentation_at(definition.start), source.line_end(definition.end));
    Some(Splice { range: end..end, text: format!("\n{indent}{}{}{name}", class.name(), setup.member_access()?) })
}
