CREATE TABLE proposals (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at REAL NOT NULL,
  project TEXT NOT NULL,
  target TEXT NOT NULL,
  state TEXT NOT NULL,
  suggestions TEXT NOT NULL    -- JSON; several once proposals for one target have merged
);
CREATE INDEX proposals_by_state ON proposals (state, project);
