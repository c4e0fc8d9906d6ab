-- The folder of the profile that a session ran in. Empty for one from format 1, which read one.
ALTER TABLE sessions ADD COLUMN profile TEXT NOT NULL DEFAULT '';
