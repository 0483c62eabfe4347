//! Records as each version has stored them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::files::journal::record::{FileRecord, Record};

/// Users have such records on disk: this test must keep passing as it is.
#[test]
fn a_record_of_version_1_is_undone() {
    let scratch = scratch();
    let journal = start(scratch.path());
    let header = serde_json::json!({
        "version": 1, "owner": "1-1", "purpose": {"kind": "edit", "summary": "s"}, "folders": [],
        "files": [{
            "path": journal.boundary.root().join("a.py"), "mode": 420, "head": 4, "tail": 1, "removed_length": 2,
            "before": blake3::hash(b"a = 77\n").to_string(), "after": blake3::hash(b"a = 1\n").to_string(),
        }],
    });
    drop(writer(&journal).unwrap());
    fs::write(journal.entry_path(1), format!("{header}\n77")).unwrap();
    assert!(undo(&journal).unwrap());
    assert_eq!(on_disk(&journal)["a.py"], "a = 77\n");
}

/// Version 1 staged each file, then renamed it over the old one. This test too must keep passing as it is.
#[test]
fn a_commit_of_version_1_that_was_cut_off_is_finished_or_reverted() {
    let changes = [(OLD[0], Some("a = 22\n")), (OLD[2], None), (OLD[1], Some("b = 33\n"))];
    for renamed in 0..=changes.len() {
        let scratch = scratch();
        let journal = start(scratch.path());
        let root = journal.boundary.root();
        let (mut files, mut removed) = (Vec::new(), String::new());
        for (index, ((name, before), after)) in changes.into_iter().enumerate() {
            let hash = |text: &str| blake3::hash(text.as_bytes()).to_string();
            files.push(serde_json::json!({
                "path": root.join(name), "mode": 420, "head": 0, "tail": 0, "removed_length": before.len(),
                "before": hash(before), "after": after.map(hash),
            }));
            removed += before;
            match (after, index < renamed) {
                (Some(after), true) => fs::write(root.join(name), after).unwrap(),
                (None, true) => fs::remove_file(root.join(name)).unwrap(),
                (Some(after), false) => {
                    let staged = if renamed == 0 { &after[..3] } else { after };
                    fs::write(root.join(format!(".dryfit-1-1-{index}.tmp")), staged).unwrap();
                }
                (None, false) => {}
            }
        }
        let header = serde_json::json!({
            "version": 1, "owner": "1-1", "purpose": {"kind": "edit", "summary": "s"}, "folders": [], "files": files,
        });
        drop(writer(&journal).unwrap());
        fs::write(journal.folder.join("pending"), format!("{header}\n{removed}")).unwrap();
        let journal = start(scratch.path());
        if renamed == changes.len() {
            assert_eq!(on_disk(&journal), tree(&[("a.py", "a = 22\n"), ("b.py", "b = 33\n")]));
            assert!(undo(&journal).unwrap());
        }
        assert_eq!(on_disk(&journal), tree(OLD), "after {renamed} files");
        assert!(!journal.folder.join("rescued").exists());
    }
}

#[test]
fn a_record_of_a_later_version_is_left_alone() {
    let scratch = scratch();
    let journal = start(scratch.path());
    drop(writer(&journal).unwrap());
    fs::write(journal.record_in(Phase::Swapping), "{\"version\":3}\n").unwrap();
    assert!(
        writer(&journal).unwrap_err().to_string().contains("newer dryfit")
            && journal.record_in(Phase::Swapping).exists()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_record_gives_back_the_original_or_is_seen_to_be_damaged(
        before in proptest::option::of("[ab\n]{0,12}"),
        after in proptest::option::of("[ab\n]{0,12}"),
        damage: (proptest::sample::Index, u8),
    ) {
        let (before, after) = (before.map(Vec::from), after.map(Vec::from));
        let file = FileRecord::new(Path::new("a"), before.as_deref(), after.as_deref());
        let mut bytes = Record::new("o".to_owned(), Purpose::Placeholders, vec![], vec![file]).encode().unwrap();
        prop_assert_eq!(Record::decode(&bytes).unwrap().files[0].original(after.as_deref()), Ok(before.clone()));

        *damage.0.get_mut(&mut bytes) = damage.1;
        for file in Record::decode(&bytes).map(|record| record.files).unwrap_or_default() {
            if let Ok(Some(original)) = file.original(after.as_deref()) {
                prop_assert_eq!(Some(original), before.clone());
            }
        }
    }
}
