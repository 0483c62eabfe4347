-- One row. `build` is drawn anew whenever the index starts from nothing, and `revision` counts the writes since.
CREATE TABLE state (program TEXT NOT NULL, build INTEGER NOT NULL, revision INTEGER NOT NULL);

-- `stamp` is NULL where only the content can show that the file is unchanged.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    role INTEGER NOT NULL,
    stamp INTEGER,
    digest INTEGER,
    symbols INTEGER NOT NULL,
    occurrences INTEGER NOT NULL,
    skipped TEXT
);

-- Ids are never reused, so a process can keep these in memory and read only the new ones.
CREATE TABLE names (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, kind TEXT NOT NULL, UNIQUE (name, kind));

CREATE TABLE symbols (
    file INTEGER NOT NULL,
    ordinal INTEGER NOT NULL,
    name INTEGER NOT NULL,
    path TEXT NOT NULL,
    target TEXT, -- NULL where it equals the path
    line INTEGER NOT NULL,
    start_character INTEGER NOT NULL,
    end_character INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    snippet TEXT NOT NULL,
    PRIMARY KEY (file, ordinal)
) WITHOUT ROWID;
CREATE INDEX symbols_by_name ON symbols (name);

-- A row per file, under the file's id, holding each of its identifiers once. Positions come from parsing it again.
CREATE VIRTUAL TABLE identifiers USING fts5 (tokens, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
