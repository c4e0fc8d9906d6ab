"""Whether a command that worked does what the one that failed set out to do."""

from difflib import SequenceMatcher

from learnctl_learning.mistakes.errors import Error
from learnctl_learning.mistakes.shell import Invocation, basename, program_name
from learnctl_learning.signals.preferences import are_alternatives

_PROBES = frozenset({"--help", "-h", "help", "--version", "--dry-run", "--collect-only", "--list"})
_SAME_TASK = (
    {"test", "check", "spec", "unit"},
    {"build", "compile"},
    {"start", "dev", "serve"},
    {"fmt", "format"},
    {"typecheck", "tsc", "types"},
)
_TEST_RUNNERS = frozenset({"vitest", "jest", "mocha", "pytest", "rspec"})
_TRUNKS = frozenset({"master", "main", "trunk", "develop"})


def same_job(old: Invocation, new: Invocation, error: Error) -> bool:
    if _PROBES.intersection(new.arguments) - set(old.arguments):
        return False
    before, after = ({basename(word) for word in call.operands} for call in (old, new))
    if old.head == new.head:
        # A message or a script is reworded freely, and a name that the error refuses has to go.
        needed = {word for word in before if " " not in word and word not in error.line}
        renamed = len(after - before) >= len(before - after)
        return needed <= after and (error.cause == "usage" or (renamed and _akin(before, after)))
    if error.cause == "usage" and _same_task(old, new):
        return True
    if old.program == new.program:
        return False
    if old.looks and new.looks:
        return bool(before) and before == after and error.cause in ("no_program", "usage")
    if new.looks or new.sets_up:
        return False
    before |= set(old.head.split()[1:]) - {"run"}
    after |= set(new.head.split()[1:]) - {"run"}
    if old.program.replace("-", " ") in new.head or old.program in after:
        return before <= after  # `docker compose`, `bash build.sh`, `docker compose exec web rake`
    if are_alternatives(old.program, new.program):
        return before == after or bool(before & after)
    suggested = new.program in map(program_name, error.line.replace("`", " ").split())
    return bool(before) and before <= after and (error.cause == "no_program" or suggested)


def _same_task(old: Invocation, new: Invocation) -> bool:
    """`npm test`, `npm run test:unit` and `make check` all ask for one thing."""
    if old.head.endswith(" test") and new.program in _TEST_RUNNERS:
        return True
    if " " not in old.head or " " not in new.head:
        return False
    before, after = (call.head.split()[-1].partition(":")[0] for call in (old, new))
    return _alike(before, after) or any({before, after} <= names for names in _SAME_TASK)


def _akin(before: set[str], after: set[str]) -> bool:
    gone = [word for word in before - after if " " not in word]
    return all(any(_alike(word, other) for other in after - before) for word in gone)


def _alike(old: str, new: str) -> bool:
    return {old, new} <= _TRUNKS or SequenceMatcher(None, old, new).ratio() >= 0.7
