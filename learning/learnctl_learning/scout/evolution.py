"""The scout's question when it is given instincts in place of turns, and the checks."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from learnctl_learning.redaction import redact
from learnctl_learning.scout import ideas, prompts
from learnctl_learning.scout.catalogue import Catalogue
from learnctl_learning.scout.clusters import Candidate
from learnctl_learning.scout.ideas import Basis, Idea
from learnctl_learning.transcripts.evidence import Evidence, Witness, cite
from learnctl_learning.transcripts.excerpt import fence
from learnctl_learning.transcripts.steps import Step

SYSTEM = prompts.system("evolution", "additions", "creations")


class EvolvedUpdate(Struct):
    candidate: int
    skill: str
    title: str
    text: str
    supersedes: str


class EvolvedCreation(Struct):
    candidate: int
    name: str
    description: str
    steps: list[str]


class EvolutionReply(Struct):
    skill_updates: list[EvolvedUpdate]
    new_skills: list[EvolvedCreation]


def prompt(skills: Catalogue, candidates: Sequence[Candidate]) -> str:
    shown = "\n".join(
        fence("candidate", f"{number}. {each.kind}: {each.topic}\n{_habits(each)}")
        for number, each in enumerate(candidates, 1)
    )
    return f"{skills.render(shown, {})}\n\n{shown}\n\nSkip, update or create, for each?"


def check(
    reply: EvolutionReply,
    candidates: Sequence[Candidate],
    skills: Catalogue,
    quotes: Mapping[str, Sequence[Evidence]],
) -> dict[int, Idea | None]:
    """By place in `candidates`, one idea at most. None stands for an entry that failed the checks.

    Its kind and scope are the candidate's, whatever the model says. `quotes` are by instinct.
    """
    found: dict[int, Idea | None] = {}
    items: list[EvolvedUpdate | EvolvedCreation] = [*reply.skill_updates, *reply.new_skills]
    for item in items:
        place = item.candidate - 1
        if found.get(place) or not 0 <= place < len(candidates):
            continue
        kind, basis = candidates[place].kind, _basis(candidates[place], quotes)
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


def _habits(candidate: Candidate) -> str:
    return redact("\n".join(f"- {each.lesson.line}" for each in candidate.instincts))
