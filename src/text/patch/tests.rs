use super::{Effect, parse_patch};
use crate::text::{Source, TextEdit};

fn patched(text: &str, patch: &str) -> Result<String, String> {
    let (source, files) = (Source::new(text), parse_patch(patch).map_err(|error| error.to_string())?);
    let splices = files[0].splices(&source).map_err(|error| error.to_string())?;
    Ok(TextEdit::new(splices.into_iter().map(|splice| source.spell(splice)).collect()).unwrap().apply(text))
}

fn unified(text: &str, hunks: &str) -> Result<String, String> {
    patched(text, &format!("--- a/f\n+++ b/f\n{hunks}"))
}

fn codex(text: &str, hunks: &str) -> Result<String, String> {
    patched(text, &format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch\n"))
}

#[test]
fn a_hunk_is_found_by_its_context_and_keeps_the_line_ends() {
    assert_eq!(
        unified("a\r\n\r\nb \r\nc\r\n", "@@ -70,9 +3 @@\n a\n\n b\n-c\n+d\n+e\n\n").unwrap(),
        "a\r\n\r\nb \r\nd\r\ne\r\n"
    );
    assert_eq!(unified("a\nx\nb\nx\n", "@@\n-b\n+c\n@@\n-x\n+y\n").unwrap(), "a\nx\nc\ny\n");
    assert_eq!(unified("-- a\nb\n", "@@\n--- a\n+++ a\n b\n-- \n2.47\n").unwrap(), "++ a\nb\n");
}

#[test]
fn a_hunk_that_fits_twice_or_nowhere_is_refused() {
    assert!(unified("x\ny\nx\n", "@@ -1 +1 @@\n-x\n+z\n").unwrap_err().contains("fits 2 places (lines 1, 3)"));
    assert!(unified("a\nb\n", "@@\n a\n-c\n").unwrap_err().contains("line 2 is \"b\", where the hunk has \"c\""));
    assert!(unified("a\n", "@@ -1,0 +2 @@\n+b\n").unwrap_err().contains("no context"));
    assert!(unified("a\nb\n", "@@\n-a\nb\n+c\n").unwrap_err().contains("line 5 of the patch cuts a hunk short"));
    assert!(patched("a\nb\n", "--- a/f\n+++ /dev/null\n@@\n-a\n").unwrap_err().contains("more than the patch deletes"));
    assert!(patched("a\n", "*** Begin Patch\n*** Update File: f\n-a\n").unwrap_err().contains("cut short"));
    assert!(patched("a\n", "a = 1").unwrap_err().contains("no patch"));
}

#[test]
fn a_heading_tells_twins_apart() {
    let text = "def a():\n    return 1\n\ndef b():\n    return 1\n";
    assert_eq!(codex(text, "@@ def a():\n-    return 1\n+    return 2\n").unwrap(), text.replacen('1', "2", 1));
    assert_eq!(codex("x\nx\n", "@@\n-x\n+y\n*** End of File\n").unwrap(), "x\ny\n");
    assert_eq!(codex("x\n", "@@\n+y\n\n").unwrap(), "x\ny\n");
}

#[test]
fn the_last_line_end_changes_only_where_the_patch_says_so() {
    assert_eq!(unified("a\nb", "@@\n-b\n+c\n").unwrap(), "a\nc");
    assert_eq!(unified("a\nb", "@@\n b\n+c\n").unwrap(), "a\nb\nc");
    assert_eq!(unified("a\r\nb", "@@\n a\n-b\n").unwrap(), "a");
    assert_eq!(unified("a\nb", "@@\n-b\n\\ No newline at end of file\n+b\n").unwrap(), "a\nb\n");
    assert_eq!(unified("a\n", "@@\n-a\n+a\n\\ No newline at end of file\n").unwrap(), "a");
}

#[test]
fn files_are_created_moved_and_deleted_in_both_forms() {
    let git = "diff --git \"a/a\\303\\261o 1\" \"b/a\\303\\261o 1\"\nnew file mode 100644\n\
               diff --git a/b b/c\nrename from b\nrename to c\n\
               diff --git a/d b/d\ndeleted file mode 100644\n--- a/d\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";
    let codex =
        "*** Begin Patch\n*** Add File: año 1\n*** Update File: b\n*** Move to: c\n\n*** Delete File: d\n*** End Patch";
    for patch in [git, codex] {
        let files = Vec::from_iter(parse_patch(patch).unwrap().into_iter().map(|it| (it.file, it.effect)));
        let effects = [("año 1", Effect::Create), ("b", Effect::Move { to: "c".into() }), ("d", Effect::Delete)];
        assert_eq!(files, effects.map(|(file, effect)| (file.to_owned(), effect)));
    }
}
