"""Telling that a prompt asks to have something remembered, and the fact that it becomes."""

import re

from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.redaction import redact
from learnctl_learning.text import fingerprint, slug

# Hiragana or an auxiliary straight after 覚えて makes another form of it: 覚えてる？, 覚えて無い.
# ほしい runs on into a noun (覚えてほしい事がある), and って quotes (覚えて、って言ったよね).
_ASKS = re.compile(
    r"\s*(?:remember\s*[:：]"
    r"|覚えて(?:おいて|置いて|おけ|おくこと)?"
    r"(?:\s*(?:ください|下さい|(?:ほしい|欲しい)(?:です)?(?!\w)))?[ねよ]?"
    r"(?![\u3041-\u309f?？]|[居下置欲頂貰戴呉無来行][\u3041-\u309f])"
    r"[\s:：、。,.!！ー〜～]*+(?!って|と言))",
    re.IGNORECASE,
)
_QUESTION = ("?", "？", "ますか", "ですか", "ましたか", "ませんか", "っけ", "かな")


def asked(prompt: str) -> str:
    """What to remember, or "". It ends at a blank line, after which the task may go on."""
    found = _ASKS.match(prompt)
    text = re.split(r"\n\s*\n", prompt[found.end() :].strip())[0].strip() if found else ""
    return "" if text.rstrip("。").endswith(_QUESTION) else text


def fact(words: str) -> Lesson:
    """Its id is only a suggestion."""
    text = inert_line(redact(words))
    name = slug(text, 40)
    if not text.isascii() or not name:
        name = f"{slug(text, 24) or 'fact'}-{fingerprint(text)[:6]}"
    return Lesson(id=name, kind="fact", text=text, stated=True, source="remember")
