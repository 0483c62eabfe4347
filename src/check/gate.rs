//! The syntax gate over a whole draft, and when a server may overrule it.

use std::path::Path;

use super::account::Account;
use super::finding::Finding;
use super::ledger::Ledger;
use crate::files::{Draft, WorkspacePath};
use crate::ops::File;
use crate::syntax;
use crate::text::TextEdit;

pub(super) struct Gate {
    /// Grammars lag behind compilers, so these stand only where no server judged the file.
    doubtful: Vec<Finding>,
    /// Legal code that is nevertheless not what was meant.
    certain: Vec<Finding>,
}

impl Gate {
    pub fn run(draft: &Draft) -> Self {
        let mut gate = Self { doubtful: Vec::new(), certain: Vec::new() };
        for (path, file) in draft.candidates() {
            let earlier = draft.earlier_self(path);
            let errors = syntax_errors(path, earlier, file);
            let parse_failed = !errors.is_empty();
            gate.doubtful.extend(errors);
            if matches!(file, File::Oversized(_)) && earlier.is_none_or(|earlier| earlier.source() != file.source()) {
                let message = format!("the file's syntax cannot be checked, since {}", syntax::Oversized);
                gate.doubtful.push(Finding::error(path, file, 0..0, message));
            }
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

    pub fn doubts(&self, path: &Path) -> bool {
        self.doubtful.iter().any(|error| *error.path == *path)
    }

    /// Where a file was judged, the judge's word replaces the grammar's.
    pub fn enter(&self, draft: &Draft, ledger: &Ledger, account: &mut Account) {
        let files = || draft.files.values().filter_map(|change| change.after.as_ref().or(change.before.as_ref()));
        account.any_parsed =
            files().any(|file| file.parsed().is_some()) || draft.paths().any(|it| syntax::is_cmake(it));
        account.only_data = files().all(|file| file.parsed().is_some_and(|parsed| parsed.language().is_data()));
        let stands = |finding: &Finding| {
            let switched_off = ledger.after.by_file.get(&finding.path).into_iter().flat_map(|seen| &seen.switched_off);
            account.judge_of(&finding.path).is_none()
                || switched_off.into_iter().any(|lines| lines.contains(&finding.range.start.line))
                // After a fatal error, the judge's findings have no baseline and are excused.
                || account.excused.iter().any(|(excused, _)| excused.path == finding.path)
        };
        let standing: Vec<_> = self.doubtful.iter().filter(|it| stands(it)).cloned().collect();
        for (path, file) in draft.candidates().filter(|(path, _)| draft.focus.is_some() && !self.doubts(path)) {
            account.old.extend(syntax_errors(path, None, file));
        }
        account.introduced.extend(self.certain.iter().cloned().chain(standing));
    }
}

/// What is wrong with the syntax of `file`, and was not in `earlier`.
pub fn syntax_errors(path: &WorkspacePath, earlier: Option<&File>, file: &File) -> Vec<Finding> {
    if syntax::is_cmake(path) {
        // A template for `configure_file` need not be CMake yet.
        let was_sound = earlier.is_none_or(|earlier| syntax::cmake_problem(earlier.source().text()).is_none());
        let problem = syntax::cmake_problem(file.source().text()).filter(|_| was_sound);
        return Vec::from_iter(problem.map(|problem| Finding::error(path, file, problem.range, problem.message)));
    }
    let earlier = earlier.and_then(File::parsed).map(|parsed| &**parsed);
    let problems = file.parsed().map(|parsed| syntax::gate_at(path, earlier, parsed)).unwrap_or_default();
    problems.into_iter().map(|problem| Finding::error(path, file, problem.range, problem.message)).collect()
}
