//! A draft as a unified diff.

use super::{Draft, FileChange, WorkspacePath};
use crate::ops::File;

impl Draft {
    /// A moved file stands once, with the lines that changed on the way.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        let has_moved = |path: &WorkspacePath| self.files.values().any(|it| it.origin.as_ref() == Some(path));
        for (path, change) in self.files.iter().filter(|(path, it)| it.after.is_some() || !has_moved(path)) {
            let FileChange { before, after, origin, .. } = change;
            let moved = origin.as_ref().and_then(|origin| Some((origin, self.original(origin)?)));
            let earlier = moved.or_else(|| Some((path, before.as_ref().filter(|_| !has_moved(path))?)));
            if let Some((origin, _)) = moved {
                diff += &format!("rename from {origin}\nrename to {path}\n");
            }
            let sides = [earlier, after.as_ref().map(|file| (path, file))];
            let [old, new] = sides.map(|side| side.map_or("", |(_, file): (_, &File)| file.source().text()));
            if moved.is_none() || old != new {
                let [from, to] = sides.map(|side| side.map_or("/dev/null".to_owned(), |(path, _)| path.to_string()));
                diff += &format!("--- {from}\n+++ {to}\n");
                diff += &line_diff(old, new).unified_diff().context_radius(2).to_string().replace("\r\n", "\n");
            }
        }
        diff
    }
}

/// Past its time limit the diff is coarser, but still right.
pub fn line_diff<'a>(old: &'a str, new: &'a str) -> similar::TextDiff<'a, 'a, str> {
    similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new)
}
