//! The syntax gate over a whole draft, and when a server may overrule it.

use crate::files::WorkspacePath;
use crate::ops::File;
use crate::syntax;
use crate::text::TextEdit;
use crate::workspace::{Draft, Finding, Verdict};

pub(super) struct Gate {
    /// Grammars lag behind compilers, so these stand only where no server judged the file.
    doubtful: Vec<Finding>,
    /// Legal code that is nevertheless not what was meant.
    certain: Vec<Finding>,
}

impl Gate {
    pub fn run(draft: &Draft, verdict: &mut Verdict) -> Self {
        let mut gate = Self { doubtful: Vec::new(), certain: Vec::new() };
        let files = || draft.files.values().filter_map(|change| change.after.as_ref().or(change.before.as_ref()));
        verdict.any_parsed = files().any(|file| file.parsed().is_some());
        verdict.only_data = files().all(|file| file.parsed().is_some_and(|parsed| parsed.language().is_data()));
        for (path, file) in draft.candidates() {
            let earlier = draft.earlier_self(path);
            let errors = syntax_errors(path, earlier, file);
            let parse_failed = !errors.is_empty();
            gate.doubtful.extend(errors);
            let lost = &draft.files[path].lost;
            if !lost.is_empty() && !parse_failed {
                let change = earlier.map(|earlier| TextEdit::between(earlier.source().text(), file.source().text()));
                let at = change.and_then(|change| Some(change.splices().first()?.range.start)).unwrap_or(0);
                let message = format!(
                    "the edit would swallow {} outside its target; look for an unclosed bracket, string or comment, or wrong indentation",
                    lost.join(", ")
                );
                gate.certain.push(Finding::error(path, file, at..at, message));
            }
        }
        gate
    }

    pub fn has_errors(&self) -> bool {
        !self.doubtful.is_empty()
    }

    /// Where a server judged a file, its word replaces the grammar's.
    pub fn yield_to_servers(&mut self, draft: &Draft, verdict: &Verdict) {
        self.doubtful.retain(|finding| {
            let was_judged = verdict.checked.contains_key(&finding.path);
            let was_skipped = draft
                .evidence
                .judgements
                .get(&finding.path)
                .is_some_and(|seen| seen.skipped.iter().any(|lines| lines.contains(&finding.range.start.line)));
            // After a fatal error, the server's findings have no baseline and are all excused.
            let is_excused = verdict.excused.iter().any(|(excused, _)| excused.path == finding.path);
            !was_judged || was_skipped || is_excused
        });
    }

    pub fn into_errors(self) -> impl Iterator<Item = Finding> {
        self.certain.into_iter().chain(self.doubtful)
    }
}

/// What the grammar finds wrong in `file` and did not in `earlier`.
pub fn syntax_errors(path: &WorkspacePath, earlier: Option<&File>, file: &File) -> Vec<Finding> {
    let earlier = earlier.and_then(File::parsed).map(|parsed| &**parsed);
    let problems = file.parsed().map(|parsed| syntax::gate(earlier, parsed)).unwrap_or_default();
    problems.into_iter().map(|problem| Finding::error(path, file, problem.range, problem.message)).collect()
}
