"""How alike two short rules are, as far as their words show it with no model.

`same` and `reversal` are acted on, so they need every word to agree. Anything less is only `near`.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from learnctl_learning.text import NEGATIONS, overlap, terms, word_set

Nearness = Literal["same", "reversal", "near", "apart"]

_NEAR, _NEAR_IF_OPPOSED = 0.7, 0.4
_WORD = re.compile(r"(?<!\S)--?\w[\w-]*|[=!]==?|[ァ-ヺ][ァ-ヺー]+|[一-鿿]+|[^\W_ぁ-ー一-鿿]+[+#]*")
_MARKS = re.compile(r"[`\"“”「」]|\*(?!\.\w)|[.,;:!](?!\S)|[、。]|^\s*[-+]\s")
_CLAUSE = re.compile(r"[,;:.!](?!\S)|[、。]|\s[-–—]\s|\bbut\b", re.IGNORECASE)
_RULES_OUT_WHAT_FOLLOWS = re.compile(
    rf"\b(?:no longer|{NEGATIONS})\b|(?<=\S) over (?=\S+$)|不要|禁止使用",
    re.IGNORECASE,
)
_RULES_OUT_WHAT_PRECEDES = re.compile(
    r"([^はで]*?)\s*(?:ではなく|でなく|じゃなく|の代わりに|のかわりに|より)"
)
_DENIES = re.compile(
    r"(?<![少危必])(?:ない|ないで(?:ください)?|ないこと|ません|禁止|ず|不可|だめ|ダメ)\s*$"
)
_MUST = re.compile(r"(?:なければ|なくては|ないと|なきゃ)(?:な[らり]|いけ|だめ|ダメ)\w*\s*$")
_TIE = re.compile(
    r"\b(?:(?P<place>to|into|in|on|at|for)|from|by|with|or|if)\b|から|まで"
    r"|[a-z0-9]+_[a-z0-9_]+|[<>=!~^*]+|\.\./",
    re.IGNORECASE,
)
_I_DO = re.compile(r"\W*[Ii]\b(?! (?:do ?n[o'’]t )?(?:prefer|use)\b)")
_FILLER = word_set("use using prefer always please 使 使用 必 常 禁止")


class Rule(NamedTuple):
    plain: str
    wants: tuple[str, ...]
    rules_out: tuple[str, ...]
    words: frozenset[str]
    ties: tuple[tuple[str, ...], tuple[str, ...]]
    """The linking words and signs, such as `from`, `or` and `<`, in each of those two parts."""
    of_the_person: bool
    """It says what the person does ("I push"), which may well be forbidden to the agent."""


def nearness(one: str, other: str) -> Nearness:
    a, b = rule(one), rule(other)
    shared = a.words & b.words
    agree = (a.wants, a.rules_out, a.ties) == (b.wants, b.rules_out, b.ties)
    if a.plain == b.plain or (a.wants and a.rules_out and agree):
        return "same"
    if not shared:
        return "apart"
    opposed = _opposed(a, b)
    if opposed and (a.words, _ties(a)) == (b.words, _ties(b)) and _is_plain_reversal(a, b):
        return "reversal"
    alike, swapped = overlap(a.words, b.words), len(shared) > 1 and _swaps_one_word(a, b)
    return "near" if swapped or alike >= (_NEAR_IF_OPPOSED if opposed else _NEAR) else "apart"


def differ(one: str, other: str) -> bool:
    """Whether they may well not both be true: they are near, and neither just says more."""
    if (found := nearness(one, other)) != "near":
        return found == "reversal"
    a, b = rule(one), rule(other)
    return _opposed(a, b) or not (_is_part(a, b) or _is_part(b, a))


def resembles(one: str, other: str) -> bool:
    """Whether they are likely to be one rule in two wordings, and not one wording of two rules."""
    a, b = rule(one), rule(other)
    shared, fewest = len(a.words & b.words), min(len(a.words), len(b.words))
    return shared > 3 and shared >= _NEAR * fewest and not (_swaps_one_word(a, b) or _opposed(a, b))


def says(sentence: str, text: str, trigger: str = "") -> bool:
    """Whether a sentence has all of a rule in it, and no condition that the rule lacks."""
    said, wanted = rule(sentence), rule(text)
    if not wanted.words <= said.words:
        return said.plain == wanted.plain
    if nearness(sentence, text) == "same":
        return True
    more = said.words - wanted.words - rule(trigger).words
    return (
        len(wanted.words) > 1
        and len(more) <= len(wanted.words) // 4
        and not _opposed(said, wanted)
        and _in_order(wanted, said)
        and _ties(wanted) <= _ties(said)
    )


@lru_cache(maxsize=1024)
def rule(text: str) -> Rule:
    text = unicodedata.normalize("NFKC", text)
    wanted: list[str] = []
    ruled_out: list[str] = []
    for clause in _CLAUSE.split(text):
        clause = _MARKS.sub("", clause)
        if _DENIES.search(clause) and not _MUST.search(clause):
            ruled_out.append(_DENIES.sub("", clause))
            continue
        ruled_out += _RULES_OUT_WHAT_PRECEDES.findall(clause)
        before, *after = _RULES_OUT_WHAT_FOLLOWS.split(_RULES_OUT_WHAT_PRECEDES.sub(" ", clause))
        wanted.append(before)
        ruled_out += after
    pro, contra = " ".join(wanted), " ".join(ruled_out)
    wants, rules_out = tuple(_words(pro)), tuple(_words(contra))
    plain = "".join(map(_folded, _MARKS.sub(" ", text).split()))
    ties = _ties_in(pro), _ties_in(contra)
    return Rule(
        plain, wants, rules_out, frozenset(wants + rules_out), ties, bool(_I_DO.match(text))
    )


def _swaps_one_word(a: Rule, b: Rule) -> bool:
    return len(a.words - b.words) == 1 and len(b.words - a.words) == 1


def _ties_in(text: str) -> tuple[str, ...]:
    """People put one preposition of place for another, so those count as one."""
    return tuple("in" if each["place"] else _folded(each[0]) for each in _TIE.finditer(text))


def _ties(found: Rule) -> set[str]:
    return {tie for side in found.ties for tie in side}


def _is_part(part: Rule, whole: Rule) -> bool:
    if part.words == whole.words:
        return _in_order(part, whole) and part.ties == whole.ties
    return part.words < whole.words and _ties(part) <= _ties(whole)


def _opposed(a: Rule, b: Rule) -> bool:
    def only(these: tuple[str, ...], those: tuple[str, ...]) -> set[str]:
        return set(these) - set(those)

    return bool(
        only(a.wants, a.rules_out) & only(b.rules_out, b.wants)
        or only(a.rules_out, a.wants) & only(b.wants, b.rules_out)
    )


def _is_plain_reversal(a: Rule, b: Rule) -> bool:
    """One denies what the other says, or each rules out what the other asks for."""
    if a.rules_out and b.rules_out:
        return bool(set(a.rules_out) & set(b.wants)) and bool(set(b.rules_out) & set(a.wants))
    same_words = a.wants + a.rules_out == b.wants + b.rules_out
    return same_words and a.of_the_person == b.of_the_person


def _in_order(part: Rule, whole: Rule) -> bool:
    pairs = ((part.wants, iter(whole.wants)), (part.rules_out, iter(whole.rules_out)))
    return all(word in rest for words, rest in pairs for word in words)


def _words(text: str) -> list[str]:
    words = (word for word in map(_folded, _WORD.findall(text)) if word not in _FILLER)
    return [re.sub(r"(?<=[a-z]{2}[^su])s$", "", word) for word in words if _has_content(word)]


def _has_content(word: str) -> bool:
    return bool(terms(word)) or word.endswith("=")


def _folded(word: str) -> str:
    return word if word.startswith("-") or "_" in word.strip("_") else word.casefold()
