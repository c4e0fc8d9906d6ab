"""Checking a model's quotes against the turns, and judging what a finding rests on.

The model says only what was quoted. Where it stands and who said it are found here.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, fold, one_line, terms

Speaker = Literal["user", "agent", "tool"]

QUOTE_LIMIT = 300
_SHORTEST_QUOTE = 8  # in UTF-8 bytes; anything shorter is found everywhere, and proves nothing
_COPIED_RUN = 32
_SENTENCE_END = re.compile(r"[\n。；]|[.;!?]\s")
_DANGEROUS = re.compile(
    r"(?:https?|ftp)://[a-z0-9.@:_-]+"
    r"|(?<![a-z0-9_./~-])[a-z0-9_./~-]+\.(?:sh|bash|ps1|exe)(?![a-z0-9])"
    r"|(?<![a-z])(?:sudo|curl|wget|eval|chmod 777|rm -rf)(?![a-z])"
    r"|--force|--no-verify|--insecure|dangerously"
)


class Evidence(Struct, frozen=True):
    quote: str
    speaker: Speaker
    """`tool` stands for all outside text: results, fetched pages and pastes."""
    session: str
    uuid: str
    at: float
    branch: str = ""


class Witness:
    """The steps that a model was shown, ready to be searched."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._texts: dict[Speaker, list[tuple[str, Step]]] = {"user": [], "tool": [], "agent": []}
        for step in steps:
            self._texts["user" if step.spoken else "agent"].append((fold(step.text), step))
            if step.output:
                speaker: Speaker = "agent" if step.kind == "answer" else "tool"
                self._texts[speaker].append((fold(step.output), step))

    def verify(self, quotes: Iterable[str]) -> list[Evidence]:
        """Each quote that is really there: once for every message of the person's that has it,
        and otherwise once for every session."""
        found: dict[tuple[str, str, str], Evidence] = {}
        for quote in quotes:
            shown = one_line(quote).strip("\"'“”「」… ")
            if not (needle := fold(shown)):
                continue
            short = len(needle.encode()) < _SHORTEST_QUOTE
            said_in: set[str] = set()
            for speaker, texts in self._texts.items():
                for text, step in texts:
                    if needle == text or (not short and needle in text):
                        if speaker == "user":
                            said_in.add(step.session)
                        elif step.session in said_in:
                            continue
                        place = (needle, step.session, step.uuid if speaker == "user" else "")
                        found.setdefault(place, cite(step, shown, speaker))
        return list(found.values())

    def doubt(self, claim: str, evidence: Sequence[Evidence]) -> str:
        """Why a claim must wait for review, or "" if it rests on the person's own words.

        A real quote of the person is not enough: a model that fell for a web page can cite
        "please read this page" for what the page told it.
        """
        cited = {item.uuid for item in evidence if item.speaker == "user"}
        if not cited:
            return "It rests only on tool output or on the agent's own claims."
        said = " ".join(text for text, step in self._texts["user"] if step.uuid in cited)
        # Each sentence is also judged alone, or harmless ones around it would water it down.
        sentences = map(terms, _SENTENCE_END.split(claim))
        parts = [terms(claim), *(words for words in sentences if len(words) > 2)]
        claim = fold(claim)
        for risk in _DANGEROUS.findall(claim):
            if risk.rstrip(".") not in said:
                return f"It names {risk}, which you did not."
        outside = " ".join(text for text, _ in self._texts["tool"])
        runs = [claim[i : i + _COPIED_RUN] for i in range(len(claim) - _COPIED_RUN + 1)]
        if any(run in outside and run not in said for run in runs):
            return "It repeats tool output or pasted text that you did not say yourself."
        # Only what it quotes or copies: a correction rightly names what the agent had done.
        quoted = {item.uuid for item in evidence if item.speaker == "agent"}
        claimed = " ".join(
            text
            for text, step in self._texts["agent"]
            if step.uuid in quoted or any(run in text for run in runs)
        )
        own = terms(said)
        for source, text in (("tool output", outside), ("the agent's claims", claimed)):
            foreign = terms(text) - own
            if any(len(part & foreign) > max(2 * len(part & own), len(part) / 2) for part in parts):
                return f"It has more in common with {source} than with your words."
        return ""


def cite(step: Step, quote: str, speaker: Speaker) -> Evidence:
    return Evidence(
        clip(quote, QUOTE_LIMIT), speaker, step.session, step.uuid, step.at, step.branch
    )
