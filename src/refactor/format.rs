//! Formatting a file through its server, so that the project's own style file counts.

use std::path::Path;

use ec4rs::property::{IndentSize, IndentStyle, TabWidth};
use serde_json::json;

use super::drafting::Drafting;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::judges::Indent;
use crate::text::Source;

/// What the caller asks of the indent.
pub struct Layout {
    pub tab_size: Option<usize>,
    pub insert_spaces: Option<bool>,
}

impl Drafting<'_> {
    /// Gives the formatted text, and the server's edits as it sent them.
    pub async fn format(
        &mut self,
        path: &WorkspacePath,
        layout: &Layout,
    ) -> Result<(Source, serde_json::Value), Error> {
        let (servers, original) = (self.navigator, self.reader().read_text(path)?);
        if !servers.offers(path, "/documentFormattingProvider").await? {
            let server = servers.server(path).await?;
            return Err(Error::Refused(format!(
                "{} does not format; run the project's own formatter on {path}",
                server.profile().name
            )));
        }
        let edits = servers.formatting(path, &original, layout.indent_of(path, &original)).await?;
        let edits = if edits.is_null() { json!([]) } else { edits };
        self.apply_workspace_edit(json!({"changes": {crate::lsp::uri(path): edits}}))?;
        self.draft.steps.push(format!("format {path}"));
        let formatted = self.draft.read(self.reader(), path)?.source().clone();
        if formatted == original {
            self.draft.notes.push("already formatted".to_owned());
        }
        Ok((formatted, edits))
    }
}

impl Layout {
    /// The caller's, else that of `.editorconfig`, else the file's own.
    fn indent_of(&self, path: &Path, source: &Source) -> Indent {
        let (configured, own) = (ec4rs::properties_of(path).unwrap_or_default(), source.indent_unit());
        let style = configured.get().ok().map(|style: IndentStyle| style == IndentStyle::Spaces);
        let size = match (configured.get(), configured.get()) {
            (Ok(IndentSize::Value(size)), _) | (_, Ok(TabWidth::Value(size))) => {
                Some(size).filter(|size| (1..=32).contains(size))
            }
            _ => None,
        };
        Indent {
            columns: self.tab_size.or(size).or(own.filter(|unit| *unit != "\t").map(str::len)).unwrap_or(4),
            has_spaces: self.insert_spaces.or(style).unwrap_or(own != Some("\t")),
        }
    }
}
