"""The mistakes of short histories, written as a list of steps for each day."""

from collections import defaultdict

from msgspec.structs import replace

from learnctl_learning.mistakes.following import follow
from learnctl_learning.mistakes.mistake import World, all_judged
from learnctl_learning.repositories.place import Place
from learnctl_learning.steps.steps import Call
from tests.learning.signals.sessions import START, session, step

PLACE = Place("/app", "/app")


def used(tool, path="", error="", outcome="error", **options):
    call = Call(path=path and f"/app/{path}", options=options, cwd="/app")
    outcome = outcome if error else "ok"
    return step("tool", path, tool=tool, outcome=outcome, output=error, call=call)


def times(number, *steps):
    """The same steps on several days."""
    return [[replace(each, uuid=f"{each.uuid}+{day}") for each in steps] for day in range(number)]


def mistakes(*days, today=9, elsewhere=(), **world):
    failures, worked = [], defaultdict(dict)
    for day, steps in enumerate(days):
        found = follow([], session(*steps, day=day), PLACE)
        failures += found.failures.values()
        for form, at in found.successes.items():
            worked[form][f"day-{day}"] = at
    now = START + today * 86400
    world = World(project="app", now=now, worked=lambda *form: worked[form], **world)
    return all_judged(failures, elsewhere, world)


def told(*days, **world):
    return [each.line for each in mistakes(*days, **world) if each.in_force]
