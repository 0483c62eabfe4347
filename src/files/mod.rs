//! The workspace on disk: its boundary, reading, and the only code that writes users' files.

mod access;
mod admission;
mod boundary;
mod checkout;
mod diff;
mod doubt;
mod draft;
mod gitignore;
mod glob;
mod home;
mod inventory;
mod journal;
mod kinship;
mod lease;
mod read;
mod reader;
mod snapshot;
mod spelling;
mod stamp;
mod texts;
mod watcher;

pub use access::{Protection, create_private_folder};
#[cfg(windows)]
pub use access::{private_descriptor, token_of};
pub use admission::{Admission, NotAdmitted, is_everything, project_around};
pub use boundary::{Boundary, PathError, WorkspacePath};
pub use checkout::{counterparts, is_linked_worktree, stores_of, top_of};
pub use diff::line_diff;
pub use doubt::Doubt;
pub use draft::{Apart, Draft, DraftError, FileChange};
pub use gitignore::is_ignored_by_git;
pub use glob::Glob;
pub use home::{Home, NotPrivate, replace_file};
pub use inventory::{Change, Entry, Generation, Inventory};
pub use journal::{
    CommitError, Fate, FileWrite, Intention, Journal, Placeholders, Purpose, Run, Turn, Wait, Writer, ensure_guarded,
    ensure_writable,
};
pub use lease::{CacheLease, Cleanup, prune_caches};
pub use read::{FileError, MAX_FILE_BYTES, Overlays, read_bytes, read_source};
pub use reader::{BadFile, Reader};
pub use snapshot::{Clock, Derived, Premise, Revision, Snapshot};
pub use spelling::{WSL_SERVERS, canonical, tidied};
pub use stamp::Stamp;
pub use texts::{PerFile, Texts, aliases};
pub use watcher::Watcher;
