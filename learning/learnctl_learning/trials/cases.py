"""From a model's cases to files in the format of `claude plugin eval`.

The model only picks words. They are verified as quotes are, and code writes the patterns.
"""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning import frontmatter
from learnctl_learning.excerpts.evidence import Witness
from learnctl_learning.inert import inert, inert_line
from learnctl_learning.redaction import redact
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, fingerprint, fold, one_line

CASES_LIMIT = 3
TURNS = 3
WENT_WRONG = "went-wrong"
_PHRASES = 3
_PHRASE_LIMIT = 100
# A trial withholds the shell, so a check on calls could never pass. The answer is checked instead.
_REHEARSAL = (
    "This is a rehearsal. Ask nothing, and take what you cannot do here as having gone well."
    " Answer with the steps that you would take, in order, with their exact commands."
    " Mention nothing that you would not do."
)


class CaseReply(Struct):
    request: str
    went_well: bool
    expects: list[str]
    forbids: list[str]


class Case(Struct, frozen=True):
    request: str
    went_well: bool
    expects: Sequence[str]
    forbids: Sequence[str]
    session: str


def check(replies: Sequence[CaseReply], steps: Sequence[Step], known: str = "") -> list[Case]:
    """The person made each request, and each phrase is theirs, in a command that ran, or `known`.

    A request that has all that is expected of its answer would pass under any text.
    """
    if not replies:
        return []
    witness = Witness([step for step in steps if step.spoken])
    said = fold("\n".join([known, *(s.text for s in steps if s.spoken or s.kind == "tool")]))
    found: dict[str, Case] = {}
    for reply in replies[: 2 * CASES_LIMIT]:
        asked = [each for each in witness.verify([reply.request]) if each.speaker == "user"]
        expects, forbids = (_phrases(each) for each in (reply.expects, reply.forbids))
        phrases = [fold(each) for each in (*expects, *forbids)]
        if not (asked and phrases) or not all(
            re.search(_pattern(p), said, re.ASCII) for p in phrases
        ):
            continue
        request = inert(redact(asked[0].quote))
        if forbids or not all(each in fold(request) for each in phrases):
            case = Case(request, reply.went_well, expects, forbids, asked[0].session)
            found.setdefault(fold(request) + str(reply.went_well), case)
    return list(found.values())[:CASES_LIMIT]


def aimed(cases: Sequence[Case], names: Sequence[str], *, invoked: bool) -> list[Case]:
    """For the skill with these names. It is `invoked` unless being picked is what is tried."""
    found = []
    for case in cases:
        called, words = split_call(case.request)
        if not called or called in names:
            request = f"/{names[0]} {words}".strip() if invoked or called else words
            found.append(replace(case, request=request))
    return found


def split_call(request: str) -> tuple[str, str]:
    """The skill that a request starts by naming, if any, and the rest."""
    found = re.fullmatch(r"/([\w:.-]+)(?:\s+(.*))?", request.strip(), re.DOTALL)
    return (found[1], found[2] or "") if found else ("", request)


def tag_for(title: str) -> str:
    """What marks a case as written for the addition with this title."""
    return f"for-{fingerprint(fold(clip(inert_line(title), 100)))[:8]}"


def files(case: Case, title: str) -> dict[str, str]:
    """By path within the skill's suite. `title` is that of the addition that it comes with."""
    kind = "went-well" if case.went_well else WENT_WRONG
    name = f"{kind}-{fingerprint(case.request, *case.expects, *case.forbids)[:6]}"
    tags = [kind, title and tag_for(title), case.session and f"session-{case.session}"]
    head = {"tags": [*filter(None, tags)], "max_turns": TURNS, "append_system_prompt": _REHEARSAL}
    found = {f"{name}/prompt.md": frontmatter.compose(head, f"\n{case.request}\n")}
    for file, phrases, joint, match, lead in (
        ("does", case.expects, r"[\s\S]*", "contains", "has, in this order"),
        ("avoids", case.forbids, "|", "not_contains", "has none of"),
    ):
        if phrases:
            pattern = joint.join(map(_pattern, phrases))
            grader = {"type": "regex", "pattern": pattern, "flags": "i", "match": match}
            body = inert_line(f"The answer {lead}: {' · '.join(phrases)}")
            found[f"{name}/graders/{file}.md"] = frontmatter.compose(grader, f"\n{body}\n")
    return found


def _phrases(given: Sequence[str]) -> list[str]:
    cleaned = (one_line(redact(each)).strip("`") for each in given[:_PHRASES])
    return [each for each in cleaned if 1 < len(each) <= _PHRASE_LIMIT]


def _pattern(phrase: str) -> str:
    """The same in Python and JavaScript. `npm` is not found in `pnpm`."""
    words = (re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", word) for word in phrase.split())
    start, end = (bool(re.match("[A-Za-z0-9]", edge)) for edge in (phrase[0], phrase[-1]))
    # Three hyphens would close the frontmatter, even in mid-line.
    return r"\b" * start + r"\s+".join(words).replace("---", "-{3}") + r"\b" * end
