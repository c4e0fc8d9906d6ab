-- Times are seconds since the epoch. `project` is a project's id, or 'global'.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE projects (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, root TEXT NOT NULL, remote TEXT NOT NULL
);
CREATE TABLE folders (path TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID;

-- Reading

CREATE TABLE transcripts (
  path TEXT PRIMARY KEY,
  offset INTEGER NOT NULL,
  tail BLOB NOT NULL,          -- hash of the bytes just before the offset
  size INTEGER NOT NULL,       -- with mtime: the file as it was when last read to its end
  mtime INTEGER NOT NULL,
  skipping INTEGER NOT NULL,   -- the offset lies inside an oversized line
  carry BLOB NOT NULL,
  broken INTEGER NOT NULL,
  unknown INTEGER NOT NULL,
  oversized INTEGER NOT NULL
);

-- A hash of each step ever stored. It outlives the step, so that nothing is read in twice.
CREATE TABLE seen (key INTEGER PRIMARY KEY);

-- A session that moves between projects has a row in each.
CREATE TABLE sessions (
  session TEXT NOT NULL,
  project TEXT NOT NULL,
  cwd TEXT NOT NULL,
  first_at REAL NOT NULL,
  last_at REAL NOT NULL,
  last_step INTEGER NOT NULL,
  prompts INTEGER NOT NULL,
  tool_calls INTEGER NOT NULL,
  richness INTEGER NOT NULL DEFAULT 0,   -- signals found; rich sessions are learned from first
  ended_at REAL,
  PRIMARY KEY (project, session)
) WITHOUT ROWID;
CREATE INDEX sessions_by_id ON sessions (session);

CREATE TABLE steps (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,
  stored_at REAL NOT NULL,
  uuid TEXT NOT NULL,
  session TEXT NOT NULL,
  at REAL NOT NULL,
  kind TEXT NOT NULL,
  text TEXT NOT NULL,
  output TEXT NOT NULL,
  tool TEXT NOT NULL,
  outcome TEXT NOT NULL,
  skill TEXT NOT NULL,
  edited INTEGER NOT NULL,
  unguarded INTEGER NOT NULL,
  cwd TEXT NOT NULL,
  branch TEXT NOT NULL,
  part INTEGER NOT NULL
);
CREATE INDEX steps_by_session ON steps (project, session);

-- Passes

CREATE TABLE offsets (
  pass TEXT NOT NULL,
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  step INTEGER NOT NULL,       -- the last that the pass has read
  moved_at REAL NOT NULL,
  strikes INTEGER NOT NULL,    -- invalid replies to the steps after it
  PRIMARY KEY (pass, project, session)
) WITHOUT ROWID;

CREATE TABLE parked (
  chunk INTEGER NOT NULL,
  pass TEXT NOT NULL,
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  after INTEGER NOT NULL,
  upto INTEGER NOT NULL
);

CREATE TABLE schedule (
  name TEXT NOT NULL,
  project TEXT NOT NULL,
  at REAL NOT NULL,            -- the last attempt, and how it ended
  outcome TEXT NOT NULL,
  reason TEXT,
  detail TEXT NOT NULL,
  finished_at REAL,            -- the last one that got through its work; intervals start here
  more INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  retry_at REAL NOT NULL,
  PRIMARY KEY (name, project)
) WITHOUT ROWID;

-- The spend ledger. A row is written before its call, with the most that the call can cost.
CREATE TABLE calls (
  id INTEGER PRIMARY KEY,
  run TEXT NOT NULL,
  at REAL NOT NULL,
  day TEXT NOT NULL,
  pass TEXT NOT NULL,
  project TEXT NOT NULL,
  backend TEXT NOT NULL,
  model TEXT NOT NULL,
  tokens INTEGER NOT NULL,
  usd REAL NOT NULL,
  ended_at REAL
);
CREATE INDEX calls_by_time ON calls (at);

-- The library

CREATE TABLE operations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at REAL NOT NULL,
  actor TEXT NOT NULL,
  project TEXT NOT NULL,
  summary TEXT NOT NULL,
  report TEXT NOT NULL,        -- JSON list of lines
  fingerprints TEXT NOT NULL,  -- JSON list of what an undo rules out
  folders TEXT NOT NULL,       -- JSON list of the folders that it created
  applied INTEGER NOT NULL,    -- 0 while its files are being written
  undoes INTEGER,
  undone_by INTEGER
);

-- A file before and after an operation, or as a proposal found it and would leave it.
CREATE TABLE snapshots (
  operation INTEGER,
  proposal INTEGER,
  path TEXT NOT NULL,
  before BLOB,                 -- NULL: there is no file
  before_mode INTEGER,         -- 0 for a symbolic link, whose target is the data
  after BLOB,
  after_mode INTEGER
);
CREATE INDEX snapshots_by_operation ON snapshots (operation);
CREATE INDEX snapshots_by_proposal ON snapshots (proposal);
CREATE INDEX snapshots_by_path ON snapshots (path);

-- An index of the lesson files, with each lesson's standing today.
CREATE TABLE lessons (
  number INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,
  mtime INTEGER NOT NULL,
  lesson TEXT NOT NULL,        -- JSON
  standing TEXT NOT NULL,      -- JSON
  line TEXT NOT NULL,
  delivered INTEGER NOT NULL,
  rank REAL NOT NULL
);
CREATE INDEX lessons_by_id ON lessons (project, id, status);
CREATE INDEX lessons_by_rank ON lessons (project, delivered, rank);

-- Library files that could not be read. They are kept, and shown in `status`.
CREATE TABLE unreadable (path TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE evidence (
  project TEXT NOT NULL,
  item TEXT NOT NULL,
  against INTEGER NOT NULL,
  quote TEXT NOT NULL,
  speaker TEXT NOT NULL,
  session TEXT NOT NULL,
  uuid TEXT NOT NULL,
  at REAL NOT NULL,
  branch TEXT NOT NULL,
  UNIQUE (project, item, uuid, against, quote)
);

-- Delivery

CREATE TABLE deliveries (
  session TEXT NOT NULL,
  project TEXT NOT NULL,       -- the item's, which may be 'global'
  item TEXT NOT NULL,
  channel TEXT NOT NULL,
  at REAL NOT NULL,
  PRIMARY KEY (session, project, item, channel)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_item ON deliveries (project, item);

-- How far its outcomes move an item up or down in the briefing.
CREATE TABLE lifts (
  project TEXT NOT NULL, item TEXT NOT NULL, lift REAL NOT NULL, PRIMARY KEY (project, item)
) WITHOUT ROWID;
