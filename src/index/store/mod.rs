//! The database. A connection lasts for one operation, so that a file that another process has cleared, or
//! that something has damaged, is noticed by the next one.

mod read;
mod write;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

pub use self::read::{FileRow, Totals};
pub use self::write::Writer;
use super::IndexError;
use crate::files::{Boundary, Home, create_private_folder};

/// Raise it with every change to the schema, or to what is stored for a given file.
const FORMAT: u32 = 4;

/// Another release may have other grammars, and so find other symbols.
const PROGRAM: &str = env!("CARGO_PKG_VERSION");

/// A writer holds the database for a fraction of a second at a time.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Store {
    path: PathBuf,
}

/// Names one content of the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub build: i64,
    pub revision: i64,
}

/// An unchanging view of the database.
pub struct Reader {
    connection: Connection,
    pub state: State,
}

impl Store {
    pub fn new(boundary: &Boundary, home: &Home) -> Self {
        // Processes that are allowed different folders would keep removing each other's files from a shared index.
        let mut folders = blake3::Hasher::new();
        for folder in boundary.folders() {
            folders.update(folder.as_os_str().as_encoded_bytes()).update(b"\0");
        }
        let name = format!("index-{}.sqlite", &folders.finalize().to_hex()[..8]);
        Self { path: home.cache_of(boundary.root()).join(name) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn read(&self) -> Result<Reader, IndexError> {
        let connection = self.connect()?;
        connection.execute_batch("BEGIN")?;
        Ok(Reader { state: state(&connection)?, connection })
    }

    /// Waits until no other process or thread is writing.
    pub fn write(&self) -> Result<Writer<'_>, IndexError> {
        let lock = || {
            create_private_folder(self.path.parent().unwrap_or(&self.path))?;
            let file = File::create(self.path.with_extension("lock"))?;
            file.lock().map(|()| file)
        };
        Ok(Writer::new(self, lock().map_err(|cause| self.unwritable(cause))?))
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(connection)
    }

    fn unwritable(&self, cause: std::io::Error) -> IndexError {
        IndexError::Unwritable { path: self.path.clone(), cause }
    }
}

fn state(connection: &Connection) -> Result<State, IndexError> {
    let (format, program, state): (u32, String, _) = connection.query_one(
        "SELECT user_version, program, build, revision FROM state, pragma_user_version",
        [],
        |row| Ok((row.get(0)?, row.get(1)?, State { build: row.get(2)?, revision: row.get(3)? })),
    )?;
    if (format, program.as_str()) == (FORMAT, PROGRAM) { Ok(state) } else { Err(IndexError::OtherVersion) }
}

/// An identifier as one word that FTS5 neither splits nor folds, and in which no character is query syntax.
pub fn push_token(tokens: &mut String, identifier: &str) {
    tokens.extend(identifier.bytes().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| char::from(b'a' + half)));
    tokens.push(' ');
}
