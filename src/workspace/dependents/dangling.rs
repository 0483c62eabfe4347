//! The imports that would name a file which a draft deletes or moves away. No server can be shown that.

use std::collections::BTreeSet;

use super::imports::{Naming, Scheme, Target};
use crate::workspace::{Budget, Draft, Error, Finding, Workspace};

pub(in crate::workspace) async fn dangling_imports(
    workspace: &Workspace,
    draft: &Draft,
    budget: &Budget,
) -> Result<Vec<Finding>, Error> {
    let deleted = draft.files.iter().filter(|(_, change)| change.after.is_none());
    let gone: Vec<_> = deleted.filter_map(|(path, _)| Some((path, Target::of(workspace, path)?))).collect();
    if gone.is_empty() {
        return Ok(Vec::new());
    }
    workspace.inventory.scan();
    workspace.refresh_index(budget).await?;
    let on_disk = workspace.inventory.files().into_iter().map(|entry| entry.path.to_path_buf());
    let mut remaining: BTreeSet<_> = on_disk.chain(draft.candidates().map(|(path, _)| path.to_path_buf())).collect();
    for (path, _) in &gone {
        remaining.remove(&***path);
    }

    let mut findings: Vec<Finding> = Vec::new();
    for (path, target) in &gone {
        let namesakes = target.namesakes(workspace, &remaining);
        let moved_to = draft.files.iter().find(|(_, change)| change.origin.as_ref() == Some(*path));
        let fate = moved_to.map_or("deletes".to_owned(), |(destination, _)| format!("moves to {destination}"));
        let edited =
            draft.candidates().map(|(path, _)| path.clone()).filter(|edited| Scheme::of(edited) == Scheme::of(path));
        for importer in target.importers(workspace)?.into_iter().chain(edited).collect::<BTreeSet<_>>() {
            let Ok(file) = draft.read(workspace, &importer) else { continue };
            // Another worktree holds a copy of everything.
            let is_in_reach = |other: &&Target| {
                workspace.boundary.folder_of(other.place()) == workspace.boundary.folder_of(&importer)
            };
            for import in file.parsed().map_or(&[][..], |parsed| parsed.imports()) {
                let gets =
                    |target: &Target| target.named_by(&importer, &import.module, &import.names) == Naming::Surely;
                if gets(target) && !namesakes.iter().filter(is_in_reach).any(gets) {
                    let message = format!("this imports {path}, which the edit {fate}");
                    findings.push(Finding::error(&importer, &file, import.entry.clone(), message));
                }
            }
        }
    }
    // Deleting a package file by file would report one import many times.
    findings.sort_by(|left, right| (&left.path, left.range.start).cmp(&(&right.path, right.range.start)));
    findings.dedup_by(|left, right| (&left.path, left.range.start) == (&right.path, right.range.start));
    Ok(findings)
}
