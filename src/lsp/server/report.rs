//! From a server's answer to evidence, or to the reason why the answer is none.

use std::path::Path;
use std::sync::atomic::Ordering;

use serde_json::Value;

use super::{Direction, Server, marking};
use crate::lsp::profile::Canary;
use crate::lsp::{Diagnostic, Evidence, LspError, Report};
use crate::text::Source;

impl Server {
    pub(super) fn report(&self, path: &Path, found: Result<Vec<Value>, LspError>) -> Result<Report, LspError> {
        let recipe = &self.profile().diagnostics;
        let excuse = |message: &str| recipe.unjudged.iter().find(|excuse| message.contains(&excuse.message));
        let excused = match &found {
            Ok(items) => items.iter().find_map(|item| excuse(item["message"].as_str()?)),
            Err(LspError::Refused { message, .. }) => excuse(message),
            Err(_) => None,
        };
        if let Some(excuse) = excused {
            return Ok(Report::Unjudged(excuse.reason.clone()));
        }
        let mut found = found?;
        self.recount(&mut found, Some(path), Direction::FromServer);
        let read = found.into_iter().filter_map(|raw| Diagnostic::read(raw, recipe).transpose());
        let mut diagnostics: Vec<_> = read.collect::<Result<_, _>>().map_err(|error| self.malformed(error))?;
        if diagnostics.iter().any(|diagnostic| diagnostic.is_lasting) {
            self.note_lasting_error(path);
        }
        let documents = self.documents.lock();
        if let (Some(canary), Some(source)) = (&recipe.canary, documents.marked(path))
            && !take_canary(&mut diagnostics, canary, source)
        {
            return Ok(Report::Unjudged(canary.reason.clone()));
        }
        let for_host = |message: &str| self.connection.launcher.to_host_within(message, &self.project.root);
        for diagnostic in &mut diagnostics {
            diagnostic.lacks_libraries = self.inbox.lacks_libraries.load(Ordering::Relaxed);
            diagnostic.message = for_host(&diagnostic.message);
            if let Some(source) = documents.marked(path) {
                diagnostic.move_to(marking::unmark(&diagnostic.range, source, recipe));
            }
            for related in &mut diagnostic.related {
                related.message = for_host(&related.message);
                if let Some(source) = documents.marked(&related.path) {
                    related.range = marking::unmark(&related.range, source, recipe);
                }
            }
        }
        Ok(Report::Judged(Evidence(diagnostics)))
    }
}

/// Removes the server's objection to the canary, and says whether the server checked the file.
fn take_canary(diagnostics: &mut Vec<Diagnostic>, canary: &Canary, source: &Source) -> bool {
    let end = source.position(source.text().len());
    let with_canary = diagnostics.len();
    diagnostics.retain(|found| !(found.range.start > end && found.message.contains(&canary.message)));
    let swallows = |found: &Diagnostic| {
        canary
            .swallowed_by
            .iter()
            .any(|rule| rule.matches(found.code.as_deref(), found.raw["source"].as_str(), &found.message))
    };
    diagnostics.len() < with_canary || diagnostics.iter().any(swallows)
}
