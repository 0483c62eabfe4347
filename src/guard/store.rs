//! The stored baselines of one workspace: each text once, and for each session what its files held.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, params};

use crate::error::Error;

/// A database of another version is made anew.
const FILE: &str = "baselines-1.sqlite";
const SESSIONS_KEPT: u32 = 32;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS texts (hash BLOB PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS sessions (name TEXT PRIMARY KEY, used INTEGER NOT NULL, state TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS files (
        session TEXT, path TEXT, stamp TEXT, seen BLOB, sound BLOB, first BLOB, PRIMARY KEY (session, path)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS altered ON files (session) WHERE seen IS NOT sound OR seen IS NOT first;
    CREATE TABLE IF NOT EXISTS aside (
        session TEXT, path TEXT, stamp TEXT, seen BLOB, sound BLOB, first BLOB
    );
    CREATE INDEX IF NOT EXISTS aside_by_path ON aside (session, path);
    CREATE TABLE IF NOT EXISTS claims (
        number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, session TEXT, seen BLOB
    );";

/// The hash of a file's content. `None` stands for no file.
pub type Text = Option<[u8; 32]>;
/// Of a file whose content was not read in time, or is too large to keep.
pub const UNKNOWN: Text = Some([0; 32]);

/// One file in one session.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// That of `seen`, if it can be trusted to change with it.
    pub stamp: Option<String>,
    /// At the last event.
    pub seen: Text,
    /// When the agent had last brought no error.
    pub sound: Text,
    /// Before the agent changed it.
    pub first: Text,
}

/// As one session sees it.
pub struct Store {
    connection: Connection,
    /// Dropped after the connection, since Windows removes no open file.
    file: Database,
    session: String,
}

/// It is removed if it has proved damaged.
struct Database {
    path: Option<PathBuf>,
    is_damaged: Cell<bool>,
}

impl Row {
    /// With `seen` as no doing of the agent's.
    pub fn adopted(self) -> Self {
        Self { sound: self.seen, first: self.seen, ..self }
    }

    pub fn is_pending(&self) -> bool {
        self.seen != self.sound
    }
}

pub fn hash(content: Option<&[u8]>) -> Text {
    content.map(|content| blake3::hash(content).into())
}

impl Store {
    /// Without a folder, it is in memory. One that is damaged is made anew.
    pub fn open(folder: Option<&Path>, session: &str) -> Result<Self, Error> {
        let open = || {
            let file = Database { path: folder.map(|folder| folder.join(FILE)), is_damaged: Cell::new(false) };
            let connection = file.path.as_ref().map_or_else(Connection::open_in_memory, Connection::open);
            let store = Self { connection: connection.map_err(fault)?, file, session: session.to_owned() };
            store.with(|it| it.busy_timeout(BUSY_TIMEOUT).and_then(|()| it.execute_batch(SCHEMA))).map(|()| store)
        };
        open().or_else(|_| open())
    }

    pub fn is_damaged(&self) -> bool {
        self.file.is_damaged.get()
    }

    /// All that `work` stores, or nothing.
    pub fn at_once<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let begin = || rusqlite::Transaction::new_unchecked(&self.connection, rusqlite::TransactionBehavior::Immediate);
        let transaction = self.with(|_| begin())?;
        let done = work()?;
        self.with(|_| transaction.commit()).map(|()| done)
    }

    pub fn state(&self) -> Result<Option<String>, Error> {
        let select = "SELECT state FROM sessions WHERE name = ?1";
        self.with(|it| it.prepare_cached(select)?.query_row([&self.session], |row| row.get(0)).optional())
    }

    pub fn save_state(&self, state: &str) -> Result<(), Error> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        self.execute("REPLACE INTO sessions VALUES (?1, ?2, ?3)", params![self.session, now, state])
    }

    /// Takes over what the last session saw, so that only the files that have changed since are read. Drops the oldest
    /// sessions, and the texts that none needs.
    pub fn begin_session(&self) -> Result<(), Error> {
        let newest = format!("SELECT name FROM sessions ORDER BY used DESC LIMIT {}", SESSIONS_KEPT - 1);
        for (table, column) in [("sessions", "name"), ("files", "session"), ("aside", "session"), ("claims", "session")]
        {
            self.execute(
                &format!("DELETE FROM {table} WHERE {column} = ?1 OR {column} NOT IN ({newest})"),
                [&self.session],
            )?;
        }
        let inherit = "INSERT INTO files SELECT ?1, path, stamp, seen, seen, seen FROM files
            WHERE session = (SELECT name FROM sessions ORDER BY used DESC LIMIT 1) AND seen IS NOT NULL";
        self.execute(inherit, [&self.session])?;
        let columns = ["files", "aside"]
            .map(|table| ["seen", "sound", "first"].map(|it| format!("SELECT {it} AS needed FROM {table}")));
        let needed = columns.as_flattened().join(" UNION ") + " UNION SELECT seen FROM claims";
        self.execute(
            &format!("DELETE FROM texts WHERE hash NOT IN (SELECT needed FROM ({needed}) WHERE needed IS NOT NULL)"),
            [],
        )
    }

    pub fn row(&self, path: &Path) -> Result<Option<Row>, Error> {
        Ok(self
            .rows("files WHERE session = ?1 AND path = ?2", params![self.session, path.to_str()])?
            .pop()
            .map(|it| it.1))
    }

    pub fn all(&self) -> Result<HashMap<PathBuf, Row>, Error> {
        Ok(self.rows("files WHERE session = ?1", [&self.session])?.into_iter().collect())
    }

    /// Those that the agent has changed.
    pub fn altered(&self) -> Result<Vec<(PathBuf, Row)>, Error> {
        self.rows(
            "files INDEXED BY altered WHERE session = ?1 AND (seen IS NOT sound OR seen IS NOT first)",
            [&self.session],
        )
    }

    pub fn put(&self, path: &Path, row: &Row) -> Result<(), Error> {
        self.insert("files", path, row)
    }

    /// For a text that git has taken away, and may bring back.
    pub fn set_aside(&self, path: &Path, row: &Row) -> Result<(), Error> {
        let forget = "DELETE FROM aside WHERE session = ?1 AND path = ?2 AND seen IS ?3";
        self.execute(forget, params![self.session, path.to_str(), row.seen])?;
        self.insert("aside", path, row)
    }

    pub fn aside(&self, path: &Path) -> Result<Vec<Row>, Error> {
        let rows = self.rows("aside WHERE session = ?1 AND path = ?2", params![self.session, path.to_str()])?;
        Ok(rows.into_iter().map(|(_, row)| row).collect())
    }

    /// Says that a tool of this session's has made the file what it is.
    pub fn claim(&self, path: &Path, seen: Text) -> Result<(), Error> {
        self.execute(
            "REPLACE INTO claims (path, session, seen) VALUES (?1, ?2, ?3)",
            params![path.to_str(), self.session, seen],
        )
    }

    /// Those of other sessions after this number, each with its own.
    pub fn claims_after(&self, number: i64) -> Result<Vec<(i64, PathBuf, Text)>, Error> {
        let select = "SELECT number, path, seen FROM claims WHERE number > ?1 AND session != ?2 ORDER BY number";
        let read = |it: &rusqlite::Row<'_>| Ok((it.get(0)?, it.get::<_, String>(1)?.into(), it.get(2)?));
        self.with(|it| it.prepare_cached(select)?.query_map(params![number, self.session], read)?.collect())
    }

    /// To be called at once with the row that needs it.
    pub fn keep(&self, content: Option<&[u8]>) -> Result<Text, Error> {
        let text = hash(content);
        content.map_or(Ok(()), |content| {
            self.execute("INSERT OR IGNORE INTO texts VALUES (?1, ?2)", params![text, content])
        })?;
        Ok(text)
    }

    /// `None` where it is not known, and `Some(None)` for no file.
    pub fn content(&self, text: Text) -> Result<Option<Option<Vec<u8>>>, Error> {
        let select = "SELECT content FROM texts WHERE hash = ?1";
        let read = |hash| self.with(|it| it.prepare_cached(select)?.query_row([hash], |row| row.get(0)).optional());
        text.map_or(Ok(Some(None)), read)
    }

    fn insert(&self, table: &str, path: &Path, Row { stamp, seen, sound, first }: &Row) -> Result<(), Error> {
        let values = params![self.session, path.to_string_lossy(), stamp, seen, sound, first];
        self.execute(&format!("REPLACE INTO {table} VALUES (?1, ?2, ?3, ?4, ?5, ?6)"), values)
    }

    fn rows(&self, source: &str, values: impl Params) -> Result<Vec<(PathBuf, Row)>, Error> {
        let read = |it: &rusqlite::Row<'_>| {
            let row = Row { stamp: it.get(1)?, seen: it.get(2)?, sound: it.get(3)?, first: it.get(4)? };
            Ok((it.get::<_, String>(0)?.into(), row))
        };
        let select = format!("SELECT path, stamp, seen, sound, first FROM {source}");
        self.with(|it| it.prepare_cached(&select)?.query_map(values, read)?.collect())
    }

    fn execute(&self, statement: &str, values: impl Params) -> Result<(), Error> {
        self.with(|it| it.prepare_cached(statement)?.execute(values).map(drop))
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        let is_damage = |cause: &rusqlite::Error| {
            matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        };
        work(&self.connection)
            .inspect_err(|cause| self.file.is_damaged.set(self.is_damaged() || is_damage(cause)))
            .map_err(fault)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        for path in self.path.iter().filter(|_| self.is_damaged.get()) {
            for end in ["sqlite", "sqlite-wal", "sqlite-shm"] {
                drop(std::fs::remove_file(path.with_extension(end)));
            }
        }
    }
}

fn fault(cause: rusqlite::Error) -> Error {
    Error::Refused(format!("the baseline could not be used: {cause}"))
}
