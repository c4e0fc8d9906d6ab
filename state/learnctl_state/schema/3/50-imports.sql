-- Format 2 stored the turns that Codex had imported from another agent. They end with this mark.
DELETE FROM steps WHERE id IN (
  SELECT step.id FROM steps AS mark
    JOIN steps AS step ON step.project = mark.project AND step.session = mark.session
  WHERE mark.kind = 'prose' AND mark.text = '<EXTERNAL SESSION IMPORTED>' AND step.id <= mark.id
);
