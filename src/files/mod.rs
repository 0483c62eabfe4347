//! The workspace on disk: its boundary, reading, and the only code that writes users' files.

mod access;
mod admission;
mod boundary;
mod checkout;
mod gitignore;
mod home;
mod inventory;
mod journal;
mod lease;
mod read;
mod spelling;
mod stamp;
mod watcher;

pub use access::{Protection, create_private_folder};
pub use admission::{Admission, NotAdmitted};
pub use boundary::{Boundary, PathError, WorkspacePath};
pub use gitignore::is_ignored_by_git;
pub use home::{Home, NotPrivate};
pub use inventory::{Change, Entry, Generation, Inventory};
pub use journal::{CommitError, FileWrite, Journal, Purpose, Run, Writer, ensure_guarded, ensure_writable};
pub use lease::{CacheLease, Cleanup, prune_caches};
pub use read::{FileError, MAX_FILE_BYTES, Overlays, read_bytes, read_source};
pub use spelling::{WSL_SERVERS, canonical};
pub use stamp::Stamp;
pub use watcher::Watcher;
