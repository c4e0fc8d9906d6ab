"""Storing what a person states outright, so that one rule never has two lessons.

| A lesson in force | The new one |
|---|---|
| says the same | is only one more sighting of it |
| says just the reverse | replaces it |
| may contradict it | is kept too. Both are briefed with their dates, and review asks which holds |
"""

from msgspec.structs import replace

from learnctl_learning.items import ItemId
from learnctl_learning.lessons import remembering
from learnctl_learning.lessons.lesson import LINE_LIMIT, RETIRED, Lesson
from learnctl_learning.lessons.nearness import differ, nearness
from learnctl_learning.redaction import REDACTED
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import IfNear, NearLesson, Remembered
from learnctl_state.clock import local_day
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons, recall_index, remembered
from learnctl_state.lessons.evidence import Cite
from learnctl_state.lessons.intents import UseLesson
from learnctl_state.lessons.lessons import Stored
from learnctl_state.lessons.remembered import Statement
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.repositories.resolver import Project
from learnctl_state.settings import Settings
from learnctl_state.store import Store


def state(store: Store, project: Project, said: Statement, if_near: IfNear = "judge") -> Remembered:
    done = stage(changes := Changes(store), project, said, if_near)
    done.operation = operations.apply(
        changes, operations.USER, project.id, f"Remember: {done.text}"
    )
    return done


def stage(
    changes: Changes,
    project: Project,
    said: Statement,
    if_near: IfNear = "judge",
    old: Stored | None = None,
) -> Remembered:
    """`old` is a lesson that the person wants it to replace."""
    store, fact = changes.store, _fact(said.words)
    same, near = _around(store, project.id, fact)
    home = same.project if same else project.id
    if old:
        near = [old]
    elif if_near == "keep":
        near = []
    near = [each for each in near if not same or each.item != same.item]
    if near and if_near == "ask":
        return Remembered("", project.id, fact.text, "Nothing is stored yet.", near=_shown(near))
    reversed_ = [each for each in near if nearness(each.lesson.text, fact.text) == "reversal"]
    replaced = near[:1] if old or if_near == "replace" else reversed_
    rival = near[0] if near and not (replaced or same) else None
    lessons.vacate(changes, project.id, [rival] if rival else replaced)
    if same and (known := lessons.read(changes, home, same.lesson.id)):
        fact = replace(known, status="active", stated=True, expires=False, superseded_by="")
        if if_near == "keep":  # this settles any question of which holds
            fact = replace(fact, differs_from="")
            asked = proposals.open_for(store, home, f"lesson {fact.id}")
            changes.effects.append(proposals.Withdraw(asked))
    else:
        name = lessons.new_id(changes, home, fact)
        fact = replace(fact, id=name, created=local_day(said.at))
    lessons.stage(changes, home, replace(fact, differs_from=rival.lesson.id) if rival else fact)
    for each in replaced:
        if gone := lessons.read(changes, each.project, each.lesson.id):
            lessons.stage(
                changes, project.id, replace(gone, status="superseded", superseded_by=fact.id)
            )
    if rival:
        submission.submit(changes, Settings(), _which_holds(project.id, fact, rival.lesson))
    changes.effects.append(Cite(ItemId(home, fact.id), [remembered.evidence_of(said)]))
    changes.fingerprints += [fact.fingerprint, lessons.mark_in(home, fact)]
    where = "everywhere" if home == "global" else f"in {project.name}"
    message = f"{'Remembered' if changes.files else 'Already known'} {where}, as {fact.id}."
    message += "".join(f" It replaces “{each.lesson.line}”" for each in replaced)
    if rival:
        message += (
            f" It may contradict “{rival.lesson.line}”. Both are told with their dates until"
            " you settle it in `learnctl review`."
        )
    if REDACTED in fact.text:
        message += " What looked like a secret was left out."
    shown, names = _shown([rival] if rival else replaced), [each.lesson.id for each in replaced]
    return Remembered(fact.id, home, fact.text, message, near=shown, replaced=names)


def _shown(near: list[Stored]) -> list[NearLesson]:
    return [NearLesson(each.lesson.id, each.lesson.line) for each in near]


def offer(store: Store, project: Project, said: Statement) -> Proposal | None:
    """Put a rule up for review in the person's own words, unless it is known or was rejected.

    Saying it again is one more sighting, and gives the proposal that still waits.
    """
    fact, changes = replace(_fact(said.words), source="rule"), Changes(store)
    quotes = [remembered.evidence_of(said)]
    rejected = [each.lesson for each in lessons.archived(store, project.id)]
    if lessons.is_ruled_out(store, project.id, fact) or any(
        nearness(old.line, fact.line) == "same" and lessons.is_ruled_out(store, project.id, old)
        for old in rejected
    ):
        return None
    same, near = _around(store, project.id, fact)
    waiting = (lessons.get(store, project.id, name) for name in lessons.pending(store, project.id))
    same = same or next(
        (s for s in waiting if s and nearness(s.lesson.line, fact.line) == "same"), None
    )
    if same and same.lesson.status not in RETIRED:
        item = same.item
    else:
        reversed_ = [s for s in near if nearness(s.lesson.text, fact.text) == "reversal"][:1]
        lessons.vacate(changes, project.id, reversed_)
        name = lessons.new_id(changes, project.id, fact)
        fact = replace(fact, id=name, status="pending", created=local_day(said.at))
        item = ItemId(project.id, name)
        lessons.stage(changes, project.id, fact)
        suggestion = Suggestion(
            intent=UseLesson(name, replaces=reversed_[0].lesson.id if reversed_ else ""),
            kind="judgement",
            actor="rule",
            project=project.id,
            target=f"lesson {name}",
            title=f"Keep as a rule: {fact.line}",
            fingerprint=fact.fingerprint,
            evidence=quotes,
        )
        submission.submit(changes, Settings(), suggestion)
    changes.effects.append(Cite(item, quotes))
    operations.apply(changes, "rule", project.id, f"Offer to keep: {fact.line}")
    proposal = proposals.last_about(store, item)
    return proposal if proposal and proposal.is_open else None


def _fact(words: str) -> Lesson:
    if len(words) > 10 * LINE_LIMIT or len((fact := remembering.fact(words)).text) > LINE_LIMIT:
        raise Refusal(
            f"A lesson is at most {LINE_LIMIT} characters.",
            "Split it, or put it in the agent's instructions.",
        )
    if not fact.text.replace(REDACTED, "").strip():
        raise Refusal("There is nothing to remember.", "Give some text. Secrets are not kept.")
    return fact


def _around(store: Store, project: str, fact: Lesson) -> tuple[Stored | None, list[Stored]]:
    """The lesson that it repeats, if any, and those in force that it may contradict."""
    alike = recall_index.alike(store, project, fact)
    same = [*lessons.saying(store, project, fact.line)]
    same += [each for each in alike if nearness(each.lesson.line, fact.line) == "same"]
    same.sort(key=lambda each: each.lesson.status != "active")
    near = [each for each in alike if differ(each.lesson.text, fact.text)]
    near.sort(key=lambda each: nearness(each.lesson.text, fact.text) != "reversal")
    return next(iter(same), None), near


def _which_holds(project: str, new: Lesson, old: Lesson) -> Suggestion:
    return Suggestion(
        intent=UseLesson(new.id, replaces=old.id),
        kind="judgement",
        actor="remember",
        project=project,
        target=f"lesson {new.id}",
        title=f"Replace “{old.line}” with “{new.line}”",
        fingerprint=lessons.both_hold(project, new.id, old.id),
        reason="They may contradict each other. Approve to keep only the later, or reject to keep"
        " only the earlier. If both hold, state the later again with `learnctl remember --keep`.",
    )
