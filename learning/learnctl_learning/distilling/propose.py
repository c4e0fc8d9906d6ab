"""The question that `propose` asks, what warrants asking it, and the checks on its reply."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.distilling.findings import Known
from learnctl_learning.excerpts.evidence import Evidence, Witness
from learnctl_learning.excerpts.excerpt import excerpt, fence
from learnctl_learning.excerpts.highlights import DETAIL
from learnctl_learning.inert import inert, inert_line
from learnctl_learning.lessons import instruction_edits
from learnctl_learning.redaction import redact
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, one_line, terms

SYSTEM = prompts.load(__package__, "propose")
EDITS_LIMIT = 5
MOVES_LIMIT = 2
TEXT_LIMIT = 600
SHOWN_LIMIT = 24_000  # characters of all the files together

_NARROW = re.compile(r"(?!/|.*\.\.|.*--)(?=.*\w)[\w./*-]{1,200}")
# An import or a link is found from the file that it stands in.
_RELATIVE = re.compile(r"(?<!\S)@[\w.]|\]\((?!\w+://)")


class EditReply(Struct):
    quotes: list[str]
    file: str
    replaces: str
    text: str
    section: str
    reason: str


class MoveReply(Struct):
    file: str
    heading: str
    paths: list[str]
    reason: str


class WrittenReply(Struct):
    known_id: str
    quote: str


class ProposeReply(Struct):
    instruction_edits: list[EditReply]
    section_moves: list[MoveReply] = []
    already_written: list[WrittenReply] = []


class Edit(NamedTuple):
    file: str
    replaces: str
    text: str
    section: str
    reason: str
    evidence: list[Evidence]
    doubt: str


def prompt(
    shown: Sequence[Step],
    editable: Mapping[str, str],
    read_only: Mapping[str, str],
    proposed: Sequence[str],
    known: Known,
    room: int,
) -> str:
    """The files are given by name, the most important first. `room` is the whole prompt's."""
    parts, room = [], min(SHOWN_LIMIT, room // 4)
    named = [
        *editable.items(),
        *((f"{name} (read-only)", text) for name, text in read_only.items()),
    ]
    for name, text in named:
        if room > 0:
            text = clip(redact(text[: 2 * SHOWN_LIMIT]).strip(), min(room, SHOWN_LIMIT // 2))
            parts.append(fence("instructions", f"name: {one_line(name)}\n{text or '(empty)'}"))
            room -= len(parts[-1])
    if proposed:
        parts.append(fence("already_proposed", redact("\n".join(clip(p, 200) for p in proposed))))
    ask = f"List the edits, if any are needed: the best first, {EDITS_LIMIT} at most."
    transcript = excerpt(shown, DETAIL)
    return "\n\n".join([*parts, known.shown(transcript), transcript, ask])


def check(reply: ProposeReply, steps: Sequence[Step], editable: Mapping[str, str]) -> list[Edit]:
    """The edits that have a verified quote, fit their file and would change it."""
    witness = Witness(steps)
    edits = []
    for item in reply.instruction_edits[:EDITS_LIMIT]:
        evidence, text = witness.verify(item.quotes[:10]), inert(redact(item.text)).strip()
        old, name = item.replaces.strip(), item.file.strip()
        if not evidence or name not in editable or len(text) > TEXT_LIMIT:
            continue
        if old:
            if instruction_edits.replace(editable[name], old, text) in (None, editable[name]):
                continue
        elif not text or any(instruction_edits.says(each, text) for each in editable.values()):
            continue
        doubt = witness.doubt(text, evidence) or _doubt_about_removal(old, evidence)
        reason = inert_line(clip(redact(item.reason), 400))
        edits.append(Edit(name, old, text, clip(item.section, 200), reason, evidence, doubt))
    return edits


def check_moves(reply: ProposeReply, movable: Mapping[str, str]) -> list[MoveReply]:
    """The moves that name exactly one section, and limit it to valid path patterns.

    A section with a relative link or import cannot move, since that would then lead elsewhere.
    """
    moves = []
    for item in reply.section_moves[:MOVES_LIMIT]:
        name, paths = item.file.strip(), [each.strip().removeprefix("./") for each in item.paths]
        parts = instruction_edits.cut(movable.get(name, ""), item.heading)
        narrow = 0 < len(paths) <= 10 and all(map(_NARROW.fullmatch, paths))
        if narrow and parts and parts[0].strip("\ufeff \r\n") and not _RELATIVE.search(parts[1]):
            reason = inert_line(clip(redact(item.reason), 400))
            moves.append(MoveReply(name, item.heading.lstrip("# ").strip(), paths, reason))
    return moves


def _doubt_about_removal(old: str, evidence: Sequence[Evidence]) -> str:
    """Why removing these lines needs review: a web page could have asked for it."""
    said = terms(" ".join(quote.quote for quote in evidence if quote.speaker == "user"))
    spoke_of_all = all(terms(line) & said for line in old.split("\n") if terms(line))
    return "" if spoke_of_all else "It takes away an instruction that you did not speak of."
