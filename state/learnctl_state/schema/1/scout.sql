-- The habits and the groups of instincts that the scout has been asked about.
CREATE TABLE scouted (
  project TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  size INTEGER NOT NULL,       -- how many sessions or instincts it had then
  PRIMARY KEY (project, fingerprint)
) WITHOUT ROWID;
