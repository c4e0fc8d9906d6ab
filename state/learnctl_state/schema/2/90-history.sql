-- JSON list of what an operation ruled out, as a rejection does. Undoing it takes that back.
ALTER TABLE operations ADD COLUMN rules_out TEXT NOT NULL DEFAULT '[]';
UPDATE operations SET rules_out = (
  SELECT json_group_array(json_extract(s.value, '$.fingerprint'))
  FROM proposals AS p, json_each(p.suggestions) AS s
  WHERE p.state = 'rejected' AND p.project = operations.project
    AND instr(operations.summary, json_extract(s.value, '$.title'))
) WHERE actor = 'user' AND summary LIKE 'Reject %';

-- A row of another table, before and after an operation's effects.
CREATE TABLE row_snapshots (
  operation INTEGER NOT NULL,
  name TEXT NOT NULL,          -- of its table
  at REAL NOT NULL,            -- the row's own time, by which it is purged
  before BLOB,                 -- MessagePack; NULL: there is no row
  after BLOB
);
CREATE INDEX row_snapshots_by_operation ON row_snapshots (operation);

-- A lesson whose evidence changes is marked as outdated in the index, and so is rated again.
CREATE INDEX lessons_outdated ON lessons (mtime) WHERE mtime = 0;
CREATE TRIGGER evidence_added AFTER INSERT ON evidence BEGIN
  UPDATE lessons SET mtime = 0 WHERE project = new.project AND id = new.item;
END;
CREATE TRIGGER evidence_removed AFTER DELETE ON evidence BEGIN
  UPDATE lessons SET mtime = 0 WHERE project = old.project AND id = old.item;
END;
