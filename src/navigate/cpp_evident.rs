//! Uses that clangd need not parse: the unit cannot declare the name, and all that it sees of it is one entity.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use tokio::time::timeout_at;

use super::navigator::Navigator;
use crate::error::Error;
use crate::files::{Texts, WorkspacePath};
use crate::syntax::cxx_only_uses;

/// For each unit, the other files in its sight that spell a name.
pub(super) type Suppliers = HashMap<Arc<Path>, Vec<Arc<Path>>>;

impl Navigator<'_> {
    /// Of those units among the files that only use the name, and can have it from nowhere else.
    pub(super) async fn suppliers(
        &self,
        files: &[WorkspacePath],
        name: &str,
        is_member: bool,
    ) -> Result<Suppliers, Error> {
        let only_uses = |path: &&WorkspacePath| {
            self.cpp.lists(path)
                && self.text_of(path).is_some_and(|source| cxx_only_uses(source.text(), name, is_member))
                && !self.spots_named(path, name).iter().any(|spot| spot.is_in_module_line())
        };
        let units = Vec::from_iter(files.iter().filter(only_uses).map(|path| Arc::from(path.to_path_buf())));
        let Some(first) = units.first() else { return Ok(Suppliers::new()) };
        let Some(graph) = self.checker.graph(&self.snapshot, &self.overlays, first).await? else {
            return Ok(Suppliers::new());
        };
        let worktree = self.snapshot.worktree_of(first);
        let texts = Texts { snapshot: &self.snapshot, overlays: &self.overlays, worktree: worktree.as_deref() };
        let suppliers = timeout_at(self.deadline, self.cpp.suppliers(texts, &graph, &units, name)).await;
        Ok(suppliers.ok().flatten().unwrap_or_default())
    }

    /// Whether a rename in these files to `name` can neither capture a use nor lose one: nothing around them spells it.
    pub async fn cpp_is_unspelt(&self, files: &[Arc<Path>], name: &str) -> Result<bool, Error> {
        let Some(first) = files.first().filter(|file| self.cpp.judges(file)) else { return Ok(false) };
        let Some(graph) = self.checker.graph(&self.snapshot, &self.overlays, first).await? else { return Ok(false) };
        let worktree = self.snapshot.worktree_of(first);
        let texts = Texts { snapshot: &self.snapshot, overlays: &self.overlays, worktree: worktree.as_deref() };
        Ok(timeout_at(self.deadline, self.cpp.is_unspelt(texts, &graph, files, name)).await.unwrap_or(false))
    }
}
