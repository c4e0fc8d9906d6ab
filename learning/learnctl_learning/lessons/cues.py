"""The telling words of a text, in a form in which synonyms, and English and Japanese, meet."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.text import fold, terms

_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_RUN = re.compile(rf"([{_HAN}\u3041-\u30fa\u30fc]+)|[^\W_{_HAN}\u3040-\u30ff]{{2,}}")
_UNKNOWN = re.compile(rf"([{_HAN}]+)|[ァ-ヺ][ァ-ヺー]+")
_OF_THE = re.compile(r"\b(\w+) (?:on|of) (?:the|this) (\w+)(?=(?: (\w+))?)")
_KATAKANA = re.compile("[ァ-ヺ]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|(?<![su])s)$")
_TAIL = re.compile(r"(?<=[a-z]{3})(?:e|ie?|y)$|(?<=([a-z]))\1$|ー$")
_LONGEST_WORD = 12
_VAGUE = terms(
    "about after again all also always any anything asked asks been before being could did didn "
    "doesn doing don each every get go had how instead just let like ll may more must need "
    "needed needs never no not now ok okay one only other out over project same some something "
    "still such sure than thanks them they thing things think those up use used user uses using ve "
    "want wants was way were what where whenever while why work working would yes "
    "時 際 前 後 使 使用 場合 必 必要 今 何 方 願 下 行 思 求 プロジェクト "
    "的 请 这个 一下 我们 可以 时候"
)


class Glossary(NamedTuple):
    ideas: dict[str, str]
    """The cue for a Japanese word, or for the stems of one or two English ones."""
    weak: frozenset[str]
    """The cues that say little by themselves."""
    telling: frozenset[str]
    implied: dict[str, list[str]]


@cache
def glossary() -> Glossary:
    ideas: dict[str, str] = {}
    implied: dict[str, list[str]] = {}
    marked: dict[str, set[str]] = defaultdict(set)
    for line in Path(__file__).with_name("concepts.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            words, _, more = (part.split() for part in line.lstrip("~!").partition(">"))
            cue = _stem(words[0])
            marked[line[0]].add(cue)
            if more:
                implied[cue] = [*map(_stem, more)]
            for word in words:
                ideas[" ".join(map(_stem, word.split("_"))) if word.isascii() else word] = cue
    return Glossary(ideas, frozenset(marked["~"]), frozenset(marked["!"]), implied)


def cues(text: str) -> list[str]:
    """The cues of a text, in order."""
    found: list[str] = []
    ideas, previous, kept = glossary().ideas, "", 0
    for match in _RUN.finditer(_OF_THE.sub(_as_compound, fold(text))):
        word = "" if match[1] else match[0]
        if phrase := word and ideas.get(f"{_stem(previous)} {_stem(word)}"):
            found[kept:], word = [phrase], ""
        else:
            kept = len(found)
            found += _of_japanese_or_chinese(match[1]) if match[1] else _of_word(word)
        previous = word
    return found


def _as_compound(found: re.Match[str]) -> str:
    """`comments on the PR` are PR comments, but `a page of the test site` is no test page."""
    return found[0] if _of_word(found[3] or "") else f"{found[2]} {found[1]}"


def _of_word(word: str) -> list[str]:
    if word in _VAGUE or word.isdigit() or not terms(word):
        return []
    return [glossary().ideas.get(_stem(word), _stem(word))]


def _of_japanese_or_chinese(run: str) -> list[str]:
    """The longest known words. Of the rest, hiragana is grammar, and Han characters go in pairs."""
    found: list[str] = []
    ideas, at, done = glossary().ideas, 0, 0
    while at < len(run):
        ends = range(min(len(run), at + _LONGEST_WORD), at, -1)
        end = next(
            (end for end in ends if run[at:end] in ideas and _is_word(run, at, end, done)), 0
        )
        if end:
            found += [*_of_unknown(run[done:at]), ideas[run[at:end]]]
            done = end
        at = end or at + 1
    return found + _of_unknown(run[done:])


def _is_word(run: str, start: int, end: int, done: int) -> bool:
    """Whether this is a word, and not a piece of one: 作 of 操作, or ログ of プログラム."""
    before, after = run[max(done, start - 1) : start], run[end : end + 1]
    if end - start == 1:
        return not re.search(f"[{_HAN}]", before + after)
    short = end - start < 4 and _KATAKANA.match(run[start])
    return not (short and _KATAKANA.search(before))


def _of_unknown(text: str) -> list[str]:
    words: list[str] = []
    for match in _UNKNOWN.finditer(text):
        run = match[0]
        words += [run[i : i + 2] for i in range(len(run) - 1 or 1)] if match[1] else [run]
    return [_stem(word) for word in words if word not in _VAGUE]


@lru_cache(maxsize=2048)
def _stem(word: str) -> str:
    return _TAIL.sub("", _ENDING.sub("", word))
