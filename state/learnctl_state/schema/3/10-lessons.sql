-- The lessons that an instruction file says too: in which words, and since when.
CREATE TABLE written (
  project TEXT NOT NULL,
  item TEXT NOT NULL,
  quote TEXT NOT NULL,
  since REAL NOT NULL,
  PRIMARY KEY (project, item)
) WITHOUT ROWID;

-- Every lesson is rated again, now by how often the person said it.
UPDATE lessons SET mtime = 0;

-- `observe` now reads the person's words across sessions, so it starts over. A store that was in
-- use goes back `backfill_days` from its next call, and further only on request.
DELETE FROM offsets WHERE pass = 'observe';
DELETE FROM parked WHERE pass = 'observe';
INSERT INTO meta SELECT 'history_reach',
  json_object('offered', json('true'), 'after_call', (SELECT coalesce(max(id), 0) FROM calls))
  WHERE EXISTS (SELECT 1 FROM meta) OR EXISTS (SELECT 1 FROM sessions);

-- Text that Claude Code or a front end wrote was stored as the person's.
DELETE FROM steps WHERE kind = 'feedback' AND text LIKE 'The user wants to clarify%';
DELETE FROM signals WHERE step IN (SELECT id FROM steps WHERE text LIKE '<system_instruction>%');
UPDATE steps SET text = iif(instr(text, '</system_instruction>'),
    ltrim(substr(text, instr(text, '</system_instruction>') + 21), ' ' || char(10)), '')
  WHERE kind IN ('prompt', 'queued') AND text LIKE '<system_instruction>%';
