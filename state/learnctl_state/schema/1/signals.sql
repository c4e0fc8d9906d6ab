-- One row for each sighting.
CREATE TABLE signals (
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  session TEXT NOT NULL,
  step INTEGER NOT NULL,
  uuid TEXT NOT NULL,
  at REAL NOT NULL,
  key TEXT NOT NULL,           -- equal for sightings of the same thing
  summary TEXT NOT NULL,
  skill TEXT NOT NULL,
  context TEXT NOT NULL,
  weight REAL NOT NULL,
  commands TEXT                -- JSON, for a fix
);
CREATE INDEX signals_by_key ON signals (project, kind, key, session);
CREATE INDEX signals_by_step ON signals (step);

-- What the detector carries over to a session's next step.
CREATE TABLE trails (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  step INTEGER NOT NULL,       -- the last that it has seen
  trail BLOB NOT NULL,
  PRIMARY KEY (project, session)
);
CREATE INDEX trails_by_step ON trails (step);

-- When each form of a command last worked in a session. A form is kept only as a checksum.
CREATE TABLE successes (
  project TEXT NOT NULL,
  program TEXT NOT NULL,
  form INTEGER NOT NULL,
  session TEXT NOT NULL,
  at REAL NOT NULL,
  PRIMARY KEY (project, program, form, session)
) WITHOUT ROWID;

-- A sighting goes with its step. Fixes and failures are needed for longer, and go by their age.
CREATE TRIGGER signals_go_with_steps AFTER DELETE ON steps BEGIN
  DELETE FROM signals WHERE step = old.id AND +kind NOT IN ('fix', 'failure');
  DELETE FROM trails WHERE step = old.id;
END;
