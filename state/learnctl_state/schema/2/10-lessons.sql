-- Every lesson is indexed again, now without any secret that was typed into its file.
UPDATE lessons SET mtime = 0;
