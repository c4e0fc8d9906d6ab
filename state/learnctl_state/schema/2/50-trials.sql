CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  skill TEXT NOT NULL,
  addition TEXT NOT NULL,      -- the tag of the one that was left out, or ''
  at REAL NOT NULL,
  old_text TEXT NOT NULL,      -- digests of the two texts
  new_text TEXT NOT NULL,
  result TEXT NOT NULL         -- JSON
);
CREATE INDEX trials_by_skill ON trials (skill);
