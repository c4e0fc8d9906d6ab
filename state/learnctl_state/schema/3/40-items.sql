-- A shared item's deliveries were kept under its bare id, as a lesson's are. A spare copy, which
-- has no transcripts, has no index of lessons to tell the two apart by.
UPDATE OR IGNORE deliveries SET item = 'shared:' || item
  WHERE item GLOB '*-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]'
    AND (project, item) NOT IN (SELECT project, id FROM lessons)
    AND item NOT GLOB 'draft:*' AND EXISTS (SELECT 1 FROM transcripts);
