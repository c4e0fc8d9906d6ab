"""Asking a model why a failure recurs, and checking the sentence that it gives."""

import json
import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from learnctl_learning import prompts
from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes import risks
from learnctl_learning.mistakes.failure import Failure
from learnctl_learning.mistakes.mistake import Diagnosis, Mistake
from learnctl_learning.redaction import redact
from learnctl_learning.shell.commands import outermost
from learnctl_learning.steps import errors

SYSTEM = prompts.load(__package__, "diagnosis")
SENTENCE_LIMIT = 300
_EXAMPLES = 2
# A code span, or outside one: a flag, a URL, a path, a file's name or a variable being set.
_NAMED = re.compile(
    r"`([^`]+)`|((?<![\w-])--?[A-Za-z][\w-]*|[\w.~@:-]*/[\w.@/-]*[\w/]|[\w-]{2,}\.[a-z]{2,}\b|\w+=\S+)"
)
_TO_RUN = re.compile(r"(?i)\b(?:run|execute|install|invoke)(?:ning|ing)? (?!the |an? |it )(\w+)")
_PLACEHOLDER = re.compile(r"<[\w -]+>|…|\.\.\.|\bN\b|\*")
_PIECE = re.compile(r"[\w@-]+(?:\.\w+)*")


class Finding(Struct):
    group: int
    verdict: Literal["avoidable", "work", "chance", "covered"]
    sentence: str


class DiagnosisReply(Struct):
    diagnoses: list[Finding]


def is_wanted(mistake: Mistake) -> bool:
    """Whether a model could add anything. It is never asked for a way past a refusal."""
    refused = any(e.refused_by or errors.tells_of_a_refusal(e.output) for e in mistake.failures)
    explained = mistake.failures[-1].cause in ("pattern", "astray") or mistake.decision.text
    return mistake.state in ("known", "waiting", "unclear") and not (refused or explained)


def examples(failures: Sequence[Failure]) -> list[Failure]:
    """One failure from each of the latest sessions, preferring one that was got past."""
    by_session = {each.session: each for each in sorted(failures, key=lambda f: bool(f.worked))}
    return sorted(by_session.values(), key=lambda each: each.at)[-_EXAMPLES:]


def prompt(groups: Sequence[tuple[Mistake, Sequence[Failure]]], told: Sequence[str]) -> str:
    """The request, as one JSON object for each group, so that no output can pose as part of it."""
    shown = [json.dumps({"already_told": sorted(told)}, ensure_ascii=False, indent=1)]
    for number, (mistake, failures) in enumerate(groups, 1):
        group: dict[str, object] = {"group": number, "sessions": mistake.sessions}
        if mistake.diagnosis:
            group["told"] = mistake.diagnosis.sentence
        group["examples"] = list(map(_shown, failures))
        shown.append(json.dumps(group, ensure_ascii=False, indent=1))
    return "\n".join(shown)


def checked(finding: Finding | None, mistake: Mistake, now: float) -> Diagnosis:
    """The diagnosis to store. If the model gave nothing usable, the earlier wording stays."""
    if finding and finding.verdict != "avoidable":
        return Diagnosis("", "", now, mistake.sessions, dismissed=True)
    sentence = inert_line(redact(finding.sentence)).rstrip(".") if finding else ""
    if sentence and len(sentence) <= SENTENCE_LIMIT:
        return Diagnosis(sentence, doubt(sentence, mistake.failures), now, mistake.sessions)
    before = mistake.diagnosis or Diagnosis("", "", now, 0)
    return Diagnosis(before.sentence, before.doubt, now, mistake.sessions)


def doubt(sentence: str, failures: Sequence[Failure]) -> str:
    """Why a person must approve a sentence about these failures; empty if nobody need.

    Each thing that it names must stand in one call that failed or worked, or in the few words of
    the error that an agent may hear anyway.
    """
    spans = [span for span, _ in _NAMED.findall(sentence) if span]
    failed = " ".join(each.call for each in failures)
    found = risks.risk_in([f" {each} " for each in (sentence, *spans)])
    if found:
        return found
    used = [f"{each.tool} {each.call} {each.folder} {each.words}" for each in failures]
    used += [each.worked for each in failures]
    used += [sequel.call for each in failures for sequel in each.sequels if sequel.worked]
    pieces = [set(_PIECE.findall(call)) for call in used]
    output = set(_PIECE.findall(" ".join(each.output for each in failures)))
    names = [span or bare for span, bare in _NAMED.findall(sentence)]
    names += [word for word in _TO_RUN.findall(sentence) if word in output]
    for name in names:
        wanted = set(_PIECE.findall(_PLACEHOLDER.sub(" ", name)))
        if not any(wanted <= each for each in pieces):
            return "names something that the agent did not use with success"
    return risks.risk(outermost(failed), [each for span in spans for each in outermost(span)])


def _shown(failure: Failure) -> dict[str, object]:
    sequels = [f"{'worked' if s.worked else 'failed'}: {s.call}" for s in failure.sequels]
    if failure.worked and f"worked: {failure.worked}" not in sequels:
        sequels.append(f"worked, later: {failure.worked}")
    return {
        "call": failure.call,
        "folder": failure.folder,
        "output": failure.output,
        "then": sequels,
    }
