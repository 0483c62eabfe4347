//! Another program saves a file during a commit.

use super::*;

/// As an editor does: a new file takes the old one's name.
fn plan_save(step: usize, scratch: &Path, name: &str, text: &'static str) {
    let (fresh, path) = (scratch.join("saving"), scratch.join("root").join(name));
    plan(step, move || {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&fresh, text).and_then(|()| fs::rename(&fresh, &path)).unwrap();
        Ok(())
    });
}

#[test]
fn a_file_changed_meanwhile_stops_the_batch_and_is_named() {
    let scratch = scratch();
    let journal = start(scratch.path());
    let writes = batch(&journal);
    fs::write(scratch.path().join("root/b.py"), "b = 2\n").unwrap();
    assert!(matches!(commit(&journal, &writes), Err(CommitError::Conflict(path)) if path == "b.py"));
    assert_eq!(on_disk(&journal), tree(&[OLD[0], ("b.py", "b = 2\n"), OLD[2]]));
}

#[test]
fn a_save_before_any_step_wins() {
    either_way(|| {
        for name in ["b.py", "gone.py", "new/c.py"] {
            let (mut conflicts, mut lost) = (0, 0);
            for step in 0.. {
                let scratch = scratch();
                let journal = start(scratch.path());
                plan_save(step, scratch.path(), name, "saved\n");
                let result = commit(&journal, &batch(&journal));
                if missed() > 0 {
                    break;
                }
                let (mut found, mut expected) = (on_disk(&journal), tree(if result.is_ok() { NEW } else { OLD }));
                lost += usize::from(found.remove(name).is_none_or(|text| text != "saved\n"));
                expected.remove(name);
                expected.extend(name.split_once('/').map(|(folder, _)| (folder.to_owned(), FOLDER.to_owned())));
                assert_eq!(found, expected, "{name} at step {step}");
                conflicts += usize::from(result.is_err_and(|error| error.to_string().starts_with("conflict")));
            }
            // Without an exchange, one instant is left: between keeping the old file and replacing it.
            let unguarded = usize::from(name == "b.py" && !can_exchange());
            assert!(conflicts > 20 && lost == unguarded, "{name}: {conflicts} conflicts, {lost} lost");
        }
    });
}

#[cfg(unix)]
#[test]
fn of_two_saves_during_a_swap_the_later_wins_and_the_earlier_is_kept() {
    let mut rescues = 0;
    for step in 0.. {
        let scratch = scratch();
        let journal = start(scratch.path());
        plan_save(step, scratch.path(), "a.py", "first\n");
        plan_save(step + 1, scratch.path(), "a.py", "second\n");
        let result = commit(&journal, &[write(&journal, "a.py", Some("ours\n"))]);
        if missed() > 0 {
            break;
        }
        assert_eq!(on_disk(&journal), tree(&[("a.py", "second\n"), OLD[1], OLD[2]]), "step {step}");
        if let Some((_, copy)) = result.err().map(|error| error.to_string()).unwrap_or_default().split_once("kept as ")
        {
            assert_eq!(fs::read_to_string(copy).unwrap(), "first\n");
            rescues += 1;
        }
    }
    assert_eq!(rescues, 1);
}

#[test]
fn a_file_that_another_program_deletes_stays_deleted() {
    for step in 0.. {
        let scratch = scratch();
        let journal = start(scratch.path());
        let path = scratch.path().join("root/gone.py");
        plan(step, move || fs::remove_file(path).or(Ok(())));
        let result = commit(&journal, &batch(&journal));
        if missed() > 0 {
            break;
        }
        assert_eq!(on_disk(&journal), tree(if result.is_ok() { NEW } else { &OLD[..2] }), "step {step}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_a_program_has_open_for_writing_is_not_taken_from_it() {
    use std::io::Write;
    let scratch = scratch();
    let journal = start(scratch.path());
    let mut open = File::options().append(true).open(scratch.path().join("root/b.py")).unwrap();
    let error = commit(&journal, &batch(&journal)).unwrap_err().to_string();
    assert!(error.contains("b.py: another program has it open for writing"), "{error}");
    open.write_all(b"late\n").unwrap();
    assert_eq!(on_disk(&journal), tree(&[OLD[0], ("b.py", "b = 1\nlate\n"), OLD[2]]));
}
