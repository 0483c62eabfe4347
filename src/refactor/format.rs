//! Formatting a file through its server, so that the project's own style file counts.

use serde_json::{Value, json};

use super::drafting::Drafting;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::text::Source;

/// For servers that have no style file to go by.
pub struct Layout {
    pub tab_size: usize,
    pub insert_spaces: bool,
}

impl Drafting<'_> {
    /// Gives the formatted text, and the server's edits as it sent them.
    pub async fn format(&mut self, path: &WorkspacePath, layout: &Layout) -> Result<(Source, Value), Error> {
        self.reader().read(path)?;
        let servers = self.navigator;
        if !servers.offers(path, "/documentFormattingProvider").await? {
            let server = servers.server(path).await?;
            return Err(Error::Refused(format!(
                "{} does not format; run the project's own formatter on {path}",
                server.profile().name
            )));
        }
        let params = json!({"options": {"tabSize": layout.tab_size, "insertSpaces": layout.insert_spaces}});
        let answer = servers.ask(path, "textDocument/formatting", params).await?;
        let edits = if answer.value.is_null() { json!([]) } else { answer.value };
        self.apply_workspace_edit(json!({"changes": {crate::lsp::uri(path): edits}}))?;
        self.draft.steps.push(format!("format {path}"));
        let formatted = self.draft.read(self.reader(), path)?.source().clone();
        if formatted == *self.reader().read(path)?.source() {
            self.draft.notes.push("already formatted".to_owned());
        }
        Ok((formatted, edits))
    }
}
