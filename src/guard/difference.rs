//! How the files differ from a git revision, and such differences as a draft.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::git::{Git, is_stored_as};
use super::native::saved_like;
use crate::error::Error;
use crate::files::{Draft, FileChange, FileError, read_bytes, top_of};
use crate::ops::File;
use crate::text::Source;
use crate::workspace::Workspace;

/// A file with its content before and after. `None` stands for no file.
pub type Difference = (PathBuf, [Option<Vec<u8>>; 2]);

pub fn draft_of(workspace: &Workspace, differences: Vec<Difference>) -> Draft {
    let mut draft = Draft::default();
    for (path, contents) in differences {
        let Ok(path) = workspace.boundary.resolve(path) else { continue };
        let file = |content: Vec<u8>| match Source::decode(&content) {
            Ok(source) => workspace.reader().parse(&path, source),
            Err(_) => File::Plain(Source::of_any(&content)),
        };
        let [before, after] = contents.map(|content| content.map(file));
        draft.files.insert(path, FileChange { before, after, ..FileChange::default() });
    }
    draft
}

/// Git may store a file with other line ends than it has on the disk.
pub fn as_checked_out(stored: Vec<u8>, now: Option<&Source>) -> Vec<u8> {
    match now.filter(|now| now.stored().contains("\r\n") && !stored.contains(&b'\r')).zip(Source::decode(&stored).ok())
    {
        Some((now, stored)) => saved_like(now, stored.text()),
        None => stored,
    }
}

pub async fn in_last_commit(workspace: &Workspace, path: &Path) -> Option<Vec<u8>> {
    let git = Git::around(path, &workspace.boundary).await.ok()?;
    let name = path.strip_prefix(&git.top).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    let tree = git.tree_of("HEAD", &[&name]).await.ok()?;
    git.contents(&[tree.files.get(path)?]).await.ok()?.pop()?
}

/// With the files that git neither tracks nor ignores, and those of submodules.
pub async fn differences(workspace: &Workspace, revision: &str) -> Result<Vec<Difference>, Error> {
    let (boundary, inventory) = (&workspace.boundary, &workspace.search.inventory);
    let git = Git::around(boundary.root(), boundary).await?;
    let commit = git.commit(revision).await?;
    // Before the first commit, all is new.
    if commit.is_none() && revision != "HEAD" {
        return Err(Error::Refused(format!(
            "git knows no commit {revision} here; a shallow clone may have to fetch it"
        )));
    }
    inventory.scan();
    let mut by_checkout = HashMap::<_, Vec<_>>::new();
    let own = inventory.files().into_iter().filter(|it| !it.ignored && workspace.is_checked(&it.path, false));
    let mut tops = HashMap::new();
    for entry in own {
        let top = tops
            .entry(entry.path.parent().map(Path::to_owned))
            .or_insert_with(|| top_of(&entry.path).map(Path::to_owned));
        by_checkout.entry(top.clone()).or_default().push(entry.path.to_path_buf());
    }
    let (mut checkouts, mut all) = (vec![(git, commit)], Vec::new());
    while let Some((git, commit)) = checkouts.pop() {
        let tree = match commit {
            Some(commit) => git.tree_of(&commit, &[]).await?,
            None => Default::default(),
        };
        for (top, commit) in tree.submodules.iter().filter(|(top, _)| by_checkout.contains_key(&Some(top.clone()))) {
            let inner = Git::around(top, boundary).await?;
            checkouts.extend(inner.commit(commit).await?.map(|commit| (inner, Some(commit))));
        }
        let is_wanted = |path: &&PathBuf| {
            path.starts_with(boundary.root())
                && (workspace.is_checked(path, false) || workspace.may_have_own_judge(path))
        };
        let present = by_checkout.remove(&Some(git.top.clone())).unwrap_or_default();
        let paths = BTreeSet::from_iter(tree.files.keys().filter(is_wanted).cloned().chain(present));
        all.extend(in_checkout(&git, &tree.files, paths).await?);
    }
    Ok(all)
}

async fn in_checkout(
    git: &Git,
    ids: &HashMap<PathBuf, String>,
    paths: BTreeSet<PathBuf>,
) -> Result<Vec<Difference>, Error> {
    let if_changed = |path: PathBuf| {
        let now = match read_bytes(&path) {
            Err(FileError::Missing | FileError::NotAFile) => None,
            read => Some(read.ok()?),
        };
        (!is_stored_as(now.as_deref(), ids.get(&path))).then_some((path, now))
    };
    let mut changed: Vec<_> = paths.into_par_iter().filter_map(if_changed).collect();
    if changed.iter().any(|(_, now)| now.is_none()) {
        let absent = git.absent_files().await?;
        changed.retain(|(path, now)| now.is_some() || !absent.contains(path));
    }
    let stored =
        git.contents(&Vec::from_iter(changed.iter().filter_map(|(path, _)| Some(ids.get(path)?.as_str())))).await?;
    let (mut stored, mut differences) = (stored.into_iter(), Vec::new());
    for (path, now) in changed {
        let lacking =
            || Error::Refused(format!("git lacks the earlier text of {}, or it is too large", path.display()));
        let before = ids.get(&path).map(|_| stored.next().flatten().ok_or_else(lacking)).transpose()?;
        let before = before.map(|content| as_checked_out(content, now.as_deref().map(Source::of_any).as_ref()));
        differences.push((path, [before, now]));
    }
    Ok(differences)
}
