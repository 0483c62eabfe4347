//! Questions that typescript-language-server passes on to tsserver, and their answers in LSP's shapes.

use std::path::Path;

use serde_json::{Value, json};

use super::marking::Form;
use super::{Configuration, Server};
use crate::lsp::{LspError, uri};

/// The server would carry it out by first creating each new file on disk.
pub(super) const APPLY_REFACTORING: &str = "_typescript.applyRefactoring";

impl Server {
    /// The server has neither versions nor pulls.
    pub(super) async fn ask_tsserver(
        &self,
        path: &Path,
        form: Form,
        configuration: Option<Configuration<'_>>,
    ) -> Result<Vec<Value>, LspError> {
        let guest = |path| self.connection.launcher.to_guest(path);
        let mut arguments = json!({ "file": uri(path) });
        if let Some(configuration) = configuration {
            self.keep_loaded(configuration).await?;
            arguments["projectFileName"] = guest(configuration.file).into();
        }
        // Opening a file makes tsserver build its program anew. In a loaded project it can judge a closed one.
        if form == Form::Plain && configuration.is_some() && !self.documents.lock().is_open(path) {
            arguments["file"] = guest(path).into();
        } else {
            self.update(path, form)?;
        }
        let ask = async |kind: &str| {
            let body = self.tsserver_request(kind, &arguments).await?;
            let found = body.as_array().ok_or_else(|| self.malformed("a response without a body"))?;
            Ok::<Vec<_>, LspError>(found.iter().map(diagnostic).collect())
        };
        let (syntactic, semantic) = tokio::try_join!(ask("syntacticDiagnosticsSync"), ask("semanticDiagnosticsSync"))?;
        Ok([syntactic, semantic].concat())
    }

    /// By itself, tsserver loads one project for each open file, and drops it when the file is closed.
    async fn keep_loaded(&self, Configuration { file, anchor }: Configuration<'_>) -> Result<(), LspError> {
        let is_anchored = anchor.is_none_or(|anchor| self.documents.lock().is_open(anchor));
        if is_anchored && self.configurations.lock().contains(file) {
            return Ok(());
        }
        let named = self.connection.launcher.to_guest(file);
        if let Some(anchor) = anchor {
            self.documents.lock().pin(anchor)?;
            let question = json!({ "file": uri(anchor), "projectFileName": named, "needFileNameList": false });
            let loaded = self.tsserver_request("projectInfo", &question).await?;
            if loaded["configFileName"].as_str().is_none_or(|it| self.connection.launcher.to_host(it) != file) {
                return Err(LspError::Unsupported {
                    server: self.profile().name.clone(),
                    method: "that project".into(),
                });
            }
        } else {
            let name = format!("{named}.dryfit");
            let project = json!({ "projectFileName": name, "rootFiles": [{ "fileName": named }], "options": {} });
            self.tsserver_request("openExternalProject", &project).await?;
        }
        self.configurations.lock().insert(file.to_owned());
        Ok(())
    }

    /// As a `WorkspaceEdit`.
    pub(super) async fn refactoring(&self, arguments: &Value) -> Result<Value, LspError> {
        let body = self.tsserver_request("getEditsForRefactor", arguments).await?;
        let mut changes = Vec::new();
        for file in body["edits"].as_array().ok_or_else(|| self.malformed("a refactoring without edits"))? {
            let uri = uri(&self.connection.launcher.to_host(file["fileName"].as_str().unwrap_or_default()));
            let edits = file["textChanges"].as_array().into_iter().flatten();
            let edits: Value = edits.map(|edit| json!({ "range": range(edit), "newText": edit["newText"] })).collect();
            changes.push(json!({ "kind": "create", "uri": uri, "options": { "ignoreIfExists": true } }));
            changes.push(json!({ "textDocument": { "uri": uri, "version": null }, "edits": edits }));
        }
        Ok(json!({ "documentChanges": changes }))
    }

    async fn tsserver_request(&self, command: &str, arguments: &Value) -> Result<Value, LspError> {
        let params = json!({ "command": "typescript.tsserverRequest", "arguments": [command, arguments] });
        let mut response = self.connection.request("workspace/executeCommand", params).await?;
        Ok(response.get_mut("body").map(Value::take).unwrap_or_default())
    }
}

fn range(span: &Value) -> Value {
    let from_zero = |number: &Value| number.as_u64().map(|number| number.saturating_sub(1));
    let position =
        |place: &Value| json!({ "line": from_zero(&place["line"]), "character": from_zero(&place["offset"]) });
    json!({ "start": position(&span["start"]), "end": position(&span["end"]) })
}

fn diagnostic(found: &Value) -> Value {
    let severity = match found["category"].as_str() {
        Some("warning") => 2,
        Some("suggestion" | "message") => 4,
        _ => 1,
    };
    json!({
        "range": range(found),
        "severity": severity,
        "code": found["code"],
        "source": "typescript",
        "message": found["text"],
    })
}
