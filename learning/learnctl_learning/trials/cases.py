"""From a model's cases to files in the format of `claude plugin eval`.

The model only picks words. They are verified as quotes are, and code writes the patterns.
"""

import re
from collections.abc import Sequence, Set

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning import frontmatter
from learnctl_learning.excerpts.evidence import Witness
from learnctl_learning.inert import inert, inert_line
from learnctl_learning.redaction import redact
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, fingerprint, fold, one_line

CASES_LIMIT = 3
TURNS = 5
WENT_WRONG = "went-wrong"
CALLS = "mock_calls"
"""What a grader is aimed at to check the commands that were given to the stand-in shell."""
_PHRASES = 3
_PHRASE_LIMIT = 100
_REHEARSAL = (
    "Your shell is the tool `run`, which shows no output. Do the job with it, several commands at"
    " a time. Ask nothing, take each command as having gone well, and pass over steps that need"
    " any other tool."
)
_DESCRIPTION = "Run nothing. Answer with the steps and commands that you would take, in order."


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
    on_calls: bool = False
    """False only in a proposal from before format 3, whose phrases are words of an answer."""


def check(
    replies: Sequence[CaseReply], steps: Sequence[Step], openers: Set[str], known: str = ""
) -> list[Case]:
    """The cases that stand by themselves, and check real commands.

    Each request started a skill or, being among the `openers`, a session. Each phrase is in a
    command that was run, or in `known`. A request that has all the phrases would pass any text.
    """
    if not replies:
        return []
    starts = [s for s in steps if s.kind == "command" or s.tool == "Skill" or s.uuid in openers]
    witness = Witness([replace(step, output="") for step in starts])
    ran = fold("\n".join([known, *(step.text for step in steps if step.tool == "Bash")]))
    found: dict[str, Case] = {}
    for reply in replies[: 2 * CASES_LIMIT]:
        asked = witness.verify([reply.request])
        expects, forbids = (_phrases(each) for each in (reply.expects, reply.forbids))
        phrases = [fold(each) for each in (*expects, *forbids)]
        if not (asked and phrases and all(re.search(_pattern(p), ran, re.ASCII) for p in phrases)):
            continue
        request = inert(redact(asked[0].quote))
        if forbids or not all(each in fold(request) for each in phrases):
            case = Case(request, reply.went_well, expects, forbids, asked[0].session, on_calls=True)
            found.setdefault(fold(request) + str(reply.went_well), case)
    return list(found.values())[:CASES_LIMIT]


def aimed(cases: Sequence[Case], names: Sequence[str], *, invoked: bool) -> list[Case]:
    """The cases that apply to the skill with these names, with their requests adjusted.

    With `invoked`, each request calls the skill. Without it, the agent has to pick the skill.
    """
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
    task, target = (_REHEARSAL, CALLS) if case.on_calls else (_DESCRIPTION, "last_message")
    head = {"tags": [*filter(None, tags)], "max_turns": TURNS, "append_system_prompt": task}
    found = {f"{name}/prompt.md": frontmatter.compose(head, f"\n{case.request}\n")}
    for file, phrases, joint, match, lead in (
        ("does", case.expects, r"[\s\S]*", "contains", "runs, in this order"),
        ("avoids", case.forbids, "|", "not_contains", "runs none of"),
    ):
        if phrases:
            pattern = joint.join(map(_pattern, phrases))
            grader = {
                "type": "regex",
                "pattern": pattern,
                "flags": "i",
                "match": match,
                "target": target,
            }
            body = inert_line(f"The agent {lead}: {' · '.join(phrases)}")
            found[f"{name}/graders/{file}.md"] = frontmatter.compose(grader, f"\n{body}\n")
    return found


def _phrases(given: Sequence[str]) -> list[str]:
    cleaned = (one_line(redact(each)).strip("`") for each in given[:_PHRASES])
    return [each for each in cleaned if 1 < len(each) <= _PHRASE_LIMIT]


def _pattern(phrase: str) -> str:
    """A pattern for a phrase that works in Python and JavaScript. `npm` is not in `pnpm`.

    The calls are checked as JSON, in which quotes and line breaks are escaped.
    """
    words = (re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", word) for word in phrase.split())
    body = r"\s+".join(words).replace('"', r'\\?"')
    start, end = (bool(re.match("[A-Za-z0-9]", edge)) for edge in (phrase[0], phrase[-1]))
    # Three hyphens would close the frontmatter, even in mid-line.
    opening, closing = r"(?:\b|(?<=\\n))" if start else "", r"\b" if end else ""
    return opening + body.replace("---", "-{3}") + closing
