"""Telling that a prompt asks to have something remembered, and the fact that it becomes."""

import re

from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.lesson import Lesson, name_for
from learnctl_learning.redaction import redact
from learnctl_learning.text import terms

_POLITELY = r"(?:\s*(?:ください|下さい|(?:ほしい|欲しい)(?:です)?(?!\w)))?[ねよ]?"
_EVERYWHERE = r"(?:everywhere|globally|(?:for|in)\s+(?:all|every)\s+(?:my\s+)?projects?)"
_EVERYWHERE_JA = r"(?:(?:全|全ての|すべての|どの)プロジェクト(?:共通)?でも?|グローバルに)"
# Hiragana or an auxiliary straight after 覚えて makes another form of it: 覚えてる？, 覚えて無い.
# ほしい runs on into a noun (覚えてほしい事がある), and って quotes (覚えて、って言ったよね).
_FIRST = re.compile(
    rf"\s*(?:(?:please\s+)?remember(?:\s+this)?(?P<everywhere>\s+{_EVERYWHERE})?\s*[:：]"
    rf"|(?:これ[をは]?|今後のために)?(?P<everywhere_ja>{_EVERYWHERE_JA}、?)?"
    rf"(?:覚えて(?:おいて|置いて|おけ|おくこと)?|覚えと(?:いて|け)){_POLITELY}"
    r"(?![\u3041-\u309f?？]|[居下置欲頂貰戴呉無来行][\u3041-\u309f])"
    r"[\s:：、。,.!！ー〜～]*+(?!って|と言))",
    re.IGNORECASE,
)
_FOR_LATER = r"(?:\s+(?:for\s+(?:next\s+time|later|the\s+future|future\s+\w+)|from\s+now\s+on))"
_SOFTENED = r"(?:(?:please|pls|also|and|btw|ok|okay|oh|just|always|I (?:want|need) you to),?\s+)*"
_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]"
_PAST = (
    r"(?:\w*[^\We]ed|agreed|was|were|(?:had|did|have|has)(?:n['’]t)?|told|said|made|saw|ran|wrote"
    r"|got|went|found|broke|spoke|left|built|took|came|met|sent|thought|chose|spent|lost|gave)\b"
)
# With no "that", it takes a clause in the present: "we deploy on Fridays", "the API is slow".
_HOLDS_NOW = (
    rf"(?:we|i)\s+(?:(?:just|already|also|only|never|always|\w+ly)\s+(?=\w+\s))*+(?!{_PAST})\w+\S*\s"
    r"|(?:the|our|my|this)\s+(?:(?!(?:we|i|you|that|which|wh\w+)\b)[\w./`-]+\s+){1,3}"
    r"(?:is|are|must|should|can['’]?t|uses|needs)\s"
)
# "Remember that bug", "remember when" and "remember to" are about the past, or about this task.
_IN_A_SENTENCE = re.compile(
    rf"(?:^|(?<=[.!\n]))\s*{_SOFTENED}remember{_FOR_LATER}?"
    r"(?:\s+that\s+(?=(?:we|i|you|the|our|my|this|it|there|all|every|no|in|for)\b"
    r"|(?:(?!(?:we|i|you)\b)\S+\s+){1,4}(?:is|are|must|should|has|have|can['’]?t|\w+s)\s)"
    rf"|,?\s+(?:to\s+)?(?=(?:always|never)\s)|,?\s+(?={_HOLDS_NOW}))"
    rf"(?P<fact>[^\n]+?(?:{_END}(?=\s|$)|$))",
    re.IGNORECASE | re.MULTILINE,
)
_LAST = re.compile(
    rf"(?:[.!]|\s[-–—]|,)\s+{_SOFTENED}remember(?:\s+(?:that|this)){_FOR_LATER}?[.!\s]*$"
    r"|(?:(?:だ|である)?(?:という|って)?こと[をは]?|の[をは]|だ?(?:と|って)|[。、\s]"
    r"|(?P<reason>だから|ですから|から|なので|ので|なんで|んで))[、\s]*"
    rf"(?:(?:これ|それ)[をは]?、?)?(?:覚えて(?:おいて|置いて)?|覚えと(?:いて|け)|記憶して(?:おいて)?){_POLITELY}"
    r"[。!！\s]*$",
    re.IGNORECASE,
)
_QUESTION = ("?", "？", "ますか", "ですか", "ましたか", "ませんか", "っけ", "かな")
_POINTS_ELSEWHERE = re.compile(
    r"(?:[こそあ][れの]|今|さっき|上記|以[上下])\w{0,4}|(?:that|this|it)\b\S*(?: \S+){1,3}",
    re.IGNORECASE,
)
# 「本番は読み取り専用だから」 has a subject or an object.
# 「後で使うから」 and 「大事だから」 only say why it is worth remembering.
_ONLY_A_REASON = re.compile(r"(?:[こそ]れは)?[^はがをもA-Za-z]*")
_ASSENT = terms(
    "yes yeah no ok okay right exactly correct good great nice perfect much better very really "
    "looks sounds job work well done thanks thank 了解です 完璧です 正解です"
)
_REACH = 2000  # a request is not looked for deep in a pasted text


def asked(prompt: str) -> str:
    """What to remember, or "". It ends at a blank line, after which the task may go on."""
    if found := _FIRST.match(prompt):
        text = _paragraph(prompt[found.end() :])
    elif "emember" not in prompt.lower() and "覚え" not in prompt and "記憶" not in prompt:
        return ""
    elif found := _LAST.search(opening := _paragraph(prompt[:_REACH])):
        text = re.split(rf"{_END}\s+|[。\n]", opening[: found.start()].rstrip("。"))[-1]
        says_nothing = len(terms(text)) < 2 or terms(text) <= _ASSENT
        if found["reason"] and _ONLY_A_REASON.fullmatch(text):
            says_nothing = True
        text = "" if says_nothing or _POINTS_ELSEWHERE.fullmatch(text) else text
    else:
        found = _IN_A_SENTENCE.search(opening)
        text = found["fact"] if found and not _is_quoting(opening[: found.start("fact")]) else ""
    return "" if text.rstrip("。").endswith(_QUESTION) else text.strip()


def is_for_all_projects(prompt: str) -> bool:
    found = _FIRST.match(prompt)
    return bool(found and (found["everywhere"] or found["everywhere_ja"]))


def fact(words: str) -> Lesson:
    """The lesson that these words become. Its id is only a suggestion."""
    text = inert_line(redact(words))
    return Lesson(
        id=name_for(text) or "fact", kind="fact", text=text, stated=True, source="remember"
    )


def _is_quoting(text: str) -> bool:
    """Whether it ends inside a quotation or a block of code, whose words are not the person's."""
    in_a_reply = text.rpartition("\n")[2].startswith(">")
    unclosed = text.count("```") % 2 or text.count('"') % 2 or text.count("“") > text.count("”")
    return in_a_reply or bool(unclosed)


def _paragraph(text: str) -> str:
    return re.split(r"\n\s*\n", text.strip())[0].strip()
