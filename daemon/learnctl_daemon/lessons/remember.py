"""`remember`, and the prompt that asks for the same. The person said it, so nothing waits."""

from msgspec.structs import replace

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.items import ItemId
from learnctl_learning.lessons import remembering
from learnctl_learning.lessons.briefing import wrap
from learnctl_learning.lessons.lesson import LINE_LIMIT
from learnctl_learning.redaction import REDACTED
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.remember import Remember, Remembered
from learnctl_state.clock import local_day
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.lessons import lessons, remembered
from learnctl_state.lessons.evidence import Cite
from learnctl_state.projects.resolver import Project


async def remember(core: Core, request: Remember) -> Remembered:
    project = core.project(request.scope)
    if core.config.excludes(project) or not core.settings(project).enabled:
        raise Refusal(
            f"learnctl is off for {project.name}, so no session there would be told.",
            "`learnctl status` says why.",
        )
    return _store(core, project, request.text, session="")


async def on_prompt(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    words = remembering.asked(event.words)
    if not words or event.in_subagent or (core.paths.skipped / event.session).is_file():
        return
    if event.automated and not core.config.settings.include_automated:
        # A script may have piped in text that no person wrote.
        answer.notices.append("not remembered, as `include_automated` is off")
        return
    try:
        stored = _store(core, project, words, event.session)
    except Refusal as refusal:
        answer.notices.append(f"not remembered. {refusal.message}")
        return
    answer.notices.append(f"remembered (learnctl why {stored.id})")
    answer.context.append(wrap("learnctl has stored this, and will tell later sessions."))


def _store(core: Core, project: Project, words: str, session: str) -> Remembered:
    store = core.store
    if len(words) > 10 * LINE_LIMIT or len((fact := remembering.fact(words)).text) > LINE_LIMIT:
        raise Refusal(
            f"A fact is at most {LINE_LIMIT} characters.", "Split it, or put it in CLAUDE.md."
        )
    if not fact.text.replace(REDACTED, "").strip():
        raise Refusal("There is nothing to remember.", "Give some text. Secrets are not kept.")
    changes = Changes(store)
    twins = lessons.saying(store, project.id, fact.line)
    if twins and (known := lessons.read(changes, project.id, twins[0].lesson.id)):
        fact = replace(known, status="active", stated=True, expires=False, superseded_by="")
    else:
        name = lessons.free_id(changes, project.id, fact.id)
        fact = replace(fact, id=name, created=local_day(core.clock()))
    lessons.stage(changes, project.id, fact)
    changes.effects.append(
        Cite(ItemId(project.id, fact.id), [remembered.said(words, session, core.clock())])
    )
    changes.fingerprints += [fact.fingerprint, lessons.mark_in(project.id, fact)]
    if project.root:
        core.projects.note(project)
    operation = operations.apply(changes, operations.USER, project.id, f"Remember: {fact.line}")
    where = f"in {project.name}" if project.root else "everywhere"
    message = f"{'Remembered' if operation else 'Already known'} {where}, as {fact.id}."
    if REDACTED in fact.text:
        message += " What looked like a secret was left out."
    return Remembered(fact.id, project.id, fact.text, message, operation)


FEATURE = Feature(commands=[Command(Remember, remember)], hooks={"UserPromptSubmit": on_prompt})
