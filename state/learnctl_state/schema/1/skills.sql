-- How often each skill ran and what went wrong while it did. Counts outlive the steps.
CREATE TABLE skill_usage (
  project TEXT NOT NULL,
  name TEXT NOT NULL,          -- as the transcript has it, which may be an alias
  uses INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  corrections INTEGER NOT NULL,
  last_used_at REAL NOT NULL,
  PRIMARY KEY (name, project)
) WITHOUT ROWID;
