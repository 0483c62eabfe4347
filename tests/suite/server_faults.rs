//! Whatever a server does wrong, the verdict is never "clean" without its evidence.

use serde_json::json;

use crate::client::text;
use crate::scripted::{ORIGINAL, Scripted, eventually};

const METHODS: [&str; 2] = ["pull", "push"];
const HURRIED: &[&str] = &["--time-limit", "2"];

#[track_caller]
fn check_unverified(method: &str, words: &str, flags: &[&str], cause: &str) -> Scripted {
    let mut scripted = Scripted::start(&[method], "", flags);
    scripted.write(words).is("unverified").says(cause).omits("clean");
    assert_eq!(scripted.project.read("a.py"), ORIGINAL);
    scripted
}

#[test]
fn a_profile_alone_adds_a_server() {
    for method in METHODS {
        let mut scripted = Scripted::start(&[method], "", &[]);
        scripted.write("BAD").is("rejected").says("a.py:1:1: error: that is bad");
        scripted.write("fine").is("applied").says("clean (scripted");
        assert_eq!(scripted.count("start"), 1);
    }
}

#[test]
fn noise_on_the_wire_changes_no_verdict() {
    for (method, noise) in
        METHODS.into_iter().flat_map(|method| ["banner", "null-id", "deep", "chatty"].map(|noise| (method, noise)))
    {
        let mut scripted = Scripted::start(&[method, noise], "", &[]);
        scripted.write("BAD").is("rejected");
        scripted.write("fine").is("applied").says("clean");
        assert_eq!(scripted.count("start"), 1, "{noise}");
    }
}

#[test]
fn silence_is_not_clean() {
    for method in METHODS {
        check_unverified(method, "SILENT", HURRIED, "time");
    }
}

#[test]
fn diagnostics_of_an_old_version_or_of_none_do_not_count() {
    check_unverified("push", "STALE SILENT", HURRIED, "time");
    Scripted::start(&["push"], "", &[]).write("STALE BAD").is("rejected");
}

#[test]
fn an_answer_that_is_no_report_is_not_clean() {
    for (words, cause) in
        [("NULL", "not LSP"), ("UNCHANGED", "not LSP"), ("GARBLED", "not LSP"), ("REFUSE", "out of luck")]
    {
        check_unverified("pull", words, &[], cause);
    }
}

#[test]
fn a_server_that_asks_to_be_asked_again_is() {
    Scripted::start(&["pull"], "", &[]).write("AGAIN BAD").is("rejected");
}

#[test]
fn a_slow_server_is_kept_and_its_late_answer_is_not_taken_for_the_next_edit_s() {
    for method in METHODS {
        let mut scripted = check_unverified(method, "LATE", HURRIED, "time");
        scripted.release();
        scripted.write("BAD").is("rejected");
        assert_eq!(scripted.count("start"), 1);
    }
}

#[test]
fn a_request_past_its_deadline_is_cancelled() {
    let scripted = check_unverified("pull", "SILENT", HURRIED, "time");
    eventually(|| scripted.count("cancel") == 1);
}

#[test]
fn a_server_that_dies_mid_request_is_restarted_at_once() {
    for method in METHODS {
        let mut scripted = Scripted::start(&[method], "", &[]);
        scripted.write("DIE ONCE BAD").is("rejected");
        assert_eq!(scripted.count("start"), 2);
    }
}

#[test]
fn text_that_always_crashes_the_server_costs_the_next_edit_nothing() {
    for method in METHODS {
        let mut scripted = check_unverified(method, "DIE", &[], "stack overflow in the parser");
        assert_eq!(scripted.count("start"), 2);
        scripted.write("DIE again").is("unverified");
        scripted.write("fine").is("applied").says("clean");
    }
}

#[test]
fn a_hung_server_is_replaced() {
    for method in METHODS {
        for (fault, limit) in [("FREEZE", "silence"), ("SILENT", "answer")] {
            let mut scripted = Scripted::start(&[method], &format!("limits.{limit}_seconds = 2"), &[]);
            scripted.write(&format!("{fault} ONCE BAD")).is("rejected");
            assert!(scripted.count("start") >= 2);
        }
    }
}

#[test]
fn a_server_that_answers_pings_is_slow_and_not_hung() {
    let mut scripted = Scripted::start(&["push"], "limits.silence_seconds = 2", &["--time-limit", "4"]);
    scripted.write("LATE").is("unverified").omits("hung");
    assert_eq!(scripted.count("start"), 1);
}

#[test]
fn a_server_that_cannot_start_is_tried_ever_less_often() {
    let mut scripted = Scripted::start(&["pull", "stillborn"], "", &[]);
    eventually(|| scripted.write("fine").is("unverified").says("libscripted.so").text.contains("next try"));
    assert!(scripted.count("start") < 10, "{:?}", scripted.log());
    scripted.dryfit.call("workspace_status", json!({})).says("failed");
}

#[test]
fn a_slow_dependent_that_names_the_change_must_be_waited_for_and_the_draft_goes_on() {
    let mut scripted = Scripted::start(&["pull"], "", HURRIED);
    scripted.project.write("user.py", "from a import value  # LATE\n");
    let draft = scripted.dryfit.edit([text("a.py", "0", "1")]).is("unverified").draft().to_owned();
    assert_eq!(scripted.project.read("a.py"), ORIGINAL);
    scripted.release();
    scripted.dryfit.call("edit", json!({"draft": draft})).is("applied").says("clean (scripted, 2 files)");
}

#[test]
fn time_excuses_no_dependent_and_only_a_proof_does() {
    let mut scripted = Scripted::start(&["pull"], "", &["--time-limit", "4"]);
    scripted.project.write("bystander.py", "import a  # SILENT\n");
    scripted.dryfit.edit([text("a.py", "0", "1")]).is("applied").says("clean (scripted, 1 file)");
    scripted.dryfit.edit([text("a.py", "value = 1", "__all__ = []")]).is("unverified").says("in time");
}

#[test]
fn one_unusable_part_of_a_server_s_edit_stops_all_of_it() {
    for (text, cause) in [("value = 0\n", "past the end"), ("value = 0  # OUTSIDE\n", "outside")] {
        let mut scripted = Scripted::start(&["pull"], "", &[]);
        scripted.project.write("a.py", text);
        let rename = json!({"file": "a.py", "target": "value", "new_name": "other"});
        scripted.dryfit.call("rename", rename).fails().says("nothing was written").says(cause);
        assert_eq!(scripted.project.read("a.py"), text);
    }
}
