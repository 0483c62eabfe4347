//! A full disk or a death before each step of a commit, of its reversal, and of recovery.

use std::process::Command;

use super::*;

const DIED: i32 = 86;

fn disk_full() -> io::Result<()> {
    Err(io::ErrorKind::StorageFull.into())
}

/// No destructor runs, as under SIGKILL.
fn death() -> io::Result<()> {
    std::process::exit(DIED)
}

#[test]
fn a_failure_at_any_step_leaves_every_file_as_it_was_or_the_commit_standing() {
    either_way(|| {
        let (mut refused, mut untidy) = (0, 0);
        for step in 0.. {
            let scratch = scratch();
            let journal = start(scratch.path());
            plan(step, disk_full);
            let result = commit(&journal, &batch(&journal));
            if missed() > 0 {
                assert_eq!((result.unwrap(), on_disk(&journal)), (vec![], tree(NEW)));
                break;
            }
            match result {
                Ok(notes) => {
                    untidy += 1;
                    assert!(notes[0].contains("no storage space"), "step {step}");
                    assert_eq!(on_disk(&start(scratch.path())), tree(NEW), "step {step}");
                    assert!(undo(&journal).unwrap(), "step {step}");
                }
                Err(error) => {
                    refused += 1;
                    assert!(error.to_string().contains("no storage space"), "step {step}: {error}");
                    assert_eq!(on_disk(&journal), tree(OLD), "step {step}");
                    assert!(!undo(&journal).unwrap(), "step {step}");
                }
            }
            assert_eq!(on_disk(&journal), tree(OLD), "step {step}");
        }
        assert!(refused > 30 && untidy > 4, "{refused} refused, {untidy} untidy");
    });
}

/// Runs `test` again in a child, where `dying_child` then commits until it dies before `step`.
fn died_committing(test: &str, scratch: &Path, step: usize) -> bool {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.arg(test).env("DYING_IN", scratch).env("DYING_AT", step.to_string());
    let status = child.env("DYING_CAN_EXCHANGE", can_exchange().to_string()).output().unwrap().status;
    assert!(matches!(status.code(), Some(0 | DIED)), "{status}");
    !status.success()
}

/// Where a commit was cut off before, the steps are those of recovery.
fn dying_child() {
    if let (Some(scratch), Ok(step)) = (std::env::var_os("DYING_IN"), std::env::var("DYING_AT")) {
        let scratch = Path::new(&scratch);
        CAN_EXCHANGE.set(std::env::var("DYING_CAN_EXCHANGE").unwrap().parse().unwrap());
        let is_second = scratch.join("home").exists();
        plan(step.parse().unwrap(), death);
        let journal = start(scratch);
        if !is_second {
            commit(&journal, &batch(&journal)).unwrap();
        }
        std::process::exit(0);
    }
}

/// What a death before each step leaves.
fn crashes(test: &str) -> impl Iterator<Item = (usize, tempfile::TempDir)> {
    (0..).map(|step| (step, scratch())).take_while(|(step, scratch)| died_committing(test, scratch.path(), *step))
}

/// The first step before which all files but b.py are changed.
fn half_way(test: &str) -> (usize, tempfile::TempDir) {
    crashes(test).find(|(_, scratch)| scratch.path().join("root/new/c.py").exists()).unwrap()
}

#[test]
fn a_death_at_any_step_ends_all_old_or_all_new() {
    dying_child();
    either_way(|| {
        let (mut reverted, mut finished) = (0, 0);
        for (step, scratch) in crashes("a_death_at_any_step") {
            let was_torn = fs::read(scratch.path().join("root/a.py")).unwrap() != OLD[0].1.as_bytes();
            let journal = start(scratch.path());
            if on_disk(&journal) == tree(NEW) {
                finished += 1;
                assert!(undo(&journal).unwrap());
            } else {
                reverted += usize::from(was_torn);
            }
            assert_eq!(on_disk(&journal), tree(OLD), "step {step}");
        }
        assert!(reverted > 2 && finished > 5, "{reverted} reverted, {finished} finished");
    });
}

#[test]
fn recovery_can_itself_be_cut_off_at_any_step() {
    const TEST: &str = "recovery_can_itself";
    dying_child();
    either_way(|| {
        let (first, _) = half_way(TEST);
        for second in 0.. {
            let scratch = scratch();
            assert!(died_committing(TEST, scratch.path(), first));
            let has_died = died_committing(TEST, scratch.path(), second);
            assert_eq!(on_disk(&start(scratch.path())), tree(OLD), "step {second}");
            if !has_died {
                assert!(second > 8, "{second} steps");
                break;
            }
        }
    });
}

#[test]
fn recovery_spares_a_file_that_someone_changed_since() {
    dying_child();
    let (_, scratch) = half_way("recovery_spares");
    fs::write(scratch.path().join("root/a.py"), "mine\n").unwrap();
    assert_eq!(on_disk(&start(scratch.path())), tree(&[("a.py", "mine\n"), OLD[1], OLD[2]]));
}

#[test]
fn recovery_needs_no_file_but_the_record() {
    dying_child();
    let (_, scratch) = half_way("recovery_needs_no_file");
    for entry in fs::read_dir(scratch.path().join("root")).unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with(".dryfit") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    assert_eq!(on_disk(&start(scratch.path())), tree(OLD));
}

#[test]
fn another_workspace_mends_a_commit_that_was_cut_off_before_it_builds_on_it() {
    dying_child();
    for (step, scratch) in crashes("another_workspace_mends") {
        let other = start_in(&scratch.path().join("root"), &scratch.path().join("other home"));
        writer(&other).unwrap().mend_around(&other.boundary.root().join("a.py")).unwrap();
        let edited = on_disk(&other)["a.py"].clone() + "theirs\n";
        let mut expected = tree(if edited.starts_with(OLD[0].1) { OLD } else { NEW });
        expected.insert("a.py".to_owned(), edited.clone());
        commit(&other, &[write(&other, "a.py", Some(&edited))]).unwrap();
        assert_eq!(on_disk(&start(scratch.path())), expected, "step {step}");
    }
}

#[test]
fn a_journal_that_the_workspace_could_have_brought_is_not_followed() {
    dying_child();
    let (_, scratch) = half_way("a_journal_that_the_workspace");
    let elsewhere = tempfile::tempdir().unwrap();
    let around = start_in(scratch.path(), elsewhere.path());
    commit(&around, &[write(&around, "root/b.py", Some("theirs\n"))]).unwrap();
    assert_eq!(on_disk(&around)["root/a.py"], NEW[0].1);
}

#[test]
fn placeholders_keep_other_workspaces_out_and_go_away_also_after_a_crash() {
    let scratch = scratch();
    let journal = start(scratch.path());
    let paths = [journal.boundary.resolve("new/c.py").unwrap()];
    let outer = writer(&journal).unwrap();
    let placed = outer.place_empty_files(&paths, deadline()).unwrap();
    assert_eq!(on_disk(&journal)["new/c.py"], "");
    let inner = start_in(&scratch.path().join("root/new"), &scratch.path().join("home"));
    let refused =
        writer(&inner).unwrap().commit(&[write(&inner, "c.py", Some("1"))], Purpose::Placeholders, Instant::now());
    assert!(matches!(refused, Err(CommitError::Claimed(_))), "{refused:?}");
    drop(placed);
    assert_eq!(on_disk(&journal), tree(OLD));

    let placed = outer.place_empty_files(&paths, deadline()).unwrap();
    plan(0, disk_full);
    drop(placed);
    drop(outer);
    assert_eq!(on_disk(&journal)["new/c.py"], "");
    assert_eq!(on_disk(&start(scratch.path())), tree(OLD));
}
