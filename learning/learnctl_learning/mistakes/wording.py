"""A mistake in one sentence: the difference, and not two long commands."""

from collections.abc import Iterable

from learnctl_learning.mistakes.stumble import Stumble, as_code
from learnctl_learning.text import clip

_PART_LIMIT = 120
_SUBJECTS = 3


def sentence(stumble: Stumble, others: Iterable[str]) -> str:
    """`others` are more calls that failed, and that the same remedy cured."""
    remedy, subject = stumble.remedy, _code(stumble.subject)
    if stumble.cause == "astray":
        return (
            f"{subject} failed because the shell was still in the folder of an earlier `cd`;"
            " absolute paths do not depend on that"
        )
    if stumble.cause == "no_skill":
        instead = f"; {_code(remedy.new.partition('=')[2])} worked" if remedy else ""
        return f"There is no skill {subject} here{instead}"
    if stumble.is_about_a_path and stumble.cause == "is_folder":
        return f"{subject} is a folder, not a file"
    if stumble.is_about_a_path:
        if remedy and remedy.new.endswith("/"):
            return f"{subject} does not exist; the files were in {_code(remedy.new)}"
        return f"{subject} does not exist" + (f"; {_code(remedy.new)} does" if remedy else "")
    why = f" ({stumble.words})" if stumble.words else ""
    if stumble.cause == "pattern":
        return f"An unquoted {subject} fails in this shell{why}; it needs quotes"
    if remedy is None:
        return f"{subject} fails here{why}"
    if remedy.kind == "options":
        change = f"with {_code(remedy.new)}" if remedy.new else f"without {_code(remedy.old)}"
        return f"{subject} fails here{why}; it worked {change}"
    failed = list(dict.fromkeys([remedy.old, *others]))[:_SUBJECTS]
    if remedy.kind in ("changed", "dropped"):
        failed = failed[:1]
    fails = f"{', '.join(map(_code, failed))} {'fail' if failed[1:] else 'fails'} here{why}"
    if remedy.kind == "step":
        return f"{fails} until {_code(remedy.new)} has run"
    if remedy.kind == "sandbox":
        return f"{fails}; it worked with the sandbox off"
    if remedy.kind == "instead":
        return f"{fails}; the sessions went on with {_code(remedy.new)}"
    if remedy.kind == "dropped":
        return f"{fails}; the same command without it worked"
    return f"{fails}; {_code(remedy.new)} worked"


def _code(text: str) -> str:
    return as_code(clip(text.replace("/@top/", "").replace("/@top", "."), _PART_LIMIT))
