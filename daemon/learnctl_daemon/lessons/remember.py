"""`remember`, and the prompt that asks for the same. The person said it, so nothing waits.

With no model to read it, a rule that is only laid down is offered for review in the same words.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import paced
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import wrap
from learnctl_learning.lessons import remembering
from learnctl_learning.signals.rules import plain_rule
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import Remember, Remembered
from learnctl_state.lessons import remembered, stating
from learnctl_state.lessons.remembered import Statement
from learnctl_state.proposals.proposals import Proposal
from learnctl_state.repositories.resolver import GLOBAL, Project


async def remember(others: Features, core: Core, request: Remember) -> Remembered:
    old = await others.find(request.scope, request.replace) if request.replace else None
    project = core.projects.get(old.id.project) if old else core.project(request.scope)
    if core.config.is_off(project):
        raise Refusal(
            f"learnctl is off for {project.name}, so no session there would be told.",
            "`learnctl status` says why.",
        )
    core.projects.note(project)
    if old:
        return await others.reword(request.scope, old, request.text)
    return stating.state(
        core.store, project, Statement(request.text, "", core.clock()), request.if_near
    )


async def on_prompt(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    asked = remembering.asked(event.words)
    words = asked or plain_rule(event.words)
    if not words or event.in_subagent or (core.paths.skipped / event.session).is_file():
        return
    everywhere = remembering.is_for_all_projects(event.words)
    said, why_not = Statement(words, event.session, core.clock(), bool(asked), everywhere), ""
    if event.private:
        why_not = "this profile is private (learnctl remember)"
    elif event.automated and not core.config.settings.include_automated:
        why_not = "`include_automated` is off"  # a script may have piped in what no person wrote
    if asked and why_not:
        answer.notices.append(f"not remembered, as {why_not}")
    elif asked:
        answer.notices.append(_remember(core, project, event, said, answer))
    # During a long write a rule is left for `catch_up`, which finds it in the transcript.
    elif not (why_not or core.writing_aside) and (proposal := _offer(core, project, said)):
        step = f"learnctl review approve {proposal.id}"
        answer.notices.append(f"keep “{clip(words, 120)}” as a rule? ({step})")


def _offer(core: Core, project: Project, said: Statement) -> Proposal | None:
    settings = core.settings(project)
    if settings.model.backend != "none" and settings.passes.observe:
        return None
    core.projects.note(project)
    return stating.offer(core.store, project, said)


def _remember(
    core: Core, project: Project, event: HookEvent, said: Statement, answer: HookAnswer
) -> str:
    """Store it and tell the agent so. Returns the notice for the person."""
    if core.writing_aside:
        core.store.soon(partial(_state_quietly, core, project, said))
        return "to be remembered once a long command has ended (learnctl lessons)"
    try:
        stored = _state(core, project, said)
    except Refusal as refusal:
        return f"not remembered. {refusal.message}"
    except (OSError, sqlite3.Error) as error:
        log.warning("remember.failed", error=str(error))
        return f"not remembered yet, as it could not be saved: {error} (learnctl doctor)"
    where = "all projects" if stored.project == GLOBAL.id else "this project"
    told = f"learnctl has stored this as {stored.id}, and will tell later sessions in {where}."
    answer.context.append(wrap(told))
    notice = f"remembered “{clip(stored.text, 120)}”" + (" everywhere" if said.everywhere else "")
    if stored.near:
        verb = "in place of" if stored.replaced else "beside"
        notice += f" {verb} “{clip(stored.near[0].text, 80)}”"
    return f"{notice} (learnctl why {stored.id}{core.project_flag(stored.project, event.cwd)})"


def note_missed(core: Core, project: Project, steps: Sequence[Step]) -> None:
    remembered.note_requests(core.store, project.id, steps)


async def catch_up(core: Core) -> None:
    """Store what was asked for while the daemon was down, or too slow to answer."""
    async for project, step in paced(core, remembered.noted(core.store)):
        try:
            if said := remembered.missed(core.store, project, step):
                _state_quietly(core, core.projects.get(project), said)
            remembered.settle(core.store, project, step)
        except OSError as error:  # it is tried again, and holds up no other
            log.warning("remember.failed", project=project, error=str(error))


async def on_start(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if not core.writing_aside:
        await core.as_writer(catch_up(core))


def _state_quietly(core: Core, project: Project, said: Statement) -> None:
    with suppress(Refusal):  # as the hook would have refused it
        if said.asked:
            _state(core, project, said)
        else:
            _offer(core, project, said)


def _state(core: Core, project: Project, said: Statement) -> Remembered:
    core.projects.note(project)
    return stating.state(core.store, GLOBAL if said.everywhere else project, said)


def feature(others: Features) -> Feature:
    return Feature(
        commands=[Command(Remember, partial(remember, others), fresh=["lessons"])],
        hooks={"UserPromptSubmit": on_prompt, "SessionStart": on_start},
        on_steps=note_missed,
        on_history=catch_up,
        chores=[catch_up],
    )
