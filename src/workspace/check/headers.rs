//! A header need not compile on its own, so the last word on an edited one belongs to the files that include it.

use std::collections::BTreeMap;

use crate::files::WorkspacePath;
use crate::lsp::Severity;
use crate::workspace::dependents::Dependent;
use crate::workspace::{Draft, Finding, Verdict};

/// Each edited header that anything includes, with those files.
pub(super) struct Includers<'a>(BTreeMap<&'a WorkspacePath, Vec<&'a WorkspacePath>>);

impl<'a> Includers<'a> {
    pub fn among(dependents: &'a [Dependent]) -> Self {
        let mut includers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for dependent in dependents {
            dependent.includes.iter().for_each(|header| includers.entry(header).or_default().push(&dependent.path));
        }
        Self(includers)
    }

    pub fn may_excuse(&self, error: &Finding) -> bool {
        self.0.contains_key(&error.path)
    }

    /// Where all its includers are fine, a header's own errors are only warnings.
    pub fn excuse_headers(&self, draft: &Draft, verdict: &mut Verdict) {
        for (header, includers) in &self.0 {
            // clangd shows one error for each `#include`, so an old one there could hide a new one.
            let has_no_error = |path: &&WorkspacePath| {
                let seen = draft.evidence.judgements.get(*path).filter(|_| verdict.checked.contains_key(*path));
                seen.is_some_and(|seen| !seen.findings.iter().any(Finding::is_error))
            };
            // It shows an includer none of the warnings that `-Werror` turns into errors.
            let own = draft.evidence.judgements.get(*header).into_iter().flat_map(|seen| &seen.findings);
            let needs_context = own.filter(|finding| finding.is_error()).any(may_come_from_missing_context);
            if needs_context && includers.iter().all(has_no_error) {
                let own: Vec<_> = verdict.introduced.extract_if(.., |finding| finding.path == **header).collect();
                verdict.warnings.extend(own.into_iter().map(|finding| Finding {
                    severity: Severity::Warning,
                    message: format!("{} (only when the header is compiled on its own)", finding.message),
                    ..finding
                }));
            }
        }
    }

    /// A file such as `table.inc`, which no server judges on its own, is checked where it is included.
    pub fn book_fragment(&self, fragment: &WorkspacePath, verdict: &mut Verdict) {
        match self.0.get(fragment).into_iter().flatten().find_map(|includer| verdict.checked.get(*includer)) {
            Some(server) => drop(verdict.checked.insert(fragment.clone(), server.clone())),
            None => verdict.gap(fragment, "no file that includes it could be checked"),
        }
    }
}

/// Any true error may, and the few warnings that a missing declaration or being the main file causes.
fn may_come_from_missing_context(error: &Finding) -> bool {
    const WARNINGS: &[&str] =
        &["implicit-function", "implicit-int", "undef", "visibility", "outside-header", "empty-trans", "unused-macros"];
    let warning = error.code.as_deref().and_then(|code| code.strip_prefix("-W"));
    warning.is_none_or(|warning| WARNINGS.iter().any(|name| warning.contains(name)))
}
