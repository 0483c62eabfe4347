//! A server's fixes and refactorings at a place.

use serde_json::{Value, json};

use super::drafting::Drafting;
use crate::error::Error;
use crate::lsp::Server;
use crate::navigate::Navigator;
use crate::navigate::Spot;

pub struct CodeAction {
    pub title: String,
    pub kind: Option<String>,
    raw: Value,
}

impl Navigator<'_> {
    /// The actions for the span, with the fixes for every diagnostic on its lines.
    pub async fn code_actions(&self, span: &Spot) -> Result<Vec<CodeAction>, Error> {
        let site = span.site();
        let judgement = self.judge_for_actions(&span.path, &span.file).await?;
        let near = judgement
            .findings
            .iter()
            .filter(|finding| finding.range.start.line <= site.end.line && site.start.line <= finding.range.end.line);
        let near: Vec<_> = near.filter_map(|finding| Some((finding, finding.diagnostic.as_ref()?))).collect();
        let mut questions =
            vec![(site.start..site.end, near.iter().map(|(_, diagnostic)| &diagnostic.raw).collect::<Vec<_>>())];
        // Servers offer some fixes only for the diagnostic's own range.
        questions.extend(near.iter().map(|(finding, diagnostic)| (finding.range.clone(), vec![&diagnostic.raw])));
        let server = self.server(&span.path).await?;
        let is_offered = |raw: &&Value| edits_code(raw) && command_of(raw).is_none_or(|it| is_harmless(it, &server));
        let mut actions: Vec<CodeAction> = Vec::new();
        for (index, (range, diagnostics)) in questions.into_iter().enumerate() {
            let mut params = json!({"range": range, "context": {"diagnostics": diagnostics}});
            if index > 0 {
                params["context"]["only"] = json!(["quickfix"]);
            }
            let answer = self.ask(&span.path, "textDocument/codeAction", params).await?;
            for raw in answer.value.as_array().into_iter().flatten().filter(is_offered) {
                let title = raw["title"].as_str().unwrap_or_default().to_owned();
                if actions.iter().all(|known| known.title != title) {
                    actions.push(CodeAction { title, kind: raw["kind"].as_str().map(str::to_owned), raw: raw.clone() });
                }
            }
        }
        Ok(actions)
    }
}

/// Other kinds open a browser, run tests or change the server's settings.
fn edits_code(action: &Value) -> bool {
    const KINDS: [&str; 5] = ["quickfix", "refactor", "source.organizeImports", "source.fixAll", "source.add"];
    let is_editing_kind = action["kind"].as_str().is_none_or(|kind| KINDS.iter().any(|known| kind.starts_with(known)));
    is_editing_kind && action["disabled"].is_null()
}

/// The `Command` by which an action without an edit does its work.
fn command_of(action: &Value) -> Option<&Value> {
    let command = if action["command"].is_object() { &action["command"] } else { action };
    (action["edit"].is_null() && command["command"].is_string()).then_some(command)
}

fn is_harmless(command: &Value, server: &Server) -> bool {
    command["command"].as_str().is_some_and(|name| server.profile().only_proposes(name))
}

impl Drafting<'_> {
    pub async fn apply_code_action(&mut self, span: &Spot, title: &str) -> Result<(), Error> {
        let servers = self.navigator;
        let actions = servers.code_actions(span).await?;
        let action = choose(&actions, title)?;
        let mut raw = action.raw.clone();
        if raw["edit"].is_null() && !raw["data"].is_null() {
            raw = servers.ask(&span.path, "codeAction/resolve", raw).await?.value;
        }
        if let Some(command) = command_of(&raw) {
            let server = servers.server(&span.path).await?;
            if !is_harmless(command, &server) {
                return Err(Error::Refused(format!(
                    "that action runs the server's command {}, which could write unchecked, and was not run; \
                     the user can list a command that only proposes edits under `edit_commands` in the profile",
                    command["command"]
                )));
            }
            for edit in server.execute(command, servers.deadline).await? {
                self.apply_workspace_edit(edit)?;
            }
        } else {
            self.apply_workspace_edit(raw["edit"].take())?;
        }
        self.draft.trace_new_files_to(&span.path);
        self.draft.steps.push(format!("code_action \"{}\" in {}", action.title, span.path));
        Ok(())
    }
}

/// A whole title wins over a part of one.
fn choose<'a>(actions: &'a [CodeAction], title: &str) -> Result<&'a CodeAction, Error> {
    let partial: Vec<_> =
        actions.iter().filter(|action| action.title.to_lowercase().contains(&title.to_lowercase())).collect();
    match (actions.iter().find(|action| action.title == title), partial.as_slice()) {
        (Some(action), _) | (None, &[action]) => Ok(action),
        _ if actions.is_empty() => Err(Error::Refused("the server offers no code action at that place".to_owned())),
        _ => {
            let titles: Vec<_> = actions.iter().map(|action| action.title.as_str()).collect();
            Err(Error::Refused(format!(
                "{title:?} does not select one code action; send one of these titles:\n{}",
                titles.join("\n")
            )))
        }
    }
}
