-- Every measurement. The document is the whole result; the columns repeat what runs are found by.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    purpose TEXT NOT NULL,
    family TEXT NOT NULL,
    shape TEXT NOT NULL,
    device_name TEXT NOT NULL,
    gfx TEXT NOT NULL,
    cu_num INTEGER NOT NULL,
    hot_cache INTEGER NOT NULL,
    config TEXT NOT NULL,
    plan_hash TEXT NOT NULL,
    status TEXT NOT NULL,
    time_us REAL,
    shared_gpu INTEGER NOT NULL
);
CREATE INDEX runs_by_key ON runs (purpose, family, shape, gfx, cu_num, plan_hash);

-- Apart from the columns, so that a search does not read through the samples.
CREATE TABLE run_documents (
    id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    document TEXT NOT NULL
);
