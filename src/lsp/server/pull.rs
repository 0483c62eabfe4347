//! Fresh diagnostics from a server that can be asked for them.

use std::collections::BTreeSet;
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
        let pulled = match self.pull_as_it_is(path).await {
            Ok(items) if recipe.carries_over => self.confirmed(path, form, items).await,
            pulled => pulled,
        };
        let mut documents = self.documents.lock();
        // gopls would try to load such a file again after every change.
        if pulled.is_err() && !documents.is_overlaid(path) {
            documents.close(path);
        }
        pulled
    }

    /// A new parse costs the server its caches, so the errors that the file has without any overlay get none.
    async fn confirmed(&self, path: &Path, form: Form, mut items: Vec<Value>) -> Result<Vec<Value>, LspError> {
        let canary = self.profile().diagnostics.canary.as_ref();
        let errors = |items: &[Value]| {
            let messages = items.iter().filter(|it| it["severity"] == 1).filter_map(|it| it["message"].as_str());
            BTreeSet::from_iter(
                messages.filter(|it| canary.is_none_or(|own| !it.contains(&own.message))).map(str::to_owned),
            )
        };
        let is_known = errors(&items).is_subset(self.standing.lock().get(path).unwrap_or(&BTreeSet::new()));
        if !is_known && !self.documents.lock().is_freshly_parsed(path) {
            let text = self.documents.lock().text(path)?;
            self.documents.lock().change(path, text, form, true);
            items = self.pull_as_it_is(path).await?;
        }
        if !self.documents.lock().has_overlays() {
            self.standing.lock().insert(path.to_owned(), errors(&items));
        }
        Ok(items)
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
