"""The mistakes of short histories, written as a list of steps for each day."""

from collections import defaultdict

from msgspec.structs import replace

from learnctl_learning.mistakes import hints
from learnctl_learning.mistakes.attempts import attempt
from learnctl_learning.mistakes.failures import failure
from learnctl_learning.mistakes.mistake import World, judged
from learnctl_learning.mistakes.pursuit import follow
from learnctl_learning.projects.place import Place
from learnctl_learning.transcripts.steps import Call
from tests.learning.signals.sessions import START, session, step

PLACE = Place("/app", "/app")


def used(tool, path="", error="", **options):
    call = Call(path=path and f"/app/{path}", options=options, cwd="/app")
    return step(
        "tool", path, tool=tool, outcome="error" if error else "ok", output=error, call=call
    )


def again(steps):
    """The same steps, for another day."""
    return [replace(each, uuid=f"{each.uuid}+") for each in steps]


def mistakes(*days, today=5, elsewhere=(), **world):
    stumbles, worked = [], defaultdict(dict)
    for day, steps in enumerate(days):
        found = follow([], session(*steps, day=day), PLACE)
        stumbles += found.stumbles.values()
        for form, at in found.successes.items():
            worked[form][f"day-{day}"] = at
    now = START + today * 86400
    return judged(
        stumbles, elsewhere, World(project="app", now=now, worked=lambda *f: worked[f], **world)
    )


def lines(*days, **world):
    return [each.line for each in mistakes(*days, **world) if each.state == "known"]


def briefed(*days, **world):
    return [each.line for each in mistakes(*days, **world) if each.briefed]


def hint(known, failed):
    call = failed.call or Call(failed.text, unguarded=failed.unguarded)
    found = failure(attempt(failed.tool, call, PLACE), failed.output)
    answer = found and hints.answer(known, found.stumble, unguarded=call.unguarded)
    return answer[1] if answer else None
