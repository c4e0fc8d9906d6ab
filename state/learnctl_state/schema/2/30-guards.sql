-- One row for each call that met a guard.
CREATE TABLE stops (
  project TEXT NOT NULL,       -- the session's
  home TEXT NOT NULL,          -- the guard's: that project, or 'global'
  guard TEXT NOT NULL,
  session TEXT NOT NULL,
  agent TEXT NOT NULL,         -- a subagent, or ''
  at REAL NOT NULL,
  stopped INTEGER NOT NULL,    -- 0 if the agent had been reminded, and so went on
  heard INTEGER NOT NULL       -- 0 once the message may have been compacted away
);
CREATE INDEX stops_by_session ON stops (session, guard);
