//! What is done after a batch's last step, since any step may have seen to it.

use std::path::PathBuf;

use serde_json::Value;

use super::drafting::Drafting;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::judges::Indent;
use crate::lsp;
use crate::navigate::Navigator;
use crate::text::{Source, with_line_feeds};

impl Drafting<'_> {
    pub async fn settle(&mut self) -> Result<(), Error> {
        self.follow_moves().await?;
        self.refuse_unseen_uses()?;
        self.refuse_private_uses().await?;
        self.refuse_cycles().await?;
        self.keep_formatted().await?;
        self.heed_dropped_parameters().await
    }

    /// Where a language has one format, a file that was in it stays so.
    async fn keep_formatted(&mut self) -> Result<(), Error> {
        let (after, mut untidy) = (self.navigator.showing(self.draft.overlays()), Vec::new());
        for path in std::mem::take(&mut self.draft.unsettled.rewritten) {
            let indent = after.setup_of(&path).and_then(|setup| setup.only_format()).filter(|_| self.may_ask);
            let Some(indent) = indent.filter(|_| self.draft.has_file(&path)) else { continue };
            untidy.extend(mends(&after, &path, indent).await.map(|edits| (path, indent, edits)));
        }
        drop(after);
        // Line ends and a BOM are no part of the format.
        let plain =
            |(path, text): (PathBuf, Option<Source>)| (path, text.map(|it| Source::new(with_line_feeds(it.text()))));
        let before = self.navigator.showing(self.draft.originals().into_iter().map(plain).collect());
        for (path, indent, edits) in untidy {
            let earlier = self.draft.earlier_path(&path).cloned();
            if earlier.is_none() || mends(&before, &earlier.unwrap_or_else(|| path.clone()), indent).await.is_none() {
                self.apply_workspace_edit(serde_json::json!({"changes": {lsp::uri(&path): edits}}))?;
            }
        }
        Ok(())
    }
}

/// `None` for a file that is formatted, and for one that its server cannot format. The check reports on that.
async fn mends(navigator: &Navigator<'_>, path: &WorkspacePath, indent: Indent) -> Option<Value> {
    let edits = navigator.formatting(path, &navigator.text_of(path)?, indent).await.ok()?;
    edits.as_array().is_some_and(|edits| !edits.is_empty()).then_some(edits)
}
