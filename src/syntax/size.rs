//! How large a file may be for dryfit to parse it. Within these limits, an edit to it takes less than 1 GB.

use std::ops::Range;

use super::Parsed;
use super::extract::has_more_items_than;

pub(super) const MAX_BYTES: usize = 10 << 20;
const MAX_NODES: usize = 2_000_000;
/// Symbols, keys and items of lists. Each takes some eight times the memory of a node.
const MAX_ITEMS: usize = 200_000;

/// The parser reports after each hundred steps, and takes fewer than four for a node. It is stopped after so many
/// reports, rather than left to finish a tree that will be refused.
pub(super) const MAX_REPORTS: usize = MAX_NODES * 4 / 100;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "it is past the limit for parsing ({} MiB, {MAX_NODES} syntax nodes, or {MAX_ITEMS} symbols, keys and list items)",
    MAX_BYTES >> 20
)]
pub struct Oversized;

impl Parsed {
    /// Items are counted only in `changed`.
    pub(super) fn fits(&self, changed: Range<usize>) -> bool {
        let nodes = self.tree().root_node().descendant_count();
        let may_have_too_many = nodes > MAX_ITEMS && changed.len() > MAX_ITEMS;
        self.text().len() <= MAX_BYTES
            && nodes <= MAX_NODES
            && !(may_have_too_many && has_more_items_than(self, &changed, MAX_ITEMS))
    }
}
