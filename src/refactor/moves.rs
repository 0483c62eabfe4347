//! The imports of a file that moves.

use serde_json::json;

use super::drafting::Drafting;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::lsp;

impl Drafting<'_> {
    /// Where the file's server offers that, lets it rewrite the imports that name the file.
    pub async fn update_imports(&mut self, from: &WorkspacePath, to: &WorkspacePath) -> Result<(), Error> {
        // A server that cannot be reached is the check's to report.
        if !self.navigator.offers(from, "/workspace/fileOperations/willRename").await.unwrap_or(false) {
            return Ok(());
        }
        let files = json!({"files": [{"oldUri": lsp::uri(from), "newUri": lsp::uri(to)}]});
        self.apply_workspace_edit(self.navigator.ask(from, "workspace/willRenameFiles", files).await?.value)
    }
}
