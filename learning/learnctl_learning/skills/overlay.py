"""What a fork says that its original does not, for the agent that has just loaded the original.

It is worked out from the files, so a person's edits count like learnctl's additions.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from learnctl_learning.frontmatter import lines, split
from learnctl_learning.hosts.events import CONTEXT_LIMIT
from learnctl_learning.inert import wrap
from learnctl_learning.markdown import sections
from learnctl_learning.skills.relocation import SKILL_DIR
from learnctl_learning.text import utf16_length

_ESCAPED_ARGUMENT = re.compile(r"\\(?=\$(?:\d|ARGUMENTS))")


def differences(base: str, fork: str, changed: Sequence[str], folder: str) -> list[str]:
    """How the fork's SKILL.md differs from `base`, and which other files `changed`.

    `base` has had its paths rewritten like the fork, whose files are in `folder`.
    """
    found = _edits(split(base).body, split(fork).body)
    if changed:
        listed = "\n".join(f"- {folder}/{name}" for name in changed)
        found.append(f"Use these files, in place of any of the same name:\n{listed}")
    return [text.replace(SKILL_DIR, folder) for text in found]


def render(name: str, parts: list[str]) -> str:
    if not parts:
        return ""
    opening = f"Additions to the skill {name}. Where they differ from it, follow them."
    # Claude Code takes the escape off in a skill, and not in a hook's context.
    return wrap(_ESCAPED_ARGUMENT.sub("", "\n\n".join([opening, *parts])))


def fits(text: str) -> bool:
    return utf16_length(text) <= CONTEXT_LIMIT


def pointer(name: str, paths: list[str]) -> str:
    """Stands in for an overlay that does not fit."""
    listed = "\n".join(f"- {path}" for path in paths)
    return render(name, [f"They are too long to include. Read these before you go on:\n{listed}"])


def _edits(before: str, after: str) -> list[str]:
    old, new = ([line.rstrip() for line in lines(text.rstrip())] for text in (before, after))
    if new[: len(old)] == old:
        return [text] if (text := _joined(new[len(old) :])) else []
    titles = [(section.start, section.title) for section in sections(before) if section.level]
    found = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        gone, added = _joined(old[start:end]), _joined(new[new_start:new_end])
        if tag == "equal" or gone == added:
            continue
        above = [title for line, title in titles if line < start]
        place = f'Under "{above[-1]}"' if above else "At the start"
        if gone:
            quoted = "\n".join(f"> {line}" for line in gone.split("\n"))
            instead = f"\n\nIn its place:\n{added}" if added else ""
            found.append(f"{place}, disregard:\n{quoted}{instead}")
        elif start == len(old):
            found.append(added)
        else:
            previous = next((line for line in reversed(old[:start]) if line), "")
            if previous.lstrip("# ") not in ("", *above):
                place += f', after "{previous}"'
            found.append(f"{place}:\n{added}")
    return found


def _joined(parts: list[str]) -> str:
    return "\n".join(parts).strip("\n")
