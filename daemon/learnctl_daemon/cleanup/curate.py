"""`curate`: the learned skills of one part of the library, as a whole.

The survey's changes are staged twice: on a draft, so that the model can be shown the woven skills,
and when all is asked on the files as they are by then.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from anyio.to_thread import run_sync

from learnctl_daemon.cleanup import cleaning
from learnctl_daemon.cleanup.cleaning import Cleaning
from learnctl_daemon.runs.passes import Pass
from learnctl_daemon.runs.run import Run
from learnctl_learning.cleanup import survey
from learnctl_learning.cleanup.edits import Invalid
from learnctl_learning.cleanup.survey import Description, Entry, Group, SurveyReply
from learnctl_learning.cleanup.units import Document
from learnctl_learning.proposals.policy import ChangeKind
from learnctl_learning.text import fingerprint
from learnctl_protocol.errors import Refusal
from learnctl_state.cleanup import learned, seen, texts
from learnctl_state.clock import local_day
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.submission import Stage
from learnctl_state.settings import Settings
from learnctl_state.skills import inventory, library
from learnctl_state.skills.inventory import Skill


@dataclass
class _Change:
    """A merge or a new description that the survey asks for."""

    entries: Sequence[Entry]
    """The survivor first."""
    description: str
    title: str
    stage: Stage
    kind: ChangeKind = "cleanup"
    doubt: str = ""

    @property
    def fingerprints(self) -> list[str]:
        what = "describe" if len(self.entries) == 1 else "weave"
        return [fingerprint(what, each.document.path, each.description) for each in self.entries]

    def is_direct(self, settings: Settings) -> bool:
        return not self.doubt and submission.applies_directly(
            settings, self.kind, self.entries[0].name
        )


@dataclass
class _Library:
    own: dict[str, Skill]
    excess: int
    """By how much all that the agent sees here is over the listing's budget."""
    entries: dict[str, Entry] = field(default_factory=dict)
    surveyed: set[str] = field(default_factory=set)


async def work(run: Run) -> None:
    job, held = Cleaning(run), await run_sync(_library, run)
    held.surveyed = seen.keys(run.store, [_folder(run)])
    wanted: list[_Change] = []
    with job.if_possible():
        wanted = await _survey(job, held)
    plan = await job.plan(await run_sync(_drafted, job, held, wanted))
    skills = await run_sync(inventory.inventory, run.store, run.project)  # one may now be pinned

    changes = learned.guarded(run.store, skills, run.project.id)
    wanted = [each for each in wanted if _still_holds(job, changes, held, each)]
    for each in (applied := [each for each in wanted if each.is_direct(job.run.settings)]):
        _submit(job, changes, held, each)
    job.carry_out(changes, plan)
    for each in (each for each in wanted if not each.is_direct(job.run.settings)):
        _submit(job, changes, held, each)
    _propose_unused(job, changes, held, {e.name for each in wanted for e in each.entries})
    if held.own and (excess := held.excess - sum(map(_saved, applied))) > 0:
        job.say(f"The skill listing is {excess:,} characters over what Claude Code has room for.")
    changes.on_commit(seen.keep, {_folder(run): held.surveyed})
    await job.commit(changes, "Curated the skills")


def _library(run: Run) -> _Library:
    skills = inventory.inventory(run.store, run.project)
    listed = (s for s in skills if s.state == "active" and s.kind != "agent")
    held = _Library(
        {s.name: s for s in skills if learned.is_curated(s, run.project.id)},
        sum(len(s.name) + len(s.description) for s in listed) - survey.LISTING_BUDGET,
    )
    for skill in (skill for skill in held.own.values() if skill.kind == "skill"):
        try:
            if (document := learned.document(Changes(run.store), skill)).units:
                held.entries[skill.name] = Entry(skill.name, skill.description, document)
        except (Refusal, OSError) as error:
            run.result.report.append(f"Left {skill.name} alone. {error}")
    return held


async def _survey(job: Cleaning, held: _Library) -> list[_Change]:
    entries, excess = list(held.entries.values()), held.excess
    held.surveyed &= {each.key(crowded) for each in entries for crowded in (False, True)}
    waiting = [each for each in entries if each.key(excess > 0) not in held.surveyed]
    fresh = waiting[: survey.FRESH_SKILLS]
    if not fresh or (len(entries) == 1 and excess <= 0):
        return []
    keys = held.surveyed | {each.key(crowded) for each in fresh for crowded in (False, excess > 0)}
    prompt = await run_sync(lambda: survey.prompt(survey.choose(entries, fresh), fresh, excess))
    found = await job.ask(
        survey.SYSTEM,
        prompt,
        SurveyReply,
        check=lambda reply: _changes(held, survey.check(reply, held.entries)),
        give_up={_folder(job.run): keys},
    )
    found = [each for each in found if not job.is_ruled_out(each.fingerprints)]
    verdicts = await job.confirmed([survey.question(c.entries, c.description) for c in found])
    held.surveyed = keys
    job.run.result.more |= len(fresh) < len(waiting)
    return [each for each, same in zip(found, verdicts, strict=True) if same]


def _changes(held: _Library, reply: SurveyReply) -> list[_Change]:
    def merged(group: Group) -> _Change:
        entries = [held.entries[name] for name in group.names]
        stage = partial(learned.merge, group=group, skills=[held.own[n] for n in group.names])
        title = f"Merge {', '.join(group.absorbs)} into {group.keep}"
        return _Change(entries, group.description, title, stage, "skill", survey.doubt(entries))

    def described(new: Description) -> _Change:
        entry = held.entries[new.name]
        stage = partial(learned.describe, skill=held.own[new.name], description=new.description)
        lossless = survey.is_lossless(entry.description, new.description)
        title = f'Describe {new.name} as "{new.description}"'
        return _Change([entry], new.description, title, stage, "cleanup" if lossless else "skill")

    return [*map(merged, reply.groups), *map(described, reply.descriptions)]


def _drafted(job: Cleaning, held: _Library, wanted: list[_Change]) -> list[Document]:
    """The skills as the direct changes leave them. A change that fails is taken off the list."""
    documents = {name: entry.document for name, entry in held.entries.items()}
    for each in list(wanted):
        draft, names = Changes(job.run.store), [entry.name for entry in each.entries]
        try:
            each.stage(draft)
            result = learned.document(draft, held.own[names[0]])
        except (Invalid, Refusal) as error:
            job.say(f"Left out: {each.title}. {error}")
            wanted.remove(each)
            continue
        if each.is_direct(job.run.settings):
            documents = {name: documents[name] for name in documents if name not in names}
            documents[names[0]] = result
    return list(documents.values())


def _still_holds(job: Cleaning, changes: Changes, held: _Library, change: _Change) -> bool:
    if all(texts.is_unchanged(changes, each.document) for each in change.entries):
        return True
    held.surveyed -= {each.key(crowded) for each in change.entries for crowded in (False, True)}
    job.left_alone(*(each.name for each in change.entries))
    return False


def _submit(job: Cleaning, changes: Changes, held: _Library, change: _Change) -> None:
    survivor, marks = change.entries[0], change.fingerprints
    job.submit(
        changes,
        change.title,
        marks[0],
        change.stage,
        target=survivor.document.path,
        doubt=change.doubt,
        kind=change.kind,
        skill=survivor.name,
    )
    described = survivor._replace(description=change.description)
    held.surveyed |= {described.key(False), described.key(held.excess > 0)}
    if change.is_direct(job.run.settings) and len(change.entries) > 1:
        changes.fingerprints += marks[1:]
        before = sum(len(each.document.text) for each in change.entries)
        sizes = f"{before:,} → {len(texts.read(changes, survivor.document)):,} characters"
        changes.report.append(f"{survivor.name}: {len(change.entries)} skills → 1, {sizes}")


def _saved(change: _Change) -> int:
    before = sum(len(each.name) + len(each.description) for each in change.entries)
    return before - len(change.entries[0].name) - len(change.description)


def _propose_unused(job: Cleaning, changes: Changes, held: _Library, busy: set[str]) -> None:
    store = job.run.store
    for skill in (skill for skill in held.own.values() if skill.name not in busy):
        if (since := learned.unused_since(store, skill)) is None:
            continue
        target, day = f"archive {skill.path}", local_day(since)
        mark = fingerprint("unused", target, day)
        if not any(mark in p.fingerprints for p in proposals.ever_for(store, target)):
            title, reason = f"Archive the skill {skill.name}", f"It has not been used since {day}."
            job.submit(changes, title, mark, partial(library.archive, skill=skill), target, reason)


def _folder(run: Run) -> str:
    return str(run.store.folder(run.project.id) / "skills")


CURATE = Pass(name="curate", work=work, due=cleaning.due, covers_global=True)
