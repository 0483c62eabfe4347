//! Fresh diagnostics from a server that can be asked for them.

use std::path::Path;

use serde_json::{Value, json};

use super::Server;
use super::marking::Form;
use crate::lsp::{LspError, uri};

impl Server {
    pub(super) fn catch_up_by_changing(&self, target: Option<(&Path, Form)>) {
        let mut documents = self.documents.lock();
        for path in [documents.outdated(), documents.unopened_overlays()].concat() {
            let form = target.filter(|(wanted, _)| *wanted == path).map_or(Form::Marked, |(_, form)| form);
            match documents.text(&path) {
                Ok(text) => documents.update(&path, text, form),
                Err(_) => documents.close(&path),
            }
        }
    }

    pub(super) fn update(&self, path: &Path, form: Form) -> Result<(), LspError> {
        let mut documents = self.documents.lock();
        let text = documents.text(path)?;
        documents.update(path, text, form);
        Ok(())
    }

    pub(super) async fn pull(&self, path: &Path, form: Form) -> Result<Vec<Value>, LspError> {
        let recipe = &self.profile().diagnostics;
        if recipe.closed_files
            && (recipe.canary.is_none() || form == Form::Plain)
            && !self.documents.lock().is_open(path)
        {
            // gopls judges a file for another system, such as a_windows.go, only while it is open.
            if let judged @ Ok(_) = self.pull_as_it_is(path).await {
                return judged;
            }
        }
        self.update(path, form)?;
        let pulled = self.pull_as_it_is(path).await;
        let mut documents = self.documents.lock();
        // gopls would try to load such a file again after every change.
        if pulled.is_err() && !documents.is_overlaid(path) {
            documents.close(path);
        }
        pulled
    }

    async fn pull_as_it_is(&self, path: &Path) -> Result<Vec<Value>, LspError> {
        let params = json!({ "textDocument": { "uri": uri(path) } });
        // gopls leaves `kind` empty, so the items alone tell a full report.
        match self.connection.request("textDocument/diagnostic", params).await?.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err(self.malformed("a report without items")),
        }
    }
}
