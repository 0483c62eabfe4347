//! The queries.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Result, Row, params};

use super::{Reader, push_token};
use crate::index::extract::Role;
use crate::index::{Definition, Summary};
use crate::syntax::Kind;
use crate::text::Position;

pub struct FileRow {
    pub id: i64,
    pub role: Role,
    pub stamp: Option<i64>,
    pub digest: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub source_files: u32,
    pub data_files: u32,
    pub symbols: i64,
    pub references: i64,
}

impl Reader {
    fn rows<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<C> {
        self.connection.prepare_cached(sql)?.query_map(values, read)?.collect()
    }

    pub fn files(&self) -> Result<HashMap<String, FileRow>> {
        self.rows("SELECT path, id, role, stamp, digest FROM files", [], |row| {
            Ok((row.get(0)?, FileRow { id: row.get(1)?, role: row.get(2)?, stamp: row.get(3)?, digest: row.get(4)? }))
        })
    }

    pub fn totals(&self) -> Result<Totals> {
        let sql = "SELECT count(*) FILTER (WHERE role = ?1), count(*) FILTER (WHERE role = ?2),
                          coalesce(sum(symbols), 0), coalesce(sum(occurrences), 0)
                   FROM files WHERE skipped IS NULL";
        self.connection.query_one(sql, [Role::Source as u8, Role::Data as u8], |row| {
            Ok(Totals {
                source_files: row.get(0)?,
                data_files: row.get(1)?,
                symbols: row.get(2)?,
                references: row.get(3)?,
            })
        })
    }

    pub fn skipped(&self) -> Result<Vec<(PathBuf, String)>> {
        let sql = "SELECT path, skipped FROM files WHERE skipped IS NOT NULL";
        self.rows(sql, [], |row| Ok((path(row, 0)?, row.get(1)?)))
    }

    pub fn files_naming(&self, identifier: &str) -> Result<Vec<(PathBuf, Role)>> {
        if identifier.is_empty() {
            return Ok(Vec::new());
        }
        let mut token = String::new();
        push_token(&mut token, identifier);
        let sql = "SELECT path, role FROM identifiers JOIN files ON id = identifiers.rowid
                   WHERE identifiers MATCH ? ORDER BY path";
        self.rows(sql, [token], |row| Ok((path(row, 0)?, row.get(1)?)))
    }

    /// Calls `take` with the id, text and kind of each name that is newer than `id`, oldest first.
    pub fn names_after(&self, id: i64, mut take: impl FnMut(i64, &str, Kind)) -> Result<()> {
        self.rows("SELECT id, name, kind FROM names WHERE id > ? ORDER BY id", [id], |row| {
            take(row.get(0)?, row.get_ref(1)?.as_str()?, row.get(2)?);
            Ok(())
        })
    }

    /// The id and kind of each name that is exactly `name`.
    pub fn names_equal_to(&self, name: &str) -> Result<Vec<(i64, Kind)>> {
        self.rows("SELECT id, kind FROM names WHERE name = ?", [name], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Calls `take` with each symbol of a name, and the stamp that its file had, until it breaks.
    pub fn symbols_named(
        &self,
        name: i64,
        mut take: impl FnMut(Definition, Option<i64>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let mut select = self.connection.prepare_cached(
            "SELECT files.path, stamp, names.name, kind, symbols.path, coalesce(target, symbols.path),
                    line, start_character, end_character, end_line, snippet
             FROM symbols JOIN files ON files.id = file JOIN names ON names.id = symbols.name
             WHERE symbols.name = ? ORDER BY file, ordinal",
        )?;
        let mut rows = select.query(params![name])?;
        while let Some(row) = rows.next()? {
            let line = row.get(6)?;
            let symbol = Summary {
                name: row.get(2)?,
                kind: row.get(3)?,
                path: row.get(4)?,
                target: row.get(5)?,
                range: Position { line, character: row.get(7)? }..Position { line, character: row.get(8)? },
                end_line: row.get(9)?,
                snippet: row.get(10)?,
            };
            if take(Definition { file: path(row, 0)?, symbol }, row.get(1)?).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn path(row: &Row, column: usize) -> Result<PathBuf> {
    row.get::<_, String>(column).map(PathBuf::from)
}

impl FromSql for Kind {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().or(Err(FromSqlError::InvalidType))
    }
}

impl FromSql for Role {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let number = value.as_i64()?;
        let mut roles = [Self::Source, Self::Data].into_iter();
        roles.find(|role| *role as i64 == number).ok_or(FromSqlError::OutOfRange(number))
    }
}
