"""Filing proposals and drafts, and deciding on them as a person does."""

from learnctl_protocol.messages.history import Undo
from learnctl_protocol.messages.review import (
    ReviewApprove,
    ReviewList,
    ReviewReject,
    ReviewRenew,
    ReviewShow,
)
from learnctl_state.history import operations
from learnctl_state.proposals import submission
from learnctl_state.proposals.intent import Prepared
from learnctl_state.proposals.suggestion import Suggestion
from tests.support.sandbox import write

LESSON = "Run make gen before the tests."


async def listed(h, cwd=None):
    """`review list`: its proposals."""
    return (await h.ask(ReviewList(h.scope(cwd)))).proposals


async def show(h, name=None):
    return await h.ask(ReviewShow(h.scope(), await _named(h, name)))


async def approve(h, name=None, **options):
    """With no name, the only proposal that waits. So too for `show` and `reject`."""
    return await h.ask(ReviewApprove(h.scope(), await _named(h, name), **options))


async def reject(h, name=None):
    return await h.ask(ReviewReject(h.scope(), await _named(h, name)))


async def renew(h, name):
    return await h.ask(ReviewRenew(h.scope(), str(name)))


async def undo(h, operation=None):
    return await h.ask(Undo(h.scope(), operation))


async def _named(h, name):
    if name is None:
        (only,) = await listed(h)
        return str(only.id)
    return str(name)


def suggest(h, line, path=None, skill="", **fields):
    """Submit, as a pass would, a line to append to a file. With no path, no file changes."""
    project = h.known_project()
    usual = {"kind": "judgement", "actor": "test", "title": line, "fingerprint": line}
    usual["intent"] = Prepared(skill)
    suggestion = Suggestion(**usual | {"project": project.id, "target": str(path or line)} | fields)

    def stage(changes):
        if path:
            changes.allow(path)
            changes.write(path, (changes.read(path) or b"") + f"{line}\n".encode())

    changes = h.changes()
    verdict = submission.submit(changes, h.in_force(project), suggestion, stage)
    operations.apply(changes, "test", project.id, line)
    return verdict


def draft_text(lesson=LESSON, where="claude-md", title="Generate first"):
    return (
        "---\ndate: 2026-06-01\nsession: s1\nproject: app\ntype: mistake\nstatus: draft\n---\n\n"
        f"# {title}\n\n## What happened\n\nThe tests failed on stale code.\n\n"
        f"## Lesson\n\n{lesson}\n\n## Where it should go\n\n{where}\n"
    )


def leave_draft(folder, name="generate-first", **fields):
    return write(folder / ".learnings" / f"{name}.md", draft_text(**fields))


def drafted(*quotes, lesson=LESSON, **fields):
    """One entry of a `reflect` reply."""
    usual = {"type": "mistake", "happened": "The tests failed on stale code.", "home": "claude-md"}
    usual |= {"title": "Generate first", "key": "generate first"}
    return {"quotes": list(quotes), "lesson": lesson, **usual, **fields}


def instruction_edit(text, *quotes, **fields):
    """One entry of a `propose` reply."""
    usual = {"file": "CLAUDE.md", "replaces": "", "section": "", "reason": "You asked for it."}
    return {"quotes": list(quotes), "text": text, **usual, **fields}
