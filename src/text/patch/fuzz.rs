use super::parse_patch;
use crate::text::{Source, TextEdit};

#[test]
fn any_patch_is_refused_or_gives_an_edit() {
    let samples = [
        "diff --git \"a/\\303\\261\" \"b/\\303\\261\"\n--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@ año\n a\n-b\n+ñ\n@@\n-d\n\\ No newline\n+e\n",
        "diff --git a/x b/y\nrename from x\nrename to y\n--- x\n+++ /dev/null\n@@\n-a\n-b\n-\n-d\n-- \n2.4\n",
        "*** Begin Patch\n*** Update File: x\n*** Move to: y\n@@ a\n b\n+c\n@@\n+z\n*** End of File\n*** Add File: n\n+x\n*** End Patch",
    ];
    crate::fuzz::run(&samples, |input| {
        for (file, text) in
            parse_patch(input).iter().flatten().flat_map(|it| [(it, "a\r\nb\r\n\r\nd"), (it, "a\nb\n"), (it, "")])
        {
            let edit = file.splices(&Source::new(text)).ok().and_then(|splices| TextEdit::new(splices).ok());
            let longest = text.len() + 2 * input.len();
            assert!(edit.unwrap_or_default().apply(text).len() <= longest && file.content().len() <= longest);
        }
    });
}
