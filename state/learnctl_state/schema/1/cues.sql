-- The telling words of each active lesson, for recall. A word is kept only as a checksum.
CREATE TABLE cues (
  cue INTEGER NOT NULL,        -- of the word and the lesson's project
  lesson INTEGER NOT NULL,     -- its number
  share REAL NOT NULL,         -- how much of the lesson's trigger or wording the word makes up
  PRIMARY KEY (cue, lesson)
) WITHOUT ROWID;
CREATE INDEX cues_by_lesson ON cues (lesson);

CREATE TRIGGER cues_go_with_lessons AFTER DELETE ON lessons BEGIN
  DELETE FROM cues WHERE lesson = old.number;
END;
