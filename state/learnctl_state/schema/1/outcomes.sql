-- These outlive the steps and signals that they were counted from.

-- A session in which a lesson's correction could have come back.
CREATE TABLE occasions (
  project TEXT NOT NULL,       -- the lesson's, which may be 'global'
  item TEXT NOT NULL,
  session TEXT NOT NULL,
  at REAL NOT NULL,
  came_back_at REAL,
  PRIMARY KEY (project, item, session)
) WITHOUT ROWID;

-- What was last proposed because of an item's outcome, so that it is proposed once.
CREATE TABLE follow_ups (
  project TEXT NOT NULL,
  item TEXT NOT NULL,
  version TEXT NOT NULL,       -- its fingerprint then, or '' once it has been reworded
  since REAL NOT NULL,         -- when it was last reworded; earlier deliveries do not count
  PRIMARY KEY (project, item)
) WITHOUT ROWID;

-- A session that ran a skill. The history of operations tells which version it was at the time.
CREATE TABLE skill_sessions (
  skill TEXT NOT NULL,
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  at REAL NOT NULL,
  corrected INTEGER NOT NULL,
  PRIMARY KEY (skill, project, session)
) WITHOUT ROWID;

CREATE TABLE mistakes (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  step INTEGER NOT NULL,       -- the last that was counted
  corrections INTEGER NOT NULL,
  repeats INTEGER NOT NULL,
  PRIMARY KEY (project, session)
) WITHOUT ROWID;
