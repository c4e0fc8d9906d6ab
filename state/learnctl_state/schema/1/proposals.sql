CREATE TABLE proposals (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at REAL NOT NULL,
  project TEXT NOT NULL,
  target TEXT NOT NULL,
  state TEXT NOT NULL,
  suggestions TEXT NOT NULL,   -- JSON; several once proposals for one target have merged
  item TEXT NOT NULL,          -- the draft or lesson that it would put to use, or ''
  kept_until REAL NOT NULL DEFAULT 0   -- once it is closed: how long it can still be renewed
);
CREATE INDEX proposals_by_state ON proposals (state, project);
CREATE INDEX proposals_by_item ON proposals (project, item);

-- Each file in a `.learnings/` folder, as it was when last looked at.
CREATE TABLE picked_up (
  path TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  stamp TEXT NOT NULL,
  draft TEXT NOT NULL,         -- the id of its copy in the library, if it has one
  problem TEXT NOT NULL        -- why it could not be copied
) WITHOUT ROWID;
