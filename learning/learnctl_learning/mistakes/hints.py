"""Which known mistake a failure is, and what to say of it."""

from collections.abc import Iterable

from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.mistakes.stumble import Stumble
from learnctl_learning.mistakes.wording import sentence


def answer(
    mistakes: Iterable[Mistake], failed: Stumble, *, unguarded: bool = False
) -> tuple[Mistake, str] | None:
    """Without a remedy there is no hint: the error itself says as much."""
    for mistake in mistakes:
        remedy = mistake.remedy
        if mistake.state != "known" or remedy is None or (unguarded and remedy.kind == "sandbox"):
            continue
        if remedy.kind == "path":
            inside = remedy.new.endswith("/") and failed.subject.startswith(f"{remedy.old}/")
            if failed.cause == "no_path" and (failed.subject == remedy.old or inside):
                return mistake, mistake.line
            continue
        cured = [s for s in mistake.stumbles[::-1] if s.gist == mistake.shown.gist]
        for each in [mistake.shown] if mistake.approved else cured:
            if _applies(each, failed):
                return mistake, inert_line(sentence(each, []))
    return None


def _applies(known: Stumble, failed: Stumble) -> bool:
    assert known.remedy
    remedy = known.remedy
    if known.cause == "verdict" or remedy.kind == "instead":
        return False  # tests fail for many reasons, and this output does not say which
    if known.cause == "forbidden" and remedy.kind != "sandbox" and known.program != failed.program:
        return False  # a sandbox has the same words for whatever it stops
    if remedy.kind in ("prefix", "step", "sandbox"):
        tried = remedy.kind != "sandbox" and remedy.gist in failed.failed
        return (
            not tried
            and failed.tool == "Bash"
            and (known.key == failed.key or known.name == failed.name != "")
        )
    return known.key == failed.key and known.program == failed.program
