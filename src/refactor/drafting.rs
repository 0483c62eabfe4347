//! A draft, with the servers that help to fill it.

use std::sync::Arc;

use crate::error::Error;
use crate::files::{Draft, Reader, WorkspacePath};
use crate::navigate::Navigator;
use crate::toolchains::Mover;

pub struct Drafting<'a> {
    pub draft: &'a mut Draft,
    /// It sees the draft as that was when this was made.
    pub navigator: &'a Navigator<'a>,
    pub movers: &'a [Arc<dyn Mover>],
    /// False where the call has reserved no server.
    pub may_ask: bool,
    /// The new files to which their servers can follow no import, since a dry run puts nothing on disk.
    pub unseen: &'a [WorkspacePath],
}

impl<'a> Drafting<'a> {
    pub(super) fn reader(&self) -> &'a Reader {
        &self.navigator.snapshot.reader
    }

    /// Fails where a search for the name's uses would stop at a new file.
    pub(super) fn ensure_searchable(&self, name: &str) -> Result<(), Error> {
        let may_pass_on = |text: &str| [name, "export *", "import *"].iter().any(|it| text.contains(it));
        let hides =
            |path: &&WorkspacePath| self.draft.candidate(path).is_some_and(|it| may_pass_on(it.source().text()));
        self.unseen.iter().find(hides).map_or(Ok(()), |path| {
            Err(Error::Refused(format!(
                "a dry run cannot show the new file {path} to its server, which would miss uses of `{name}`; put this \
                 step first, or send the call without dry_run"
            )))
        })
    }
}
