"""The scout's question when it is given instincts in place of turns, and the checks."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.excerpts.evidence import QUOTE_LIMIT, Evidence, Witness, cite
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.redaction import redact
from learnctl_learning.scout import ideas
from learnctl_learning.scout.catalogue import Catalogue
from learnctl_learning.scout.clusters import Candidate
from learnctl_learning.scout.ideas import Basis, Idea
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, one_line
from learnctl_learning.trials import cases
from learnctl_learning.trials.cases import CaseReply

SYSTEM = prompts.load(__package__, "evolution", "additions", "creations", "cases")


class EvolvedUpdate(Struct):
    candidate: int
    skill: str
    title: str
    text: str
    supersedes: str
    cases: list[CaseReply] = []


class EvolvedCreation(Struct):
    candidate: int
    name: str
    description: str
    steps: list[str]
    cases: list[CaseReply] = []


class EvolutionReply(Struct):
    skill_updates: list[EvolvedUpdate]
    new_skills: list[EvolvedCreation]


def prompt(skills: Catalogue, candidates: Sequence[Candidate], asked: Mapping[str, Step]) -> str:
    """`asked` is, by instinct, the request that it was learned from."""
    shown = "\n".join(
        fence("candidate", f"{number}. {each.kind}: {each.topic}\n{_habits(each)}")
        for number, each in enumerate(candidates, 1)
    )
    requests = "\n".join(
        f"{number}. {step.text}"
        for number, each in enumerate(candidates, 1)
        for step in _requests(each, asked)
    )
    question = "Skip, update or create, for each?"
    return "\n\n".join([skills.render(shown, {}), shown, fence("requests", requests), question])


def check(
    reply: EvolutionReply,
    candidates: Sequence[Candidate],
    skills: Catalogue,
    quotes: Mapping[str, Sequence[Evidence]],
    asked: Mapping[str, Step],
    openers: Set[str],
) -> dict[int, Idea | None]:
    """The idea for each candidate that the model answered, by its place in `candidates`.

    It is None if the answer failed the checks.
    An idea's kind and scope are the candidate's, whatever the model says.
    `quotes` are by instinct, and `openers` are the records of sessions' first messages.
    """
    found: dict[int, Idea | None] = {}
    items: list[EvolvedUpdate | EvolvedCreation] = [*reply.skill_updates, *reply.new_skills]
    for item in items:
        place = item.candidate - 1
        if found.get(place) or not 0 <= place < len(candidates):
            continue
        kind, basis = candidates[place].kind, _basis(candidates[place], quotes)
        requests, habits = _requests(candidates[place], asked), _habits(candidates[place])
        basis = replace(basis, cases=cases.check(item.cases, requests, openers, habits))
        if isinstance(item, EvolvedCreation):
            found[place] = ideas.creation(basis, kind, item.name, item.description, item.steps)
        elif entry := skills.rivals(kind).find(item.skill):
            found[place] = ideas.update(basis, entry.name, item.title, item.text, item.supersedes)
        else:
            found[place] = None
    return found


def _basis(candidate: Candidate, quotes: Mapping[str, Sequence[Evidence]]) -> Basis:
    ids = [each.lesson.id for each in candidate.instincts]
    # These instincts already reach the agent, so only what the model adds to them is in doubt.
    trusted = Step("", "", 0, "prompt", _habits(candidate))
    witness, cited = Witness([trusted]), [cite(trusted, "", "user")]
    sources = redact("\n".join(f"- {e.lesson.id}: {e.lesson.line}" for e in candidate.instincts))
    return Basis(
        evidence=[quote for name in ids for quote in quotes.get(name, ())[-1:]],
        reason=f"Evolved from:\n{sources}",
        general=candidate.general,
        doubt=lambda text: witness.doubt(text, cited),
    )


def _requests(candidate: Candidate, asked: Mapping[str, Step]) -> list[Step]:
    """An instinct whose session is gone, or that was imported, has only its trigger."""
    found = []
    for lesson in (each.lesson for each in candidate.instincts[: cases.CASES_LIMIT]):
        step = asked.get(lesson.id) or Step("", "", 0, "prompt", redact(lesson.trigger))
        text = clip(one_line(step.text), QUOTE_LIMIT)
        found.append(Step(step.uuid, step.session, step.at, "prompt", text))
    return found


def _habits(candidate: Candidate) -> str:
    return redact("\n".join(f"- {each.lesson.line}" for each in candidate.instincts))
