-- A suggestion's loose fields become one tagged intent. json_patch drops the fields that are NULL.
UPDATE proposals SET item = 'draft:' || item
WHERE EXISTS (SELECT 1 FROM json_each(suggestions) WHERE json_extract(value, '$.draft') = item);

UPDATE proposals SET suggestions = (
  SELECT json_group_array(json_set(
    json_remove(value, '$.lesson', '$.skill', '$.draft', '$.to', '$.text', '$.replaces',
      '$.section', '$.improvement'),
    '$.intent',
    json_patch('{}', CASE
      WHEN draft IS NOT NULL THEN
        json_object('do', 'promote_draft', 'draft', draft, 'to', coalesce(home, 'memory'))
      WHEN lesson IS NOT NULL AND home IS NULL AND title LIKE 'Update %' THEN
        json_object('do', 'reword_lesson', 'lesson', lesson)
      WHEN lesson IS NOT NULL AND (home IS NOT NULL OR kind = 'lesson') THEN
        json_object('do', 'use_lesson', 'lesson', lesson, 'to', home, 'replaces',
          CASE WHEN title LIKE 'Replace % with: %'
          THEN substr(title, 9, instr(title, ' with: ') - 9) END)
      WHEN improvement IS NOT NULL THEN
        json_set(improvement, '$.do', 'improve_skill', '$.skill', skill)
      WHEN home IS NOT NULL THEN
        json_object('do', 'place_note', 'text', coalesce(words, ''), 'to', home)
      WHEN coalesce(words, replaces) IS NOT NULL THEN
        json_object('do', 'edit_instructions', 'path', json_extract(value, '$.target'),
          'text', words, 'replaces', replaces, 'section', json_extract(value, '$.section'))
      ELSE
        json_object('do', 'prepared', 'skill', skill, 'editable',
          json(CASE json_extract(value, '$.actor') WHEN 'signals' THEN 'false' ELSE 'true' END))
    END)
  ))
  FROM (
    SELECT value,
      json_extract(value, '$.kind') AS kind,
      json_extract(value, '$.title') AS title,
      json_extract(value, '$.draft') AS draft,
      json_extract(value, '$.lesson') AS lesson,
      json_extract(value, '$.skill') AS skill,
      json_extract(value, '$.improvement') AS improvement,
      json_extract(value, '$.to') AS home,
      json_extract(value, '$.text') AS words,
      json_extract(value, '$.replaces') AS replaces
    FROM json_each(suggestions) ORDER BY key
  )
) WHERE json_extract(suggestions, '$[0].intent') IS NULL;
