-- `stops` loses `heard`. The calls that a reminder has denied are in each session's notes, which the
-- hook can read too.
CREATE TABLE new_stops (
  project TEXT NOT NULL,       -- the session's
  home TEXT NOT NULL,          -- the guard's: that project, or 'global'
  guard TEXT NOT NULL,
  session TEXT NOT NULL,
  agent TEXT NOT NULL,         -- a subagent, or ''
  at REAL NOT NULL,
  stopped INTEGER NOT NULL     -- 0 if the agent had been reminded, and so went on
);
INSERT INTO new_stops SELECT project, home, guard, session, agent, at, stopped FROM stops;
DROP TABLE stops;
ALTER TABLE new_stops RENAME TO stops;
CREATE INDEX stops_by_session ON stops (session, guard);
