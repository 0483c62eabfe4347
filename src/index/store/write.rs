//! Changing the database, under a lock that other processes respect.

use std::fs::File;

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, params};

use super::{FORMAT, PROGRAM, Store};
use crate::index::IndexError;
use crate::index::extract::{Content, Facts, Record};

pub struct Writer<'a> {
    store: &'a Store,
    _lock: File,
}

impl<'a> Writer<'a> {
    pub(super) fn new(store: &'a Store, lock: File) -> Self {
        Self { store, _lock: lock }
    }

    /// Replaces whatever is there by an empty index.
    pub fn reset(&self) -> Result<(), IndexError> {
        // Emptied, not removed: Windows cannot remove a file that a reader has open. SQLite drops the journal itself.
        File::create(&self.store.path).map_err(|cause| self.store.unwritable(cause))?;
        let connection = self.begin()?;
        connection.execute_batch(include_str!("schema.sql"))?;
        connection.pragma_update(None, "user_version", FORMAT)?;
        connection.execute("INSERT INTO state VALUES (?, random(), 0)", [PROGRAM])?;
        Ok(connection.execute_batch("COMMIT")?)
    }

    /// Removes the database, or empties one that cannot be removed.
    pub fn remove(&self) -> Result<(), IndexError> {
        if self.store.exists() && std::fs::remove_file(&self.store.path).is_err() { self.reset() } else { Ok(()) }
    }

    /// Stores `records` and forgets the files of `removed`, all or nothing.
    pub fn apply(&self, records: &mut [Record], removed: &[i64]) -> Result<(), IndexError> {
        let connection = self.begin()?;
        let mut batch = Batch { connection: &connection, names: HashMap::default(), released: Vec::new() };
        for &id in removed {
            batch.forget(id)?;
        }
        // FTS5 starts a new segment whenever row ids go backwards.
        records.sort_by_key(|record| record.id);
        for record in records.iter() {
            batch.store(record)?;
        }
        batch.drop_unused_names()?;
        Ok(connection.execute_batch("UPDATE state SET revision = revision + 1; COMMIT")?)
    }

    fn begin(&self) -> rusqlite::Result<Connection> {
        let connection = self.store.connect()?;
        // The journal protects against a process that dies. A cache is not worth a sync on the path of every edit.
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA cache_size = -24000; BEGIN IMMEDIATE")?;
        Ok(connection)
    }
}

struct Batch<'a> {
    connection: &'a Connection,
    /// The ids of the names met so far, by name and kind.
    names: HashMap<(&'a str, &'static str), i64>,
    /// The names of the symbols that were removed.
    released: Vec<i64>,
}

impl<'a> Batch<'a> {
    fn run(&self, sql: &str, values: impl rusqlite::Params) -> rusqlite::Result<usize> {
        self.connection.prepare_cached(sql)?.execute(values)
    }

    fn forget(&mut self, file: i64) -> rusqlite::Result<()> {
        if self.run("DELETE FROM files WHERE id = ?", [file])? == 0 {
            return Ok(());
        }
        let mut symbols = self.connection.prepare_cached("DELETE FROM symbols WHERE file = ? RETURNING name")?;
        self.released.extend(symbols.query_map([file], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?);
        self.run("DELETE FROM identifiers WHERE rowid = ?", [file]).map(drop)
    }

    fn store(&mut self, record: &'a Record) -> rusqlite::Result<()> {
        let Record { id, path, role, stamp, digest, content } = record;
        let (facts, skipped) = match content {
            Content::Same => return self.run("UPDATE files SET stamp = ? WHERE id = ?", params![stamp, id]).map(drop),
            Content::Parsed(facts) => (Some(facts), None),
            Content::Skipped(reason) => (None, Some(reason)),
        };
        self.forget(*id)?;
        let (symbols, identifiers) = facts.map_or((0, 0), |facts| (facts.symbols.len() as u32, facts.identifier_count));
        let row = params![id, path, *role as u8, stamp, digest, symbols, identifiers, skipped];
        self.run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)?;
        facts.map_or(Ok(()), |facts| self.store_facts(*id, facts))
    }

    fn store_facts(&mut self, file: i64, facts: &'a Facts) -> rusqlite::Result<()> {
        let mut insert = self.connection.prepare_cached("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for (ordinal, symbol) in (0u32..).zip(&facts.symbols) {
            let name = self.name_id(&symbol.name, symbol.kind.as_str())?;
            let target = Some(&symbol.target).filter(|target| **target != symbol.path);
            let (start, end) = (symbol.range.start, symbol.range.end);
            let (path, end_line, snippet) = (&symbol.path, symbol.end_line, &symbol.snippet);
            let row = params![
                file,
                ordinal,
                name,
                path,
                target,
                start.line,
                start.character,
                end.character,
                end_line,
                snippet
            ];
            insert.execute(row)?;
        }
        self.run("INSERT INTO identifiers (rowid, tokens) VALUES (?, ?)", params![file, facts.tokens]).map(drop)
    }

    fn name_id(&mut self, name: &'a str, kind: &'static str) -> rusqlite::Result<i64> {
        if let Some(&id) = self.names.get(&(name, kind)) {
            return Ok(id);
        }
        let mut select = self.connection.prepare_cached("SELECT id FROM names WHERE name = ? AND kind = ?")?;
        let id = match select.query_row([name, kind], |row| row.get(0)).optional()? {
            Some(id) => id,
            None => {
                self.connection.prepare_cached("INSERT INTO names (name, kind) VALUES (?, ?)")?.insert([name, kind])?
            }
        };
        self.names.insert((name, kind), id);
        Ok(id)
    }

    fn drop_unused_names(&self) -> rusqlite::Result<()> {
        let sql = "DELETE FROM names WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM symbols WHERE name = ?1)";
        self.released.iter().try_for_each(|name| self.run(sql, [name]).map(drop))
    }
}
