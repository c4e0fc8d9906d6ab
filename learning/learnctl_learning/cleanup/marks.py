"""What code can see of a text's meaning, in English and Japanese: literals, words and force."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from learnctl_learning.text import NEGATIONS, fold, one_line, terms, word_set

SPAN = re.compile(r"!?(?<!`)(`++)((?:(?!\n\n).)+?)(?<!`)\1(?!`)", re.DOTALL)
IMPORT = re.compile(r"(?<![A-Za-z0-9\\`])@[\w~./-]*[\w/]")
_FENCE = re.compile(r"(?ms)^ *(`{3,}+|~{3,}+)[^`\n]*\n(.*?)(?:^ *\1|\Z)")
_ROW = re.compile(r"(?m)^ *\|.*")
_LINK = re.compile(r"\]\(([^)\s]+)|([a-z][a-z0-9+]{1,15}://[!#-&(*-;=?-~]*[\w/])", re.ASCII)
_TOKEN = re.compile(r"[\w~$*./\\:=%+-]+", re.ASCII)
_IS_LITERAL = re.compile(r"[/\\_$]|\.[A-Za-z]|^--?[A-Za-z]")
_NO_LITERAL = frozenset({"e.g", "i.e", "and/or", "/"})
_NUMBER = re.compile(r"(?<![A-Za-z\d])v?(\d+(?:[.,:/-]\d+)*)")
_NESTED_MARKER = re.compile(r"(?m)^ *(?:[-*+>]|\d+[.)]) +")
_SENTENCE_END = re.compile(r"(?<=[.!?])[*_]*\s+|[。！？;；]|\n(?= *(?:[-*+]|\d+[.)]) |\n)")
_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_JAPANESE_WORD = re.compile("[\u4e00-\u9fff]|[\u30a1-\u30fa\u30fc]{2,}")
_ENDING = re.compile(r"(?<=\w{3})(?:ation|ing|ed|es|ly|(?<!s)s|e)$|(?<=\w\w)(?:ies|ied|y)$")


def cues(english: str, japanese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z])|{japanese}")


FORCES = {
    "must or always": cues(
        "must(?! not)|always|required|mandatory|ha(?:ve|s) to",
        "必ず|常に|必須|なければ(?:なら|なり|いけ)",
    ),
    "never": cues(
        "never|must not|mustn't|forbidden|prohibited|banned|under no circumstances",
        "禁止|厳禁|絶対|決して|[てで]は(?:いけ|なら|なり)",
    ),
    "only": cues("only|solely|exclusively", "のみ|だけ|に限"),
    "exception": cues("unless|except", "ただし|以外|を除[きくい]|ない限り"),
    "before": cues("before|prior to|ahead of", "前"),
    "after": cues("after|afterwards", "後|[てで]から"),
}
HEDGE = cues(
    "try to|may(?! not)|might|usually|generally|normally|ideally|preferably|optional(?:ly)?"
    "|consider|sometimes|(?:if|when|where)(?:ever)? (?:possible|convenient|practical|you can)",
    "できれば|なるべく|できるだけ|可能なら|可能であれば|基本的に|原則|任意|[てで]も(?:よい|良い|いい)",
)
MILD = cues("should|prefer|recommended", "推奨|望ましい|[方う]が(?:よい|良い|いい)")

# A negation covers what follows it in English, and what comes before it in Japanese.
_FORWARD = rf"{NEGATIONS}|none|nor|neither|without|doesnt"
_BACKWARD = (
    r"(?<![a-z])(?:forbidden|prohibited|banned|not (?:allowed|permitted))(?![a-z])"
    r"|(?<![少危])(?:ない|なく(?!て[はも])|なかっ)|ません|(?<![必ま])ず(?![つれら])"
    r"|(?<=[るすくぐつぶむう])な(?!\w)|(?<![みこ])[な無]し(?![^\Wでにの])|控え[るて]"
    r"|禁止|厳禁|不可(?!欠)|不要|避け|やめ|ダメ|(?<![a-z])ng(?![a-z])|の代わりに"
)
_NEGATION = re.compile(rf"({_BACKWARD})|(?<![a-z-])(?:{_FORWARD})(?![a-z-])|[❌🚫]")
_OBLIGATION = re.compile("なければ(?:なら|なり|いけ)(?:ない|ません)")
_CLAUSE_END = re.compile(r"[、()—→]| - |, (?=use|prefer|run|and|so)|\b(?:but|because)\b")
_LIGHT = word_set(
    "use used using also both each every all any either make sure ensure then than too just "
    "such well was were been being they them those instead e g etc again "
    "remember note important need how what why way get let via per about "
    "使 用 行 下 場 合 時 際 必 要"
)


class Literal(NamedTuple):
    kind: str
    text: str


def literals(text: str) -> set[Literal]:
    """The commands, paths, links and numbers in a text, which an edit must keep exactly."""
    found = {
        Literal("line of code", line.strip())
        for fence in _FENCE.finditer(text)
        for line in fence[2].split("\n")
        if line.strip()
    }
    text = _FENCE.sub(" ", text)
    rows = (" | ".join(map(one_line, row.strip(" |").split("|"))) for row in _ROW.findall(text))
    found |= {Literal("table row", row) for row in rows if row.strip("|:- ")}
    found |= {
        Literal("shell line" if span[0][0] == "!" else "command", one_line(span[2]))
        for span in SPAN.finditer(text)
    }
    text = SPAN.sub(" ", text)
    found |= {Literal("import", name) for name in IMPORT.findall(text)}
    found |= {Literal("link", link[1] or link[2]) for link in _LINK.finditer(text)}
    found |= {Literal("checkbox", box.lower()) for box in re.findall(r"\[[ xX]\](?= )", text)}
    text = _NESTED_MARKER.sub("", _LINK.sub(" ", IMPORT.sub(" ", text)))
    for token in _TOKEN.findall(text := unicodedata.normalize("NFKC", text)):
        token = re.sub(r"^[*_]+(?=\w)|^\*\*", "", token.rstrip(".:*_"))
        if _IS_LITERAL.search(token) and token not in _NO_LITERAL:
            found.add(Literal("path or name", token))
    return found | {Literal("number", number) for number in _NUMBER.findall(text)}


def outside_code(text: str, change: Callable[[str], str]) -> str:
    parts, at = [], 0
    for span in SPAN.finditer(text):
        parts += [change(text[at : span.start()]), span[0]]
        at = span.end()
    return "".join([*parts, change(text[at:])])


def sentences(text: str) -> list[str]:
    """The sentences of a text's prose. A full stop inside code does not end one."""
    text = SPAN.sub(lambda span: re.sub(r"[.!?;]", " ", span[0]), _FENCE.sub("\n\n", text))
    return [fold(part).replace("’", "'") for part in _SENTENCE_END.split(text) if part.strip()]


@lru_cache(maxsize=128)
def words(text: str) -> set[str]:
    """Content words without their endings. In Japanese: each kanji, and each word in katakana."""
    text = fold(text).replace("’", "'")
    for cue in (*FORCES.values(), _NEGATION, HEDGE, MILD):
        text = cue.sub(" ", text)
    found = terms(_JAPANESE.sub(" ", text)) | {w.rstrip("ー") for w in _JAPANESE_WORD.findall(text)}
    return {re.sub(r"([a-z])\1$", r"\1", _ENDING.sub("", word)) for word in found - _LIGHT}


def forces(text: str) -> set[str]:
    prose = SPAN.sub(" ", fold(text))
    return {name for name, cue in FORCES.items() if cue.search(HEDGE.sub(" ", prose))}


def is_negative(text: str) -> bool:
    return any(negated for negated, _ in stances(text))


def is_japanese(text: str) -> bool:
    return bool(_JAPANESE.search(text))


def stances(text: str) -> Iterator[tuple[bool, set[str]]]:
    """Each stretch of words, and whether it is negated."""
    for sentence in sentences(text):
        # `--no-verify` and `if not x` negate nothing, though their words count.
        plain = SPAN.sub(lambda span: _NEGATION.sub(" ", span[0]), _OBLIGATION.sub(" ", sentence))
        for clause in _CLAUSE_END.split(plain):
            at, negated = 0, False
            for found in _NEGATION.finditer(clause):
                yield negated or bool(found[1]), words(clause[at : found.start()])
                at, negated = found.end(), not found[1]
            yield negated, words(clause[at:])
