//! The includes and imports by which one C or C++ file sees what another declares.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Move;
use crate::error::Error;
use crate::files::Apart;
use crate::refactor::moves::Member;
use crate::syntax::{Import, ImportKind};
use crate::toolchains::Model;
use crate::toolchains::cpp::moving::{self, Role};

impl Move<'_> {
    /// Those through which the source sees one of `homes`. Where none can be told to, all that may.
    pub(super) fn imports_giving(&self, homes: &BTreeSet<PathBuf>) -> Vec<String> {
        let (importer, graph) = (self.scene.importer(self.source), &self.scene.graph);
        let own: Arc<Path> = self.destination.path.to_path_buf().into();
        let seen = self.included_by(&own);
        let missing = Vec::from_iter(homes.iter().filter(|home| !seen.contains(home.as_path())));
        let is_import = |it: &&Import| {
            importer.file.outline().enclosing(it.range.start).is_none()
                && moving::condition_at(importer.file.text(), it.range.start).is_none()
        };
        let lines = Vec::from_iter(importer.file.imports().iter().filter(is_import).map(|import| {
            let written = if import.kind == ImportKind::Include {
                import.module.clone()
            } else {
                format!("import {}", import.module)
            };
            let target = importer.target_of(&written).or_else(|| {
                graph
                    .links(importer.path)
                    .iter()
                    .find(|it| it.written.ends_with(&written) && import.kind != ImportKind::Include)?
                    .target()
                    .cloned()
            });
            let gives = |home: &Path| {
                home.ends_with(&import.module)
                    || target.iter().any(|it| graph.seen_from([it]).iter().any(|seen| ***seen == *home))
            };
            (import, Vec::from_iter(missing.iter().map(|home| gives(home))), target)
        }));
        let is_explained = |home: &usize| lines.iter().any(|(_, gives, _)| gives[*home]);
        let unexplained = Vec::from_iter((0..missing.len()).filter(|it| !is_explained(it)).map(|home| missing[home]));
        let lacks_own = unexplained.iter().any(|home| self.scene.navigator.is_own_code(home));
        let is_same_module = self.roles[0].module().is_some() && self.roles[0].module() == self.roles[1].module();
        let (mut wanted, has_library) = (Vec::new(), lines.iter().any(|(_, _, target)| target.is_none()));
        for (index, (import, _, target)) in lines.iter().enumerate() {
            // One that names the home itself goes before one that leads there.
            let giver = |home: usize| {
                let is_direct = |target: &Option<Arc<Path>>| target.as_deref() == Some(missing[home].as_path());
                lines.iter().position(|it| is_direct(&it.2)).or_else(|| lines.iter().position(|it| it.1[home]))
            };
            let is_first_to_give = (0..missing.len()).any(|home| giver(home) == Some(index));
            let is_there = target.as_ref().is_some_and(|it| seen.contains(&**it))
                || import.kind != ImportKind::Include
                    && is_same_module
                    && self.roles[0].is_shared()
                    && !self.roles[1].is_shared();
            let may_give = lacks_own || !unexplained.is_empty() && (target.is_none() || !has_library);
            if (is_first_to_give || may_give) && !is_there {
                let written = importer.file.text()[import.range.clone()].trim_start_matches("export ");
                let line =
                    match target.as_ref().filter(|_| written.contains('"') && importer.path.parent() != own.parent()) {
                        Some(header) => moving::include_of(&own, header, &self.models()),
                        None => written.to_owned(),
                    };
                wanted.push(line);
            }
        }
        wanted
    }

    /// Whether the destination compiles an `#include` of this library's header.
    pub(super) fn includes(&self, header: &str) -> bool {
        let (own, name) = (self.destination.path.to_path_buf().into(), header.trim_matches(['<', '>']));
        let has = |file: &Member| {
            let is_plain = |it: &Import| moving::condition_at(file.parsed.text(), it.range.start).is_none();
            file.parsed.imports().iter().any(|it| it.module == name && is_plain(it))
        };
        has(&self.destination) || self.included_by(&own).iter().any(|it| self.scene.member(it).is_ok_and(|it| has(&it)))
    }

    /// The file, and those whose text it compiles.
    pub(super) fn included_by<'s>(&'s self, file: &'s Arc<Path>) -> HashSet<&'s Path> {
        let (mut seen, mut pending) = (HashSet::from([&**file]), vec![&**file]);
        while let Some(next) = pending.pop() {
            let included =
                self.scene.graph.links(next).iter().filter(|link| link.at.is_some()).filter_map(|link| link.target());
            pending.extend(included.map(|it| &**it).filter(|it| seen.insert(it)));
        }
        seen
    }

    fn models(&self) -> Vec<Model> {
        let users = self.scene.graph.links_to(&self.source.path).filter(|(_, link)| link.at.is_some());
        let users = users.map(|(user, it)| Model {
            importer: user.to_path_buf(),
            written: it.written.to_string(),
            target: self.source.path.to_path_buf(),
        });
        [&self.destination, self.source].iter().flat_map(|it| self.scene.importer(it).models()).chain(users).collect()
    }

    /// Lets `user` see what a header or an interface declares.
    pub(super) fn supply(
        &mut self,
        user: &Member,
        provider: &Member,
        role: &Role,
        passes_on: bool,
    ) -> Result<(), Error> {
        let own = Role::of(&user.path, &user.parsed);
        let line = match role {
            Role::Header if self.included_by(&user.path.to_path_buf().into()).contains(&*provider.path) => {
                return Ok(());
            }
            Role::Header => moving::include_of(&user.path, &provider.path, &self.models()),
            Role::Interface(name) if own == Role::Source(Some(name.clone())) => return Ok(()),
            Role::Interface(name) if own.module() == role.module() && name.contains(':') => {
                format!("import {};", &name[name.find(':').unwrap_or(0)..])
            }
            Role::Interface(_) => format!("import {};", role.module().unwrap_or_default()),
            Role::Source(_) => {
                let reason =
                    self.reason(&format!("{} uses it, and could not see it there; choose a header", user.path));
                let (name, home, user) = (self.symbol.name.clone(), provider.path.clone(), user.path.clone());
                self.apart.push(Apart { name, home, user, reason });
                return Ok(());
            }
        };
        let passes_on = passes_on && matches!((&own, role), (Role::Interface(_), Role::Interface(_)));
        self.imports.entry(user.path.clone()).or_default().push(if passes_on {
            format!("export {line}")
        } else {
            line
        });
        Ok(())
    }
}
