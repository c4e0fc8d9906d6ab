"""The question about what a merge could not settle, and the checks on its reply."""

from collections.abc import Sequence

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.frontmatter import newline, split
from learnctl_learning.inert import inert
from learnctl_learning.redaction import redact
from learnctl_learning.skills.files import is_prose
from learnctl_learning.skills.merge import Merge
from learnctl_learning.skills.sections import Conflict
from learnctl_learning.text import terms

SYSTEM = prompts.load(__package__, "conflicts")
TEXT_LIMIT = 24_000


class Resolution(Struct):
    number: int
    text: str


class ConflictsReply(Struct):
    resolutions: list[Resolution]


def askable(merge: Merge) -> list[Conflict]:
    """The conflicts that a model may be asked about: in prose, with no secret in them.

    Scripts and frontmatter are never written by a model.
    """
    found, room = [], TEXT_LIMIT
    for name, conflict in merge.conflicts:
        text = conflict.base + conflict.ours + conflict.theirs
        head = split(merge.files[name].text).head
        in_head = bool(head) and not conflict.section
        readable = text.encode(errors="replace").decode() == text
        if (
            is_prose(name)
            and readable
            and not in_head
            and len(text) <= room
            and redact(text) == text
        ):
            found.append(conflict)
            room -= len(text)
    return found


def prompt(conflicts: Sequence[Conflict]) -> str:
    def shown(number: int, conflict: Conflict) -> str:
        sides = {"base": conflict.base, "ours": conflict.ours, "theirs": conflict.theirs}
        fenced = "\n".join(fence(tag, text.rstrip("\r\n")) for tag, text in sides.items())
        return fence("conflict", f"Number {number}, under: {redact(conflict.section)}\n{fenced}")

    return "\n\n".join(shown(number, each) for number, each in enumerate(conflicts, 1))


def check(reply: ConflictsReply, conflicts: Sequence[Conflict]) -> dict[Conflict, str]:
    """The answers that keep both sides' changes. A line that the model worded itself is inert."""
    answers = {}
    for resolution in reply.resolutions:
        if 1 <= resolution.number <= len(conflicts):
            conflict = conflicts[resolution.number - 1]
            both = conflict.ours + conflict.theirs
            known, end = set(both.splitlines()), newline(conflict.theirs or conflict.ours)
            text = "".join(
                (line if line in known else inert(redact(line))) + end
                for line in resolution.text.splitlines()
            )
            if len(text) <= 2 * len(both) + 200 and _keeps_both(conflict, text):
                answers[conflict] = text
    return answers


def _keeps_both(conflict: Conflict, text: str) -> bool:
    """Most of the words that each side brought in are there, and of those that both kept."""
    base, ours, theirs = map(terms, (conflict.base, conflict.ours, conflict.theirs))
    owed = (ours - base, theirs - base, ours & theirs)
    return all(3 * len(words & terms(text)) >= 2 * len(words) for words in owed)
