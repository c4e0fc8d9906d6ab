"""Making a skill's references to paths work in its fork, and taking that back.

Forks are compared, merged and adopted with the rewriting taken back, so that it never counts as
somebody's edit. That is exact for every line that nobody touched.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from learnctl_learning import frontmatter
from learnctl_learning.frontmatter import lines
from learnctl_learning.repositories.place import is_within
from learnctl_learning.skills.files import MAIN, File, Files, is_prose

SKILL_DIR = "${CLAUDE_SKILL_DIR}"

Rewrites = dict[str, dict[str, str]]
"""By file, each spelling that was replaced and what replaced it."""

_STARTS = r"(?:(?<=:-)|(?<![A-Za-z0-9_./~}-]))"
_ENDS = r"(?![A-Za-z0-9_-]|\.[A-Za-z0-9])"
_UPWARD = re.compile(rf"{_STARTS}({re.escape(SKILL_DIR)}/)?((?:\.\./)+[\w-]+(?:[./][\w-]+)*)")
_CLIMBS_OUT = rb"(?<!\.)(?:\.\./){%d}\.\.[/\"')]"  # from a script this many folders deep


@dataclass(frozen=True)
class Move:
    source: str
    target: str
    spellings: tuple[str, ...] = ()
    """Other ways to write `source`, such as `~/.claude/skills/deploy`."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """What Claude Code expands in the original and not in a fork."""
    shadow: bool = False
    """Claude Code loads the fork itself, and so expands `SKILL_DIR` in its SKILL.md."""


def can_shadow(name: str, original: Files) -> bool:
    """Whether a copy of a plugin's skill can stand in for it. If not, its fork is an overlay.

    `name` is what follows the plugin's own. Outside its plugin, a skill loses these:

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
            path.startswith(".claude-plugin/")
            or re.search(_CLIMBS_OUT % path.count("/"), file.data)
            for path, file in original.items()
            if not file.binary and not is_prose(path)
        )
    )


def plan(files: Files, move: Move, exists: Callable[[str], bool]) -> Rewrites:
    """The paths to rewrite. `../x` is rewritten only in prose, and only if it exists."""
    rewrites = {}
    for name, file in files.items():
        text, folder = file.text, posixpath.join(move.source, posixpath.dirname(name))
        wanted = {}
        if file.link:
            target = posixpath.normpath(posixpath.join(folder, text))
            if not is_within(target, move.source):
                wanted[text] = text if posixpath.isabs(text) else target
            elif posixpath.isabs(text) or _leaves_fork(folder, text, move):
                wanted[text] = posixpath.relpath(target, folder)
        elif not file.binary:
            here = SKILL_DIR if move.shadow and name == MAIN else move.target
            wanted = dict(move.variables)
            # With a space that the old path lacked, the new one would break an unquoted command.
            inside = move.source
            if move.target.count(" ") <= move.source.count(" "):
                inside = move.target
                wanted |= dict.fromkeys((move.source, *move.spellings), here)
            for found in _UPWARD.finditer(text if is_prose(name) else ""):
                start = move.source if found[1] else folder
                target = posixpath.normpath(posixpath.join(start, found[2]))
                if not is_within(target, move.source) and exists(target):
                    wanted[found[0]] = target
                elif exists(target) and _leaves_fork(start, found[2], move):
                    wanted[found[0]] = inside + target.removeprefix(move.source)
        if used := {old: new for old, new in wanted.items() if old != new and old in text}:
            rewrites[name] = used
    return rewrites


def apply(files: Files, rewrites: Rewrites) -> dict[str, File]:
    return {
        name: file.holding(_replace(file.text, rewrites[name])) if name in rewrites else file
        for name, file in files.items()
    }


def revert(fork: Files, base: Files, rewrites: Rewrites) -> dict[str, File]:
    """The fork as it would read in the original's place."""
    files = dict(fork)
    for name in rewrites.keys() & fork.keys():
        pristine = defaultdict(list)
        for line in lines(base[name].text if name in base else ""):
            pristine[_replace(line, rewrites[name])].append(line)
        back = {new: old for old, new in rewrites[name].items() if new != SKILL_DIR}
        text = "".join(
            pristine[line].pop(0) if pristine[line] else _replace(line, back)
            for line in lines(fork[name].text)
        )
        files[name] = fork[name].holding(text)
    return files


def _replace(text: str, table: Mapping[str, str]) -> str:
    if not table:
        return text
    longest_first = sorted(table, key=len, reverse=True)
    pattern = "|".join(
        ("" if old.startswith("$") else _STARTS) + re.escape(old) + _ENDS for old in longest_first
    )
    return re.sub(pattern, lambda found: table[found[0]], text)


def _leaves_fork(start: str, path: str, move: Move) -> bool:
    """Whether a path leaves the fork, as `../ship/a` does once its folder is named `acme:ship`."""
    moved = posixpath.join(move.target + start.removeprefix(move.source), path)
    return not is_within(posixpath.normpath(moved), move.target)
