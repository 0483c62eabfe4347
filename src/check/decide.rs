//! From an account to a status and a grade. Pure.

use std::collections::{BTreeMap, BTreeSet};

use super::account::{Account, Coverage};
use super::verdict::{CheckLevel, Grade, Status, Verdict};

const NOT_NEEDED: &str = "not checked, since the edit is rejected already";

pub fn decide(mut account: Account, level: CheckLevel) -> Verdict {
    if account.introduced.iter().any(|finding| !finding.is_echo) {
        account.introduced.retain(|finding| !finding.is_echo);
    }
    let has_errors = !account.introduced.is_empty();
    let is_rejected = has_errors && !matches!(level, CheckLevel::Warn | CheckLevel::Off);
    let edited = account.entries.values().filter(|entry| entry.is_edited);
    let has_evidence = edited
        .into_iter()
        .any(|entry| matches!(entry.coverage, Coverage::Judged(_) | Coverage::Read(_) | Coverage::Gone));

    let (mut checked, mut owed) = (BTreeMap::new(), Vec::new());
    for (path, entry) in account.entries {
        match entry.coverage {
            Coverage::Judged(judge) => drop(checked.insert(path, judge)),
            Coverage::Gone => {}
            Coverage::Inert(_) if has_evidence => {}
            Coverage::Read(reason) | Coverage::Inert(reason) | Coverage::Blind(reason) => {
                account.gaps.push((reason, path.to_string()))
            }
            // The search for further errors was cut short on purpose.
            Coverage::Owed(cause) if is_rejected && cause.as_ref().is_none_or(|cause| cause.is_late) => {
                account.gaps.push((NOT_NEEDED.to_owned(), path.to_string()));
            }
            Coverage::Owed(cause) => owed.push(cause),
        }
    }
    let fault = owed.iter().flatten().min_by_key(|cause| cause.is_late);
    let reason = fault.map_or("the time limit was reached", |cause| &cause.reason);
    let unfinished = match owed.len() {
        0 => None,
        1 => Some(reason.to_owned()),
        files => Some(format!("{files} files are still to be checked: {reason}")),
    };
    let mut gaps: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (reason, place) in account.gaps.into_iter().chain(account.unread) {
        gaps.entry(reason).or_default().insert(place);
    }

    let is_held = unfinished.is_some() || !account.doubts.is_empty();
    let grade = match () {
        () if has_errors => Grade::Errors,
        () if is_held => Grade::Unverified,
        () if !account.excused.is_empty() => Grade::Errors,
        () if !has_evidence && account.any_parsed => Grade::SyntaxOnly,
        () if !has_evidence => Grade::Unchecked,
        () if gaps.is_empty() => Grade::Clean,
        () => Grade::Partial,
    };
    let status = match level {
        CheckLevel::Warn | CheckLevel::Off => Status::Applied,
        _ if is_rejected => Status::Rejected,
        _ if is_held => Status::Unverified,
        CheckLevel::Strict if !gaps.is_empty() && !account.only_data => Status::Unverified,
        _ => Status::Applied,
    };
    let Account {
        introduced,
        old,
        excused,
        warnings,
        notes,
        fixed,
        skipped,
        doubts,
        own_judges,
        has_unheard_judges,
        ..
    } = account;
    let judges = checked.values().cloned().chain(own_judges).collect();
    let checked = checked.into_keys().collect();
    let skipped = skipped.into_iter().map(|(proof, files)| (proof.as_str(), files)).collect();
    Verdict {
        is_cut_short: is_rejected && (gaps.contains_key(NOT_NEEDED) || has_unheard_judges),
        status,
        grade,
        checked,
        judges,
        skipped,
        introduced,
        old,
        excused,
        warnings,
        notes,
        fixed,
        gaps,
        doubts,
        unfinished,
    }
}

#[cfg(test)]
mod tests {
    use CheckLevel::{Full, Strict, Warn};
    use Grade::{Clean, Errors, Partial, SyntaxOnly};
    use Status::{Applied, Rejected};

    use super::*;
    use crate::check::Finding;
    use crate::check::account::Entry;
    use crate::check::judge::Unfinished;
    use crate::files::Boundary;
    use crate::ops::File;
    use crate::text::Source;

    /// Each word is a file, a capital one an edited file; or else a thing that the check found.
    fn verdict(words: &str, level: CheckLevel) -> Verdict {
        let boundary = Boundary::new(&std::env::temp_dir(), &[]).unwrap();
        let mut account = Account { any_parsed: true, ..Account::default() };
        for (number, word) in words.split(' ').enumerate() {
            let path = boundary.resolve(format!("{number}.py")).unwrap();
            let error = Finding::error(&path, &File::new(&path, Source::new("")), 0..0, "bad");
            let owed = |is_late| Coverage::Owed(Some(Unfinished { reason: word.to_owned(), is_late }));
            let coverage = match word.to_lowercase().as_str() {
                "judged" => Coverage::Judged("judge".to_owned()),
                "read" => Coverage::Read("never compiled".to_owned()),
                "gone" => Coverage::Gone,
                "inert" => Coverage::Inert("prose".to_owned()),
                "blind" => Coverage::Blind("no server".to_owned()),
                "unasked" => Coverage::Owed(None),
                "late" => owed(true),
                "crashed" => owed(false),
                found => {
                    match found {
                        "error" => account.introduced.push(error),
                        "excused" => account.excused.push((error, "hidden")),
                        "warning" => account.warnings.push(error),
                        "gap" => account.gap(&path, "switched off"),
                        "doubt" => account.doubts.push("untyped".to_owned()),
                        "data" => account.only_data = true,
                        other => panic!("{other} is no word of the table"),
                    }
                    continue;
                }
            };
            account.entries.insert(path, Entry { is_edited: word.starts_with(char::is_uppercase), coverage });
        }
        decide(account, level)
    }

    #[test]
    fn the_table() {
        let (held, unfinished) = (Status::Unverified, Grade::Unverified);
        for (words, grade, [full, strict]) in [
            ("Judged", Clean, [Applied, Applied]),
            ("Judged judged warning", Clean, [Applied, Applied]),
            ("Judged Inert", Clean, [Applied, Applied]),
            ("Gone judged", Clean, [Applied, Applied]),
            ("Judged blind", Partial, [Applied, held]),
            ("Judged Blind", Partial, [Applied, held]),
            ("Read", Partial, [Applied, held]),
            ("Judged gap", Partial, [Applied, held]),
            ("Blind judged", SyntaxOnly, [Applied, held]),
            ("Inert", SyntaxOnly, [Applied, held]),
            ("Inert data", SyntaxOnly, [Applied, Applied]),
            ("Judged unasked", unfinished, [held, held]),
            ("Judged late", unfinished, [held, held]),
            ("Judged doubt", unfinished, [held, held]),
            ("Judged doubt error", Errors, [Rejected, Rejected]),
            ("Crashed", unfinished, [held, held]),
            ("Judged excused", Errors, [Applied, Applied]),
            ("Judged excused late", unfinished, [held, held]),
            ("Judged error", Errors, [Rejected, Rejected]),
            ("Blind error", Errors, [Rejected, Rejected]),
            ("Judged error unasked", Errors, [Rejected, Rejected]),
        ] {
            let found = [Full, Strict, Warn].map(|level| verdict(words, level)).map(|it| (it.grade, it.status));
            assert_eq!(found, [(grade, full), (grade, strict), (grade, Applied)], "{words}");
        }
    }

    #[test]
    fn the_time_limit_is_named_only_where_it_was_the_cause() {
        let unfinished = |words| verdict(words, Full).unfinished;
        assert_eq!(unfinished("Judged unasked").as_deref(), Some("the time limit was reached"));
        assert_eq!(unfinished("Judged late crashed").as_deref(), Some("2 files are still to be checked: crashed"));
        assert_eq!(unfinished("Judged error late unasked"), None);
        assert_eq!(verdict("Judged error late unasked", Full).gaps[NOT_NEEDED].len(), 2);
    }
}
