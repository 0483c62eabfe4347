//! From a ledger to an account: which findings are new, how much each weighs, and what each judgement leaves open.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::account::{Account, Coverage, Entry};
use super::compare::{Lines, compare};
use super::finding::Finding;
use super::graph::{Link, Standing, To};
use super::judge::{Answer, Judgement};
use super::ledger::Ledger;
use super::own::OwnJudge;
use super::reach::{Reach, Stake};
use super::switched_off::{self, code_in};
use super::toolchain::{Suspect, Weight};
use crate::files::{Draft, WorkspacePath};
use crate::lsp::Severity;
use crate::ops::File;
use crate::text::{Word, Words, words_in};

const NEVER_COMPILED: &str = "no build compiles the file, and it did not compile before the edit";

/// A file that must be judged.
pub struct Due<'a> {
    pub path: WorkspacePath,
    pub stake: Stake,
    pub reach: &'a Reach<'a>,
}

impl Due<'_> {
    fn standing(&self) -> Option<&Standing> {
        self.reach.graph()?.standing(&self.path)
    }

    /// Whether all that the statement imports is known to lie outside the workspace.
    fn imports_library(&self, statement: &str) -> bool {
        let links = self.reach.graph().map_or(&[][..], |graph| graph.links(&self.path));
        let spelt = links.iter().map(|link| &*link.written).filter(|it| !it.is_empty() && statement.contains(it));
        spelt.max_by_key(|module| module.len()).is_some_and(|module| {
            links.iter().filter(|link| link.written.starts_with(module)).all(|link| link.to == To::Outside)
        })
    }

    /// Those of an included dependent are the including files' to show. It is judged only for what it switches off.
    fn has_own_findings(&self) -> bool {
        self.stake == Stake::Edited || self.standing() != Some(&Standing::IncludedWithConditions)
    }
}

pub struct Scales<'a> {
    pub draft: &'a Draft,
    pub ledger: &'a Ledger,
    pub own: &'a [OwnJudge<'a>],
    /// Why a file has no judgement, by its path in the draft.
    pub failures: &'a HashMap<WorkspacePath, Answer>,
    /// The files that are known to have had no error.
    pub compiled: &'a HashSet<WorkspacePath>,
}

impl Scales<'_> {
    pub fn account(&self, files: &[Due<'_>]) -> Account {
        let (mut account, mut lines) = (Account::default(), Lines::new(self.draft));
        let (mut before, mut after, mut remarks) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for due in files {
            let Some(coverage) = self.coverage(due) else { continue };
            account.notes.extend(self.candidate(&due.path).into_iter().flat_map(|seen| seen.notes.clone()));
            for remark in self.candidate(&due.path).into_iter().flat_map(|seen| &seen.remarks) {
                remarks.entry(remark).or_default().push(due.path.to_string());
            }
            if let (Coverage::Judged(_), Some(candidate)) =
                (&coverage, self.candidate(&due.path).filter(|_| due.has_own_findings()))
            {
                let old = self.baseline(&due.path).into_iter().flat_map(|baseline| &baseline.findings);
                let hidden = self.hidden_modules(due);
                let spells_one = |text: &str| words_in(text).any(|word| hidden.contains(word));
                let old = old.filter(|it| hidden.is_empty() || !(spells_one(&it.line) || spells_one(&it.message)));
                before.extend(old.map(|finding| Finding { path: due.path.clone(), ..finding.clone() }));
                after.extend(candidate.findings.iter().cloned());
            }
            // They may be why the judge could not see the file.
            let caveats = self.candidate(&due.path).filter(|_| matches!(coverage, Coverage::Blind(_)));
            caveats.into_iter().flat_map(|seen| &seen.caveats).for_each(|caveat| account.gap(&due.path, caveat));
            account.entries.insert(due.path.clone(), Entry { is_edited: due.stake == Stake::Edited, coverage });
        }
        account.notes.extend(remarks.into_iter().map(|(remark, files)| format!("{}: {remark}", files.join(", "))));
        let comparison = compare(before, after, &mut lines);
        let was_the_project_s =
            |error: &&Finding| !self.own.iter().any(|own| own.may_overrule(error) || own.replaces_server(&error.path));
        (account.fixed, account.old) = (comparison.gone.iter().filter(was_the_project_s).count(), comparison.old);
        let mut new: BTreeMap<_, Vec<_>> = BTreeMap::new();
        comparison.introduced.into_iter().for_each(|it| new.entry(it.path.clone()).or_default().push(it));
        for due in files {
            if let Some(candidate) = self.candidate(&due.path).filter(|_| account.judge_of(&due.path).is_some()) {
                let new = new.remove(&due.path).unwrap_or_default();
                self.enter_gaps(due, candidate, &new, &mut lines, &mut account);
                new.into_iter().for_each(|finding| self.enter(due, finding, &mut lines, &mut account));
            }
        }
        files.iter().for_each(|due| self.excuse_if_included(due, &mut account));
        account
    }

    /// The names by which the file may import one that a written draft has made. Its baseline saw that file as empty,
    /// where it should have seen what the new file hides.
    fn hidden_modules(&self, due: &Due<'_>) -> HashSet<&str> {
        let created = self.draft.files.iter().filter(|(_, change)| self.draft.is_written && change.before.is_none());
        let names = created.flat_map(|(file, _)| {
            let names = [file.file_stem(), file.parent().and_then(Path::file_name)];
            let imports = move |name: &&str, link: &Link| {
                link.written.contains(name) && link.target().is_some_and(|to| **to == **file)
            };
            let may_import = move |name: &&str| {
                due.reach.graph().is_none_or(|it| it.links(&due.path).iter().any(|link| imports(name, link)))
            };
            names.into_iter().flatten().filter_map(|name| name.to_str()).filter(may_import)
        });
        names.collect()
    }

    pub fn candidate(&self, path: &WorkspacePath) -> Option<&Judgement> {
        self.ledger.after.by_file.get(path).map(|judgement| &**judgement)
    }

    pub fn baseline(&self, path: &WorkspacePath) -> Option<&Judgement> {
        self.ledger.before.by_file.get(self.draft.earlier_path(path)?).map(|judgement| &**judgement)
    }

    /// A candidate with nothing to report needs none, and a new file has none.
    pub fn lacks_baseline(&self, due: &Due<'_>) -> bool {
        let path = &due.path;
        let may_be_old = |finding: &Finding| !finding.is_error() || !self.compiled.contains(path);
        due.has_own_findings()
            && self
                .candidate(path)
                .is_some_and(|candidate| candidate.findings.iter().any(may_be_old) && candidate.declined.is_none())
            && self.draft.earlier_path(path).is_some()
            && self.baseline(path).is_none()
    }

    /// `None` for a file that is no part of the build, and spells nothing that changed.
    fn coverage(&self, due: &Due<'_>) -> Option<Coverage> {
        let candidate = match (self.failures.get(&due.path), self.candidate(&due.path)) {
            (Some(Answer::Blind(reason)), _) => return Some(Coverage::Blind(reason.clone())),
            (Some(Answer::Unfinished(cause)), _) => return Some(Coverage::Owed(Some(cause.clone()))),
            (_, Some(candidate)) if !self.lacks_baseline(due) => candidate,
            _ => return Some(Coverage::Owed(None)),
        };
        let baseline = self.baseline(&due.path);
        let is_unbuilt = due.standing() == Some(&Standing::Unbuilt);
        let has_errors = |judgement: &Judgement| judgement.errors().next().is_some();
        Some(match candidate.blocker() {
            _ if !due.has_own_findings() => Coverage::Judged(candidate.judge.clone()),
            Some(_) if candidate.declined.is_some() && due.stake == Stake::InSight => return None,
            _ if is_unbuilt && has_errors(candidate) && baseline.is_some_and(has_errors) => {
                Coverage::Read(NEVER_COMPILED.to_owned())
            }
            Some(reason) if candidate.declined.is_some() || self.was_blocked(&due.path) => Coverage::Blind(reason),
            _ => Coverage::Judged(candidate.judge.clone()),
        })
    }

    fn was_blocked(&self, path: &WorkspacePath) -> bool {
        self.baseline(path).is_some_and(|baseline| baseline.blocker().is_some())
    }

    fn enter(&self, due: &Due<'_>, finding: Finding, lines: &mut Lines<'_>, account: &mut Account) {
        match finding.severity {
            Severity::Error => {}
            Severity::Warning if !self.was_blocked(&due.path) => return account.warnings.push(finding),
            _ => return,
        }
        let is_written = lines.is_new(&finding);
        let follows_import = finding.diagnostic.as_ref().is_some_and(|it| it.tolerated_after_add_import)
            && self.draft.files.get(&due.path).is_some_and(|change| change.import_added);
        if is_written && follows_import {
            return account.excused.push((finding, "the new import is not used yet"));
        }
        if !is_written && self.was_blocked(&due.path) {
            return account.excused.push((finding, "a fatal error that is now mended hid them"));
        }
        let suspect = Suspect { error: &finding, is_written, texts: due.reach.texts, graph: due.reach.graph() };
        match due.reach.toolchain.weigh(&suspect) {
            Weight::Rejects if self.own.iter().any(|own| own.may_overrule(&finding)) => account.disputed.push(finding),
            Weight::Rejects => account.introduced.push(finding),
            Weight::Warning(reason) => account.warnings.push(finding.lightened(reason)),
            Weight::Blind(reason) if finding.fatal => {
                account.entries.entry(finding.path).and_modify(|entry| entry.coverage = Coverage::Read(reason));
            }
            Weight::Blind(reason) => account.gap(&due.path, reason),
        }
    }

    /// What the judge could not see in a file that it judged.
    fn enter_gaps(
        &self,
        due: &Due<'_>,
        seen: &Judgement,
        new: &[Finding],
        lines: &mut Lines<'_>,
        account: &mut Account,
    ) {
        let Due { path, reach, .. } = due;
        seen.caveats.iter().for_each(|caveat| account.gap(path, caveat));
        let is_old = |finding: &&Finding| new.iter().all(|it| it.range != finding.range);
        let unresolved: Vec<_> = seen.findings.iter().filter(|it| it.is_unresolved()).filter(is_old).collect();
        if seen.switched_off.is_empty() && unresolved.is_empty() {
            return;
        }
        let Ok(file) = self.draft.read(&reach.texts.snapshot.reader, path) else { return };
        let (source, written) = (file.source(), lines.written(path));
        let skipped = switched_off::gap(reach, (path, &file), &seen.switched_off, &written);
        account.unread.extend(skipped.map(|reason| (reason.to_owned(), path.to_string())));
        for import in unresolved {
            let statement = statement_of(&file, import);
            let own_lines = source.line_of(statement.start)..=source.line_of(statement.end);
            let uses =
                Words::of(written.iter().filter(|it| !own_lines.contains(it)).flat_map(|it| code_in(&file, *it)));
            let is_keyword = |word: &&str| ["import", "from", "as", "type", "const", "require"].contains(word);
            let statement = &source.text()[statement];
            let brought: Vec<_> = words_in(statement).filter(|word| !is_keyword(word)).collect();
            let may_be_ours = due.stake != Stake::Edited && !due.imports_library(statement) && {
                let is_edited = |word: &&str| self.draft.paths().any(|it| it.file_stem() == Some(word.as_ref()));
                brought.iter().any(is_edited) || reach.names.are_public_among(&Words::of(brought.iter().copied()))
            };
            if may_be_ours || brought.iter().any(|word| uses.has(Word::of(word))) {
                let message = import.message.lines().next().unwrap_or_default();
                let remedy = "install it, or tell the project's settings where it is";
                let reason = format!("uses of an import that does not resolve were not checked ({message}); {remedy}");
                account.unread.push((reason, path.to_string()));
            }
        }
    }

    /// A header need not compile on its own. Where all that includes it is fine, its own errors are only warnings.
    fn excuse_if_included(&self, Due { path, reach, .. }: &Due<'_>, account: &mut Account) {
        let Some(includers) = reach.includers.get(path) else { return };
        // A judge may show one error for each inclusion, so an old one there could hide a new one.
        let has_no_error = |unit: &WorkspacePath| {
            account.judge_of(unit).is_some() && self.candidate(unit).is_some_and(|seen| seen.errors().next().is_none())
        };
        let own = self.candidate(path).into_iter().flat_map(Judgement::errors);
        if own.into_iter().any(|error| reach.toolchain.may_need_context(error)) && includers.iter().all(has_no_error) {
            let own = Vec::from_iter(account.introduced.extract_if(.., |finding| finding.path == *path));
            account
                .warnings
                .extend(own.into_iter().map(|it| it.lightened("only when the header is compiled on its own")));
        }
    }
}

/// The import that a finding is about, or else its line.
fn statement_of(file: &File, finding: &Finding) -> Range<usize> {
    let (source, start) = (file.source(), finding.range.start);
    let imports = file.parsed().into_iter().flat_map(|parsed| parsed.imports());
    let around = imports.map(|import| &import.entry).find(|entry| entry.contains(&source.offset(start)));
    around.cloned().unwrap_or_else(|| source.line_range(start.line as usize))
}
