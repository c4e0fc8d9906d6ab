"""Whether a copy of a plugin's skill can stand in for it. If not, its fork is an overlay."""

import re

from learnctl_learning import frontmatter
from learnctl_learning.skills.files import MAIN, Files, is_prose


def can_shadow(name: str, original: Files) -> bool:
    """`name` is what follows the plugin's own. Outside its plugin, a skill loses these:

    - the name `plugin:alias`, if its frontmatter gives an alias;
    - the plugin's options, `${user_config.…}`;
    - whatever its scripts reach by climbing out of the folder.

    And a folder with a manifest would load as a second plugin.
    """
    main = original[MAIN].data.decode(errors="replace")
    return (
        frontmatter.split(main).text("name") in ("", name)
        and "${user_config." not in main
        and not any(
            path.startswith(".claude-plugin/") or _climbs_out(path, file.data)
            for path, file in original.items()
            if not file.binary and not is_prose(path)
        )
    )


def _climbs_out(path: str, script: bytes) -> bool:
    return bool(re.search(rb"(?<!\.)(?:\.\./){%d}\.\.[/\"')]" % path.count("/"), script))
