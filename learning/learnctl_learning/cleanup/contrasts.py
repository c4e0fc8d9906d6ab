"""Sentences that share their words and still differ: opposites, amounts, and which is which."""

import re

from learnctl_learning.cleanup import marks
from learnctl_learning.cleanup.marks import cues

_NUMERALS = "one two three four five six seven eight nine ten"
_ALTERNATIVES = [
    (
        cues("under|below|less|fewer|at most|up to|max(?:imum)?|within", "[<≤]|以[下内]|未満|最大"),
        cues("over|above|more|greater|at least|min(?:imum)?", "(?<![-=])[>≥]|以上|超|最[小低]"),
    ),
    (cues("on|enabl[a-z]+|true", "有効|オン"), cues("off|disabl[a-z]+|false", "無効|オフ")),
    (
        cues("(?:add|allow|accept|keep|includ)[a-z]*", "追加|許可|残す|含め"),
        cues("(?:remov|delet|deny|reject|block|exclud)[a-z]*", "削除|拒否|消す|除外"),
    ),
    (cues("first", "最初|先頭"), cues("last", "最後|末尾")),
    (cues("and|both", "かつ|および|両方"), cues("or|either", "または|もしくは|どちらか")),
    (cues("all|every|each", "すべて|全て"), cues("some", "一部")),
    tuple(map(cues, _NUMERALS.split(), "一二三四五六七八九十")),
]
_REVERSERS = [
    cues("(?:skip|omit|ignor|stop|forget)[a-z]*", "省略|省く|無視|スキップ"),
    re.compile("~~"),
]
_SIGNED = re.compile(r"(?<![^\s(=])-\d+|[a-z0-9]+[+#]+(?![a-z0-9])")
_AMOUNT = re.compile(r"(?<![a-z0-9.:/-])(\d+(?:[.,]\d+)*)[ -]?([a-z]+|[\u4e00-\u9fff])")
_RELATIONS = [
    *(
        re.compile(rf"(?<![a-z])(?:{word}) ([^,]*)")
        for word in ("before", "after", "over|than", "to|into", "from", "if|when", "then")
    ),
    *(re.compile(rf"(?<![^、])([^、]*?){word}") for word in ("前", "後", "より", "から")),
]


def differ(sentence: str, kept: str) -> bool:
    """Both come from `marks.sentences`. `kept` may say more."""
    for sides in _ALTERNATIVES:
        before, after = ({cue for cue in sides if cue.search(text)} for text in (sentence, kept))
        if before - after and after - before:
            return True
    return (
        any(bool(cue.search(sentence)) != bool(cue.search(kept)) for cue in _REVERSERS)
        or _changes_a_sign(sentence, kept)
        or _changes_a_unit(sentence, kept)
        or any(_swaps(relation, sentence, kept) for relation in _RELATIONS)
    )


def _changes_a_sign(sentence: str, kept: str) -> bool:
    """As from -1 to 1, from 3.11+ to 3.11, or from C++ to C#."""
    before, after = (set(_SIGNED.findall(text)) for text in (sentence, kept))
    return any(
        each.strip("+#-") in sentence and each.strip("+#-") in kept for each in before ^ after
    )


def _changes_a_unit(sentence: str, kept: str) -> bool:
    before, after = (
        {(number, unit) for number, word in _AMOUNT.findall(text) for unit in marks.words(word)}
        for text in (sentence, kept)
    )
    return bool({number for number, _ in before - after} & {number for number, _ in after - before})


def _swaps(relation: re.Pattern[str], sentence: str, kept: str) -> bool:
    """As from "lint before tests" to "tests before lint"."""

    def sides(text: str) -> tuple[set[str], set[str]]:
        governed = marks.words(" ".join(relation.findall(text)))
        rest = marks.words(relation.sub(" ", text))
        return governed - rest, rest - governed

    (governed, rest), (now_governed, now_rest) = sides(sentence), sides(kept)
    return bool(governed & now_rest and rest & now_governed)
