ALTER TABLE projects ADD COLUMN former TEXT NOT NULL DEFAULT '';

-- Each main checkout or plain folder of a project, as it was last seen.
CREATE TABLE checkouts (
  project TEXT NOT NULL,
  root TEXT NOT NULL,
  remote TEXT NOT NULL,
  born INTEGER NOT NULL DEFAULT 0,
  landed INTEGER NOT NULL DEFAULT 0,
  inode INTEGER NOT NULL DEFAULT 0,
  rival TEXT NOT NULL DEFAULT ''   -- the project that this may continue, until the person is told
);

INSERT INTO checkouts (project, root, remote) SELECT id, root, remote FROM projects;
