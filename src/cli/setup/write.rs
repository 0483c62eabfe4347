//! Putting entries into a client's files: into all of them, or into none.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};

use crate::files::{Boundary, FileError, FileWrite, Home, Journal, Purpose, Run, Wait, canonical, read_bytes};
use crate::text::{Source, TextEdit};

/// For another dryfit that writes in the same folder.
const PATIENCE: Duration = Duration::from_secs(10);

/// Tells of each file whether it has changed.
pub fn merge_into(files: &[(PathBuf, Map<String, Value>)]) -> Result<Vec<bool>, Box<dyn Error>> {
    // A link to a user's dotfiles stays one.
    let real = |path: &Path| path.ancestors().find_map(|it| canonical(it).ok()).unwrap_or_default();
    let folder =
        |path: &Path| Some(real(path)).filter(|it| it.is_dir()).or_else(|| Some(real(path).parent()?.to_owned()));
    let folders = Vec::from_iter(files.iter().filter_map(|(path, _)| folder(path)));
    let boundary = Boundary::new(folders.first().ok_or("there is no folder for the settings")?, &folders)?;
    let mut writes = Vec::new();
    for (path, wanted) in files {
        let left_alone = |cause| {
            format!(
                "{} cannot be read ({cause}), so nothing was written; mend it, or run this without --write",
                path.display()
            )
        };
        let before = match read_bytes(path) {
            Err(FileError::Missing) => None,
            read => Some(read.map_err(|cause| left_alone(cause.to_string()))?),
        };
        let after = merged(path, before.as_deref(), wanted).map_err(left_alone)?;
        writes.push(FileWrite::new(boundary.resolve(path)?, before, Some(after)));
    }
    let changes = Vec::from_iter(writes.iter().map(|write| write.before != write.after));
    writes.retain(|write| write.before != write.after);
    if !writes.is_empty() {
        // A journal of its own, or an agent's `undo` could take its guard away.
        let scratch = tempfile::tempdir()?;
        let journal = Arc::new(Journal::new(boundary, &Home::at(scratch.path()), Run::begin(), Default::default()));
        let writer = journal.writer(Wait::UntilFree)?.ok_or("another dryfit is writing here")?;
        writer.commit(&writes, Purpose::Edit { summary: "setup".to_owned() }, Instant::now() + PATIENCE)?;
    }
    Ok(changes)
}

/// In the file's own encoding and line ends.
fn merged(path: &Path, before: Option<&[u8]>, wanted: &Map<String, Value>) -> Result<Vec<u8>, String> {
    let source = Source::decode(before.unwrap_or_default()).map_err(|cause| cause.to_string())?;
    let merge = if path.extension().is_some_and(|end| end == "toml") { super::toml::merge } else { super::json::merge };
    let text = source.with_line_ends(&merge(source.text(), wanted)?);
    Ok(source.apply(&TextEdit::between(source.text(), &text)).map_err(|cause| cause.to_string())?.encode())
}
