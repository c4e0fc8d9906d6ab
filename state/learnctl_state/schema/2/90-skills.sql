-- A skill's use is counted in one table, by session. The totals so far go under the session ''.
CREATE TABLE skill_uses (
  skill TEXT NOT NULL,         -- as the transcript has it, which may be an alias
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  at REAL,                     -- when the session first ran it; NULL if it is not known to have
  last_at REAL,
  uses INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  corrections INTEGER NOT NULL,
  PRIMARY KEY (skill, project, session)
) WITHOUT ROWID;

INSERT OR IGNORE INTO skill_sessions
SELECT skill, project, session, min(at), 0 FROM steps
WHERE skill != '' AND (kind = 'command' OR (tool = 'Skill' AND outcome = 'ok'))
GROUP BY skill, project, session;

INSERT INTO skill_uses
SELECT skill, project, session, at, at, 0, 0, corrected OR EXISTS (
  SELECT 1 FROM signals AS s
  WHERE s.project = k.project AND s.kind = 'correction' AND s.session = k.session
    AND s.skill = k.skill
) FROM skill_sessions AS k;

INSERT OR IGNORE INTO skill_uses
SELECT name, project, '', NULL, nullif(last_used_at, 0), uses, failures, max(0, corrections - (
  SELECT total(corrections) FROM skill_uses AS k WHERE k.skill = u.name AND k.project = u.project
)) FROM skill_usage AS u;

DROP TABLE skill_sessions;
DROP TABLE skill_usage;
DELETE FROM meta WHERE key = 'skills_counted_to';
