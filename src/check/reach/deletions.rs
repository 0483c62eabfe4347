//! What becomes of the imports of a file that a draft deletes or moves away. No server can be shown that.

use std::path::Path;

use crate::check::finding::Finding;
use crate::check::graph::{Graph, Link};
use crate::check::toolchain::Toolchain;
use crate::error::Error;
use crate::files::{Draft, Overlays, Texts, WorkspacePath};

#[derive(Default)]
pub struct Deletions {
    /// The imports that would lead nowhere.
    pub dangling: Vec<Finding>,
    /// For each file whose importers get another instead, as `a.ts` gives way to `a.tsx`.
    pub stand_ins: Overlays,
}

/// `texts` and `after` are with the draft.
pub async fn follow(
    toolchain: &dyn Toolchain,
    texts: Texts<'_>,
    after: &Graph,
    draft: &Draft,
) -> Result<Deletions, Error> {
    let deleted = draft.files.iter().filter(|(_, change)| change.after.is_none()).map(|(path, _)| path);
    let gone: Vec<_> = deleted.filter(|path| texts.holds(path)).collect();
    let mut deletions = Deletions::default();
    if gone.is_empty() {
        return Ok(deletions);
    }
    // With the draft's other steps, so that an import which it adds or removes counts as it will be.
    let mut spared = texts.overlays.clone();
    spared.retain(|_, text| text.is_some());
    spared.extend(draft.way_back().into_iter().filter(|(path, _)| !texts.has_file(path)));
    let kept = toolchain.graph(Texts { overlays: &spared, ..texts }).await?;
    for path in gone {
        let groups = kept.links_to(path).map(|(from, _)| &**from).filter(|from| kept.is_group(from));
        for (importer, link) in groups.chain([&**path]).flat_map(|node| kept.links_to(node)) {
            let Some(at) = link.at.filter(|_| texts.has_file(importer)) else { continue };
            let same = after.links(importer).iter().filter(|other| other.written == link.written);
            let mut successors = same.filter(|other| other.at.is_some()).filter_map(Link::target).peekable();
            if successors.peek().is_none() {
                deletions.dangling.extend(dangling(toolchain, texts, draft, (importer, at), path));
            } else if let Some(successor) = successors.find(|it| !after.is_group(it) && !draft.is_written) {
                let stand_in = toolchain.stand_in(texts, path, successor);
                deletions.stand_ins.extend(stand_in.map(|text| (path.to_path_buf(), Some(text))));
            }
        }
    }
    // Deleting a package file by file would report one import many times.
    deletions.dangling.sort_by_key(|finding| (finding.path.clone(), finding.range.start));
    deletions.dangling.dedup_by_key(|finding| (finding.path.clone(), finding.range.start.line));
    Ok(deletions)
}

fn dangling(
    toolchain: &dyn Toolchain,
    texts: Texts<'_>,
    draft: &Draft,
    (importer, at): (&Path, usize),
    gone: &WorkspacePath,
) -> Option<Finding> {
    let importer = texts.snapshot.boundary().resolve(importer).ok()?;
    let file = draft.read(&texts.snapshot.reader, &importer).ok()?;
    let moved_to = draft.files.iter().find(|(_, change)| change.origin.as_ref() == Some(gone));
    let fate = moved_to.map_or("deletes".to_owned(), |(destination, _)| format!("moves to {destination}"));
    let is_import = file.parsed().is_none_or(|parsed| toolchain.is_import_at(parsed, at));
    is_import.then(|| Finding::error(&importer, &file, at..at, format!("this imports {gone}, which the edit {fate}")))
}
