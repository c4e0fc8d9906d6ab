"""Which instincts belong together, and what a group of them qualifies for.

The thresholds are those of ECC's `evolve`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.redaction import redact
from learnctl_learning.scout import ideas
from learnctl_learning.skills.authoring import Kind
from learnctl_learning.text import clip, fingerprint, fold, overlap, terms

SYSTEM = prompts.load(__package__, "clusters")
INSTINCTS_LIMIT = 300
SKILL_SIZE = 2
COMMAND_CONFIDENCE = 0.7
AGENT_SIZE, AGENT_CONFIDENCE = 3, 0.75
_ALIKE = 0.4


@dataclass(frozen=True)
class Instinct:
    lesson: Lesson
    project: str
    confidence: float


class Cluster(Struct):
    topic: str
    ids: list[str]


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    topic: str
    instincts: Sequence[Instinct]

    @property
    def confidence(self) -> float:
        return round(fsum(each.confidence for each in self.instincts) / len(self.instincts), 6)

    @property
    def general(self) -> bool:
        return all(each.project == "global" for each in self.instincts)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.kind, identity(self.instincts))


class ClusterReply(Struct):
    topic: str
    members: list[int]


class ClustersReply(Struct):
    clusters: list[ClusterReply]


def identity(instincts: Sequence[Instinct]) -> str:
    """Changes when an instinct comes, goes or is reworded, and not with its confidence."""
    return fingerprint(*sorted(f"{i.project} {i.lesson.id} {i.lesson.line}" for i in instincts))


def prompt(instincts: Sequence[Instinct]) -> str:
    lines = (f"{number}. {each.lesson.line}" for number, each in enumerate(instincts, 1))
    return fence("instincts", redact("\n".join(lines))) + "\n\nList the groups, if there are any."


def check(reply: ClustersReply, instincts: Sequence[Instinct]) -> list[Cluster]:
    """Numbers that were not shown are left out, and an instinct stays in its first group."""
    free = dict(enumerate(instincts, 1))
    clusters = []
    for item in reply.clusters:
        numbers = [number for number in dict.fromkeys(item.members) if number in free]
        if len(numbers) >= SKILL_SIZE:
            members = [free.pop(number) for number in numbers]
            topic = clip(ideas.sentence(item.topic), 80) or _topic(members[0])
            clusters.append(Cluster(topic, [each.lesson.id for each in members]))
    return clusters


def by_wording(instincts: Sequence[Instinct]) -> list[Cluster]:
    """A preview for when there is no model. Each joins the first instinct that is most like it."""
    groups: list[list[Instinct]] = []
    leaders: list[tuple[set[str], set[str]]] = []
    for instinct in instincts:
        trigger, key = terms(instinct.lesson.trigger), terms(instinct.lesson.key)
        scores = Counter(
            {i: max(overlap(trigger, t), overlap(key, k)) for i, (t, k) in enumerate(leaders)}
        )
        if near := [i for i, score in scores.most_common(1) if score >= _ALIKE]:
            groups[near[0]].append(instinct)
        else:
            groups.append([instinct])
            leaders.append((trigger, key))
    return [
        Cluster(_topic(group[0]), [each.lesson.id for each in group])
        for group in groups
        if len(group) >= SKILL_SIZE
    ]


def candidates(clusters: Sequence[Cluster], instincts: Sequence[Instinct]) -> list[Candidate]:
    """Skills, then commands, then agents. One instinct can count towards all three."""
    by_id = {each.lesson.id: each for each in instincts}
    skills = [Candidate("skill", c.topic, [by_id[name] for name in c.ids]) for c in clusters]
    skills.sort(key=lambda each: (len(each.instincts), each.confidence), reverse=True)
    commands = [
        Candidate("command", _topic(each), [each])
        for each in instincts
        if fold(each.lesson.domain) == "workflow" and each.confidence >= COMMAND_CONFIDENCE
    ]
    agents = [
        Candidate("agent", each.topic, each.instincts)
        for each in skills
        if len(each.instincts) >= AGENT_SIZE and each.confidence >= AGENT_CONFIDENCE
    ]
    return [*skills, *commands, *agents]


def _topic(instinct: Instinct) -> str:
    return clip(ideas.sentence(instinct.lesson.trigger or instinct.lesson.id), 80)
