//! Which files an edit can reach, nearest first.

mod changed;
mod dangling;
mod heirs;
mod imports;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

pub(super) use dangling::dangling_imports;
pub(super) use heirs::overlays_with_heirs;
pub(super) use imports::is_import_of;
use imports::{Scheme, Target};

use super::draft::FileChange;
use super::{Draft, Error, Servers, Verdict, Workspace};
use crate::files::WorkspacePath;
use crate::index::{ANY_HEADER, Importer};
use crate::syntax;

/// Further than any chain of imports.
const FAR: usize = 1 << 20;

pub(super) struct Dependent {
    pub path: WorkspacePath,
    /// It names a changed symbol, so no verdict can do without it.
    pub required: bool,
    /// The edited headers that it includes, directly or not.
    pub includes: Vec<WorkspacePath>,
}

/// The required dependents of `changed` come first. Other files of the draft may be among them.
pub(super) async fn find(
    servers: &Servers<'_>,
    draft: &Draft,
    changed: &[WorkspacePath],
    verdict: &mut Verdict,
) -> Result<Vec<Dependent>, Error> {
    let workspace = servers.workspace;
    let reaching: Vec<_> = changed.iter().filter(|path| is_header(path) || !is_hidden(&draft.files[*path])).collect();
    verdict.stays_local = reaching.is_empty();
    if reaching.is_empty() {
        return Ok(Vec::new());
    }
    workspace.refresh_index(servers.budget).await?;
    let mut walk = Walk { workspace, draft, naming: HashSet::new(), found: BTreeMap::new() };
    for path in &reaching {
        for name in changed::names(&draft.files[*path]) {
            walk.naming.extend(workspace.index.files_naming(&name)?);
        }
    }
    for path in reaching {
        if Scheme::of(path).is_some() {
            walk.follow_imports(path).await?;
            if is_ambient(path, &draft.files[path]) {
                walk.take_by_name(path);
            }
        } else {
            walk.take_by_name(path);
            verdict.gap(
                path,
                "dryfit cannot follow this language's imports, so only files that name a changed symbol were checked",
            );
        }
    }
    Ok(walk.into_dependents())
}

/// The files that import this one directly.
pub(super) fn importers(workspace: &Workspace, path: &Path) -> Result<Vec<WorkspacePath>, Error> {
    Target::of(workspace, path).map_or(Ok(Vec::new()), |target| target.importers(workspace))
}

/// Whether it may define names that other files use without importing it.
fn is_ambient(path: &Path, change: &FileChange) -> bool {
    let mut texts = change.before.iter().chain(&change.after).map(|file| file.source().text());
    match Scheme::of(path) {
        Some(Scheme::Python) => path.ends_with("__builtins__.pyi"),
        Some(Scheme::Script) => texts.any(|text| !text.contains("export ") || text.contains("declare ")),
        _ => false,
    }
}

/// Whether only function bodies changed that no other file can observe.
fn is_hidden(change: &FileChange) -> bool {
    let parsed =
        change.before.as_ref().zip(change.after.as_ref()).and_then(|(old, new)| old.parsed().zip(new.parsed()));
    parsed.is_some_and(|(old, new)| syntax::hidden_bodies(old, new))
}

/// A C or C++ file that is compiled only as part of others, bodies and all.
pub(super) fn is_header(path: &Path) -> bool {
    let is_unit = |extension: &str| extension.starts_with('c') || extension == "ixx";
    Scheme::of(path) == Some(Scheme::Include) && !path.extension().and_then(|found| found.to_str()).is_some_and(is_unit)
}

/// A file, its distance, whether its importers are required, and whether it includes the changed file as text.
type Stop = (WorkspacePath, usize, bool, bool);

struct Walk<'a> {
    workspace: &'a Workspace,
    draft: &'a Draft,
    /// The files that hold the name of a changed symbol.
    naming: HashSet<PathBuf>,
    found: BTreeMap<WorkspacePath, Reached>,
}

#[derive(Default)]
struct Reached {
    distance: usize,
    required: bool,
    includes: Vec<WorkspacePath>,
    /// It is a header, and is checked through the files that include it.
    is_included: bool,
}

impl Walk<'_> {
    /// Types flow through inferred returns and re-exports, so the walk never stops short.
    async fn follow_imports(&mut self, changed: &WorkspacePath) -> Result<(), Error> {
        let change = &self.draft.files[changed];
        let comes_or_goes = change.before.is_none() || change.after.is_none();
        let (overlays, is_hidden) = (self.draft.overlays(), is_hidden(change));
        let mut seen = HashSet::from([changed.clone()]);
        let mut targets = HashSet::new();
        let mut queue = VecDeque::from([(changed.clone(), 0, comes_or_goes, is_header(changed))]);
        let mut unsure = if is_header(changed) { self.workspace.index.importers(ANY_HEADER)? } else { Vec::new() };
        while let Some((path, distance, passes_required, is_textual)) =
            queue.pop_front().or_else(|| self.next_unsure(&mut unsure, &mut seen))
        {
            let Some(target) = Target::of(self.workspace, &path) else { continue };
            // The files of a Go package share their importers.
            let importers = if targets.insert(target.clone()) { target.importers(self.workspace)? } else { Vec::new() };
            if is_header(&path)
                && let Some(reached) = self.found.get_mut(&path)
            {
                reached.is_included |=
                    importers.iter().any(|importer| !seen.contains(importer) || !is_header(importer));
            }
            let of_module = if is_hidden || distance > 0 {
                Vec::new()
            } else {
                self.workspace.cpp_importers(&path, &overlays).await?
            };
            let by_text = importers.into_iter().map(|importer| (importer, 1, is_textual));
            for (importer, steps, is_textual) in
                by_text.chain(of_module.into_iter().map(|(unit, steps)| (unit, steps, false)))
            {
                if !seen.insert(importer.clone()) {
                    continue;
                }
                let required = passes_required || self.naming.contains(&*importer);
                let reached = self.reach(&importer, distance + steps, required);
                reached.includes.extend(is_textual.then(|| changed.clone()));
                let passes_required = required && is_header(&importer);
                queue.push_back((importer, distance + steps, passes_required, is_textual));
            }
        }
        Ok(())
    }

    /// A file that includes a macro's value may include any header. It comes last, and vouches for none.
    fn next_unsure(&mut self, unsure: &mut Vec<Importer>, seen: &mut HashSet<WorkspacePath>) -> Option<Stop> {
        let mut paths =
            std::iter::from_fn(|| unsure.pop()).filter_map(|(path, ..)| self.workspace.boundary.resolve(path).ok());
        let path = paths.find(|path| seen.insert(path.clone()))?;
        let required = self.naming.contains(&*path);
        self.reach(&path, FAR, required);
        Some((path, FAR, required, false))
    }

    fn take_by_name(&mut self, changed: &WorkspacePath) {
        let profile = |path: &Path| self.workspace.supervisor.project(path).map(|project| project.profile.name.clone());
        let alike = self.naming.iter().filter(|path| profile(path) == profile(changed));
        for path in alike.filter_map(|path| self.workspace.boundary.resolve(path).ok()).collect::<Vec<_>>() {
            self.reach(&path, 1, true);
        }
    }

    fn reach(&mut self, path: &WorkspacePath, distance: usize, required: bool) -> &mut Reached {
        let reached = self.found.entry(path.clone()).or_insert(Reached { distance, ..Reached::default() });
        reached.distance = reached.distance.min(distance);
        reached.required |= required;
        reached
    }

    fn into_dependents(self) -> Vec<Dependent> {
        let is_wanted = |(path, reached): &(WorkspacePath, Reached)| {
            !reached.is_included && self.draft.files.get(path).is_none_or(|change| change.after.is_some())
        };
        let mut found: Vec<_> = self.found.into_iter().filter(is_wanted).collect();
        found.sort_by_key(|(_, reached)| (!reached.required, reached.distance));
        let dependent = |(path, Reached { required, includes, .. })| Dependent { path, required, includes };
        found.into_iter().map(dependent).collect()
    }
}
