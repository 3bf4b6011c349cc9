-- A choice among the rows of a duplicate key. It holds while those rows stay as they were.
CREATE TABLE decisions (
    fingerprint TEXT PRIMARY KEY, -- a digest of the rows and the paths of their files
    kept INTEGER NOT NULL         -- an index among them, in merge order
) WITHOUT ROWID;

-- Writes to tables that can still be undone, with each file as it was and as it became.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    written_at TEXT NOT NULL DEFAULT (datetime('now')),
    summary TEXT NOT NULL
);

CREATE TABLE journal_files (
    entry INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    path TEXT NOT NULL,
    old_bytes BLOB, -- NULL where the file did not exist
    new_bytes BLOB
);

CREATE INDEX journal_files_by_entry ON journal_files (entry);
