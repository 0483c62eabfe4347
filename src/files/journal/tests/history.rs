//! What the journal keeps, and whose edits `undo` takes.

use super::*;
use crate::files::journal::retention::MAX_ENTRIES;

#[test]
fn undo_passes_over_the_edits_of_another_running_dryfit() {
    let scratch = scratch();
    let (mine, other) = (start(scratch.path()), start(scratch.path()));
    commit(&mine, &[write(&mine, "a.py", Some("mine\n"))]).unwrap();
    commit(&other, &[write(&other, "b.py", Some("other\n"))]).unwrap();
    assert!(undo(&mine).unwrap() && !undo(&mine).unwrap());
    assert_eq!(on_disk(&mine), tree(&[OLD[0], ("b.py", "other\n"), OLD[2]]));
}

fn edit_often(journal: &Arc<Journal>, times: usize) {
    for turn in 0..times {
        commit(journal, &[write(journal, "a.py", Some(&format!("{turn} of {times}")))]).unwrap();
    }
}

/// Gives the notes of the last one.
fn undo_often(journal: &Arc<Journal>, times: usize) -> Vec<String> {
    (1..times).for_each(|_| assert!(undo(journal).unwrap()));
    let notes = journal.last_edit().unwrap().notes;
    assert!(undo(journal).unwrap());
    notes
}

#[test]
fn the_journal_keeps_a_bounded_number_of_edits_and_says_when_older_ones_are_gone() {
    let scratch = scratch();
    let journal = start(scratch.path());
    edit_often(&journal, MAX_ENTRIES + 5);
    assert_eq!(journal.places().unwrap().len(), MAX_ENTRIES + 1);
    assert!(undo_often(&journal, MAX_ENTRIES)[0].starts_with("older edits are gone"));
    assert!(matches!(undo(&journal), Err(CommitError::HistoryGone)));
}

#[test]
fn a_deletion_outlasts_later_edits_for_a_week() {
    let scratch = scratch();
    let journal = start(scratch.path());
    for (entry, name, days) in [(1, "b.py", 8), (2, "gone.py", 6)] {
        commit(&journal, &[write(&journal, name, None)]).unwrap();
        let then = SystemTime::now() - Duration::from_hours(24 * days);
        File::options().write(true).open(journal.entry_path(entry)).unwrap().set_modified(then).unwrap();
    }
    edit_often(&journal, MAX_ENTRIES + 1);
    undo_often(&journal, MAX_ENTRIES);
    assert!(!journal.last_edit().unwrap().is_fresh);
    let notes = undo_often(&journal, 1);
    assert!(notes[0].starts_with("later edits stay") && notes[1].starts_with("older edits are gone"), "{notes:?}");
    assert_eq!(Vec::from_iter(on_disk(&journal).into_keys()), ["a.py", "gone.py"]);
}
