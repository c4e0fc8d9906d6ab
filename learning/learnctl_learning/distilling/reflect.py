"""The questions that reflection asks, of a model or of the agent itself, and the checks."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.distilling.findings import Known
from learnctl_learning.drafts.draft_file import Draft, Type
from learnctl_learning.excerpts.evidence import Evidence, Witness
from learnctl_learning.excerpts.excerpt import excerpt
from learnctl_learning.excerpts.highlights import DETAIL
from learnctl_learning.inert import inert, inert_line, wrap
from learnctl_learning.redaction import redact
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip

SYSTEM = prompts.load(__package__, "reflect")
PER_SESSION = 3
LESSON_LIMIT = 1500


class DraftReply(Struct):
    quotes: list[str]
    type: Type
    happened: str
    lesson: str
    title: str
    key: str
    home: Literal["claude-md", "rule", "memory", "skill", "ideas"]


class ReflectReply(Struct):
    drafts: list[DraftReply]


class Reflected(NamedTuple):
    key: str
    draft: Draft
    evidence: list[Evidence]


def request(instructions: str) -> str:
    """What the Stop hook asks of the agent. The person sees it too, so it only names a file."""
    line = f"Note what this session taught you, as {inert_line(instructions)} describes."
    return wrap(line).replace("\n", "")


def instructions(folder: str, date: str, session: str, project: str) -> str:
    text = prompts.load(__package__, "reflect_inline")
    values = {"folder": folder, "date": date, "session": session, "project": project}
    return wrap(text.format_map({name: inert_line(value) for name, value in values.items()}))


def prompt(shown: Sequence[Step], known: Known) -> str:
    transcript = excerpt(shown, DETAIL)
    return f"{known.shown(transcript, gists=True)}\n\n{transcript}"


def check(reply: ReflectReply, steps: Sequence[Step]) -> list[Reflected]:
    """The drafts that have a verified quote. Each belongs to the session that it quotes most."""
    witness = Witness(steps)
    found: list[Reflected] = []
    for item in reply.drafts[:50]:
        evidence, lesson = witness.verify(item.quotes[:10]), _prose(item.lesson)
        if not evidence or not 0 < len(lesson) <= LESSON_LIMIT:
            continue
        session = Counter(quote.session for quote in evidence).most_common(1)[0][0]
        if sum(each.draft.session == session for each in found) < PER_SESSION:
            draft = Draft(
                lesson=lesson,
                title=inert_line(clip(redact(item.title or lesson), 100)),
                happened=_prose(clip(redact(item.happened), LESSON_LIMIT)),
                home=item.home,
                type=item.type,
                session=session,
                doubt=witness.doubt(lesson, evidence),
            )
            found.append(Reflected(redact(item.key), draft, evidence))
    return found


def _prose(text: str) -> str:
    """Nothing in it can open a section of the draft, or hide the next one in a code block."""
    lines = (line.strip() for line in inert(redact(text)).split("\n"))
    kept = (line for line in lines if line.strip("=-") and not line.startswith(("```", "~~~")))
    return inert("\n".join(f"\\{line}" if line[0] in "#<" else line for line in kept))
