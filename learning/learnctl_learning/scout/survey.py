"""The scout's first question (skip, update or create?), and the checks on its reply."""

from collections.abc import Mapping, Sequence, Set
from functools import partial

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.excerpts.evidence import Witness
from learnctl_learning.excerpts.excerpt import excerpt, fence
from learnctl_learning.redaction import redact
from learnctl_learning.scout import ideas
from learnctl_learning.scout.catalogue import Catalogue
from learnctl_learning.scout.episodes import DETAIL
from learnctl_learning.scout.ideas import Basis, Idea
from learnctl_learning.scout.leads import Lead
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import one_line
from learnctl_learning.trials import cases
from learnctl_learning.trials.cases import CaseReply

SYSTEM = prompts.load(__package__, "survey", "additions", "creations", "cases")
UPDATES_LIMIT = 6
CREATIONS_LIMIT = 2


class UpdateReply(Struct):
    quotes: list[str]
    reason: str
    skill: str
    title: str
    text: str
    supersedes: str
    general: bool
    description: str
    cases: list[CaseReply] = []
    revises: int = 0


class CreationReply(Struct):
    quotes: list[str]
    reason: str
    name: str
    description: str
    steps: list[str]
    cases: list[CaseReply] = []


class SurveyReply(Struct):
    skill_updates: list[UpdateReply]
    new_skills: list[CreationReply]


def prompt(
    skills: Catalogue,
    opened: Mapping[str, str],
    leads: Sequence[Lead],
    shown: Sequence[Step],
    waiting: Mapping[int, str],
) -> str:
    """`waiting` has the text of each proposal that can be revised, by its number."""
    reasons = fence("leads", "\n".join(dict.fromkeys(one_line(lead.why) for lead in leads)))
    transcript = excerpt(shown, DETAIL)
    question = "Skip, update or create?"
    most = f"Give {UPDATES_LIMIT} updates and {CREATIONS_LIMIT} new skills at most, the best first."
    earlier = [fence("waiting", f"number: {n}\n{redact(text)}") for n, text in waiting.items()]
    return "\n\n".join(
        [skills.render(transcript, opened), *earlier, reasons, transcript, most, question]
    )


def check(
    reply: SurveyReply, steps: Sequence[Step], skills: Catalogue, openers: Set[str]
) -> list[Idea]:
    """The entries that have a verified quote and, if they update a skill, name a real one.

    `openers` are the records of sessions' first messages.
    """
    witness = Witness(steps)

    def basis(item: UpdateReply | CreationReply, *, general: bool) -> Basis | None:
        evidence = witness.verify(item.quotes[:10])
        if not evidence:
            return None
        said = any(quote.speaker == "user" for quote in evidence)
        if isinstance(item, UpdateReply) and not said and len({q.session for q in evidence}) < 2:
            return None  # what went wrong once, with no word from the person, is only a mistake
        # Without the person's own words, nothing that was seen in one project reaches another.
        general = general and said
        revises = item.revises if isinstance(item, UpdateReply) else 0
        reason = ideas.sentence(item.reason)
        tried_by = cases.check(item.cases, steps, openers)
        return Basis(
            evidence, reason, general, partial(witness.doubt, evidence=evidence), tried_by, revises
        )

    found: list[Idea | None] = []
    for old in reply.skill_updates[:UPDATES_LIMIT]:
        if (entry := skills.find(old.skill)) and (rests := basis(old, general=old.general)):
            words = (old.title, old.text, old.supersedes, old.description)
            found.append(ideas.update(rests, entry.name, *words))
    for new in reply.new_skills[:CREATIONS_LIMIT]:
        if rests := basis(new, general=False):
            found.append(ideas.creation(rests, "skill", new.name, new.description, new.steps))
    return [idea for idea in found if idea]
