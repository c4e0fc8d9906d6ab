"""Telling that a person's message says the agent's work, claim or proposal is wrong or unwanted.

Rules that this module keeps:

- Cues add up, each counted once. They come from the person's own words (not from code, quotes or
  what was pasted, nor from a case that they only suppose), from how the message arrived, and
  from how the agent answered it.
- The aim is to wake a model or catch a person's eye, so a miss costs as much as a false alarm.
"""

import re
import unicodedata

from learnctl_learning.signals.phrases import patterns
from learnctl_learning.signals.rules import hints_at_rule
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import fingerprint

THRESHOLD = 0.5
CLEAR = 1.0
"""From this weight on, most messages are corrections beyond argument, and fit to be quoted."""

_OPENING, _CLOSING = 400, 150  # people object first or last; the middle of a long message is data
_REPLY_OPENING = 120
_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|https?://\S+|\n>[^\n]*", re.DOTALL)
_TOKEN = re.compile(r"[a-z0-9]+|[,?]|[.!:;](?!\S)|[\n—]")
_STOPS = dict.fromkeys("!:;\n—", ".")
_WORD = re.compile(r"\w+")
_PADDING = {"no", "nope", "please", "again", "i", "said", "told", "you", "a", "the", "here", "just"}
# "Retry if it fails" reports no failure, "go on where you left off" blames nobody, and the 不 of a
# Chinese yes-or-no question denies nothing.
_SUPPOSED = {
    True: re.compile(
        r" (?:(?<!sure )if(?! i )|whether|case where|where you|(?<![.?,] )when (?:the|an?))"
        r"(?: \w+){1,8}"
    ),
    False: re.compile(r"如果[^,。]{0,12}|[^\n、,。]{0,6}場合|([能要对對好行用可会會])不\1"),
}
_CJK = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def wording(text: str) -> dict[str, float]:
    """The cues in a person's words, with their weights."""
    text = _NOT_THEIR_WORDS.sub(" it ", text)
    if len(text) > _OPENING + _CLOSING:
        text = f"{text[:_OPENING]} … {text[-_CLOSING:]}"
    return _cues(text, reply=False)


def teaches(step: Step) -> bool:
    """Whether a message plainly corrects the agent, or may lay down a rule."""
    if step.kind == "feedback" or hints_at_rule(step.text):
        return True
    return step.kind in ("prompt", "queued") and sum(wording(step.text).values()) >= THRESHOLD


def weight(step: Step, *, interrupted: bool) -> float:
    """How strongly a message that follows the agent's work reads as a correction of it."""
    total = sum(wording(step.text).values())
    if len(step.text) > _OPENING + _CLOSING:
        total -= 0.25  # weak cues turn up by chance in any long text
    if step.kind == "feedback":
        total += 1.0
    elif step.kind in ("answer", "command"):
        total -= 0.5  # an option that the agent worded itself, or a skill's arguments
    elif interrupted:
        total += 0.5
    elif step.edited or step.kind == "queued":
        total += 0.25
    return total


def admission(reply: str) -> float:
    """What the agent's reply adds to the weight of the message that it answers."""
    return sum(_cues(reply[:_REPLY_OPENING], reply=True).values())


def key(words: str) -> str:
    """Equal for one correction said again. Order is kept: "uv, not pip" is not "pip, not uv"."""
    return fingerprint(" ".join(w for w in _WORD.findall(words.lower()) if w not in _PADDING))


def _cues(text: str, *, reply: bool) -> dict[str, float]:
    text = unicodedata.normalize("NFKC", text).lower().strip()
    tokens = _TOKEN.findall(text.replace("'", "").replace("’", ""))
    forms = {True: f" ^ . {' '.join(map(_STOPS.get, tokens, tokens))} . "}
    if not text.isascii() and _CJK.search(text):
        forms[False] = "\n" + text.replace("\n", "。") + "。"
    if not reply:
        forms = {english: _SUPPOSED[english].sub("", form) for english, form in forms.items()}
    return {
        cue.name: cue.weight
        for english, form in forms.items()
        for cue, pattern in patterns(reply=reply, english=english)
        if pattern.search(form)
    }
