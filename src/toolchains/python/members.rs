//! The Python projects of one repository, and which of them import from which.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::Texts;

pub const MANIFESTS: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"];

pub struct Member {
    pub root: PathBuf,
    /// As package indexes spell it.
    name: Option<String>,
    /// Its manifests, spelt that way too.
    manifest: String,
}

pub fn is_manifest(path: &Path) -> bool {
    MANIFESTS.iter().any(|name| path.ends_with(name))
}

pub fn find(texts: Texts<'_>) -> Vec<Member> {
    let mut members: Vec<Member> = Vec::new();
    for path in texts.files(|path| is_manifest(path) && !texts.is_ignored(path)) {
        let (Some(root), Ok(source)) = (path.parent(), texts.source(&path)) else { continue };
        let table = toml::from_str::<Value>(source.text()).unwrap_or_default();
        let name = table["project"]["name"].as_str().or(table["tool"]["poetry"]["name"].as_str()).map(normalised);
        match members.iter_mut().find(|member| member.root == root) {
            Some(member) => {
                member.manifest += &normalised(source.text());
                member.name = member.name.take().or(name);
            }
            None => members.push(Member { root: root.to_owned(), name, manifest: normalised(source.text()) }),
        }
    }
    members
}

fn normalised(text: &str) -> String {
    text.to_lowercase().replace(['_', '.'], "-")
}

impl Member {
    fn sources(&self) -> PathBuf {
        let src = self.root.join("src");
        if src.is_dir() && !src.join("__init__.py").exists() { src } else { self.root.clone() }
    }

    fn needs(&self, other: &Self) -> bool {
        let mut names = self.manifest.split(|character: char| !character.is_alphanumeric() && character != '-');
        other.name.as_ref().is_some_and(|wanted| names.any(|name| name == wanted))
    }
}

/// Where the project at `root` finds the code of other members, whether or not they are installed: those that it
/// names, directly or not, those in it, and those around it. With settings of its own, it has said more of that itself.
pub fn import_folders(members: &[Member], root: &Path, has_own_settings: bool) -> Vec<PathBuf> {
    let is_near = |member: &&Member| match member.root.starts_with(root) {
        true => member.root == root || !has_own_settings || member.sources() != member.root,
        false => !has_own_settings && root.starts_with(&member.root),
    };
    let mut used: Vec<&Member> = members.iter().filter(is_near).collect();
    let mut asking: Vec<&Member> = used.iter().copied().filter(|member| member.root.starts_with(root)).collect();
    while let Some(member) = asking.pop() {
        let is_new = |other: &&Member| member.needs(other) && used.iter().all(|known| known.root != other.root);
        let needed: Vec<_> = members.iter().filter(is_new).collect();
        used.extend(&needed);
        asking.extend(needed);
    }
    used.sort_by_key(|member| root.starts_with(&member.root));
    used.into_iter().filter(|member| member.root != root).map(Member::sources).collect()
}
