"""Steps as a model is shown them.

Each step is one line that starts with its speaker, so no text can pose as another speaker or
close the fence. The person's words are never cut. Calls that went well and the agent's running
commentary say little and are most of the bytes, so they are cut hardest, and its tables and blocks
of code are left out. What the agent said on either side of a correction, or of a request to
remember, is where the cause is explained, so that is cut least.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby, pairwise

from msgspec import Struct

from learnctl_learning.signals.corrections import teaches
from learnctl_learning.steps.steps import Step, turns
from learnctl_learning.text import clip, clip_middle, one_line


class Detail(Struct, frozen=True):
    """How many characters each kind of text may take. With 0 it is left out, or only counted."""

    conclusion: int = 400
    commentary: int = 0
    command: int = 60
    other_call: int = 0
    failure: int = 300
    outside: int = 400
    exchange: int = 0
    """The agent's prose just before and after a message that teaches something."""


_TABLE_OR_CODE = re.compile(r"(?:^[ \t]*[|│┌├└].*\n?)+|^[ \t]*```(?s:.*?)(?:```|\Z)", re.MULTILINE)
_SHOWN_AGAIN = 200  # a longer message that was shown already is only named by its opening
_REPLIES = 2


_LABELS = {
    "queued": "USER (while the agent worked)",
    "feedback": "USER (rejecting that call)",
    "answer": "USER (answering)",
}


def fence(tag: str, text: str) -> str:
    """Mark text as data. Whatever in it could open or close the same fence is defused."""
    return f"<{tag}>\n{re.sub(rf'(?i)<(?=/?{tag})', '‹', text)}\n</{tag}>"


def excerpt(steps: Iterable[Step], detail: Detail) -> str:
    lines: list[str] = []
    said: set[str] = set()
    for number, (_, group) in enumerate(groupby(steps, key=lambda step: step.session), 1):
        session = list(group)
        day = datetime.fromtimestamp(session[0].at, UTC).date()
        branch = f", branch {one_line(session[0].branch)}" if session[0].branch else ""
        lines.append(f"== session {number}, {day}{branch}")
        whole = exchanges(session) if detail.exchange else []
        for turn, following in pairwise([*turns(session), []]):
            if not turn[0].spoken:
                lines += _agent(turn, detail, whole)
            elif not (following and _is_sent_again(turn[0], following[0])):
                lines += _human(turn[0], detail, said)
    return fence("transcript", "\n".join(lines))


def exchanges(session: Sequence[Step]) -> list[Step]:
    """The prose around each message that teaches: the last before it, and the reply's two ends."""
    found: list[Step] = []
    all_turns = [[], *turns(session), []]
    for before, turn, after in zip(all_turns, all_turns[1:], all_turns[2:], strict=False):
        if turn[0].spoken and teaches(turn[0]):
            said, reply = ([s for s in each if s.kind == "prose"] for each in (before, after))
            found += [*said[-1:], *reply[:-1][: _REPLIES - 1], *reply[-1:]]
    return found


def with_refusals(chosen: Sequence[Step], session: Sequence[Step]) -> list[Step]:
    """The chosen steps of a session, and each refusal that came before one in the same turn.

    Without the refusal, a way round it would look like an ordinary command that worked.
    """
    kept = {(step.uuid, step.part): step for step in chosen}
    found: list[Step] = []
    for turn in turns(session):
        shown = [place for place, step in enumerate(turn) if (step.uuid, step.part) in kept]
        for place, step in enumerate(turn[: max(shown, default=-1) + 1]):
            if place in shown or step.refused:
                found.append(kept.get((step.uuid, step.part), step))
    return found


def _is_sent_again(message: Step, following: Step) -> bool:
    """Whether the very next step is the same message, perhaps with more added to it."""
    return following.spoken and bool(message.text) and following.text.startswith(message.text)


def _human(step: Step, detail: Detail, said: set[str]) -> Iterator[str]:
    """`said` has the messages that were shown so far, and gains this one."""
    outside = clip_middle(one_line(step.output), detail.outside) if detail.outside else ""
    if outside and step.kind == "answer":
        yield f"agent asks: {outside}"
    if words := one_line(step.text):
        if words in said and len(words) > _SHOWN_AGAIN:
            words = f"{clip(words, 80)} (the same message as above)"
        said.add(words)
        yield f"{_LABELS.get(step.kind, 'USER')}: {words}"
    if outside and step.kind != "answer":
        yield f"pasted: {outside}"


def _agent(turn: Sequence[Step], detail: Detail, whole: Sequence[Step]) -> Iterator[str]:
    conclusion = next((step for step in reversed(turn) if step.kind == "prose"), None)
    routine: Counter[str] = Counter()
    shown: set[str] = set()
    for step in turn:
        limit = detail.conclusion if step is conclusion else detail.commentary
        line = _agent_line(step, detail, detail.exchange if step in whole else limit)
        if line and line not in shown:
            shown.add(line)
            yield line
        elif step.kind == "tool":
            routine[one_line(step.tool)] += 1
    if routine:
        yield "(also " + ", ".join(f"{n} {tool}" for tool, n in routine.most_common(4)) + ")"


def _agent_line(step: Step, detail: Detail, prose_limit: int) -> str:
    text, output = one_line(step.text), one_line(step.output)
    if step.kind == "interrupt":
        return "(the user interrupted)"
    if step.kind == "prose":
        sentences = one_line(_TABLE_OR_CODE.sub(" … ", step.text))
        return f"agent: {clip_middle(sentences, prose_limit)}" if prose_limit else ""
    lead = "$" if step.tool == "Bash" else f"tool {one_line(step.tool)}"
    if step.outcome != "ok":
        outcome = "possible error" if step.outcome == "masked" else step.outcome
        result = f"{outcome}: {clip_middle(output, detail.failure)}" if output else outcome
        return f"{lead} {clip(text, detail.failure)} => {result}"
    if output and detail.outside:
        return f"{lead} {text} => {clip(output, detail.outside)}"
    if step.tool == "Skill":
        return f"{lead} {text}"
    if step.tool == "Bash":
        return f"$ {clip(text, detail.command)}" if detail.command else ""
    return f"{lead} {clip_middle(text, detail.other_call)}" if detail.other_call else ""
