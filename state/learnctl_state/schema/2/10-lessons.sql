-- Every lesson is indexed again, now without any secret that was typed into its file.
UPDATE lessons SET mtime = 0;

-- Cues are made in another way, as each lesson is indexed again.
DELETE FROM cues;
