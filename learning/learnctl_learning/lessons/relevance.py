"""Whether a lesson bears on a prompt.

A wrong hint costs more than a missing one, so words in common are not enough. One sentence of the
prompt must hold most of an instinct's trigger, close together, or be largely about what the
lesson says.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from learnctl_learning.lessons.lesson import LINE_LIMIT, Lesson
from learnctl_learning.text import fold, terms

Cues = frozenset[str]
Sentence = list[str]
"""Its cues in order."""

_OF_TRIGGER = 0.75
_OF_LONG_TRIGGER = 0.66
_GAPS = 2
_ALIKE = 0.5
_FEWEST_SHARED = 2
_FIRST_SENTENCES, _LAST_SENTENCES = 4, 2
_LONGEST_SENTENCE = 240

_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_SENTENCE_END = re.compile(r"[\n。！？；]|[.!?;](?=\s|$)")
_WORD = re.compile(rf"([{_HAN}]+)|[ァ-ヺ][ァ-ヺー]+|[^\W_{_HAN}\u3040-\u30ff]{{2,}}")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|(?<![su])s)$")
_TAIL = re.compile(r"(?<=[a-z]{3})(?:e|ie?|y)$|(?<=([a-z]))\1$|ー$")
_MAKE = "+"
"""Stands for every verb of making: people who "write" tests also "add" them."""
_MAKING = "add create make write 作 作成 書 追加 写 添加 创建 新增"
_EVERYDAY = (
    "add answer bash branch build change class code command comment commit constant define "
    "dependency edit error export file finish fix format function git implement import install "
    "lint message modify module name new package push reply repository respond response run script "
    "search shell start task test type update variable "
    "コード コマンド コミット コメント ファイル テスト メッセージ ブランチ エラー パッケージ "
    "インストール ビルド クラス 関数 変数 編集 変更 実行 実装 修正 回答 返答 作業 依存 新"
)
_VAGUE = terms(
    "about after again all also always any anything asked asks been before being could did didn "
    "doesn doing don each every get go had how instead just let like ll may more must need "
    "needed needs never no not now ok okay one only other out over project same some something "
    "still such sure than thanks them they thing things think those up use used user uses using ve "
    "want wants was way were what where whenever while why work working would yes "
    "時 際 前 後 使 使用 場合 必 必要 今 何 方 願 下 行 思 見 確認 プロジェクト "
    "的 请 这个 一下 我们 可以 时候"
)


class Profile(NamedTuple):
    trigger: Cues
    says: list[Cues]
    """In its own language, and in English."""

    @property
    def shares(self) -> dict[str, float]:
        """Each cue, with the largest part that it makes up of the trigger or of a wording."""
        parts = sorted([self.trigger, *self.says], key=len, reverse=True)
        return {cue: 1 / len(part) for part in parts for cue in part if cue != _MAKE}


def profile(lesson: Lesson) -> Profile:
    parts = (lesson.trigger, lesson.text, lesson.key)
    trigger, text, key = (frozenset(_cues(part[:LINE_LIMIT])) for part in parts)
    return Profile(trigger, [trigger | text, key])


def is_everyday(trigger: str) -> bool:
    """Whether it names only what an agent does in any task, so that no prompt would mention it."""
    return set(_cues(trigger)) <= set(_cues(_EVERYDAY))


def sentences(prompt: str) -> list[Sentence]:
    """A long prompt says what it wants at its start or its end."""
    parts = [part for part in _SENTENCE_END.split(prompt) if part.strip()]
    del parts[_FIRST_SENTENCES:-_LAST_SENTENCES]
    return [found for part in parts if (found := _cues(part[:_LONGEST_SENTENCE]))]


def relevance(lesson: Profile, prompt: list[Sentence]) -> float:
    """From 0.5 to 1 for a match, and otherwise 0."""
    best = 0.0
    for sentence in prompt:
        words = frozenset(sentence)
        if _held(lesson.trigger, words):
            width = len(lesson.trigger) + _GAPS
            near = (frozenset(sentence[i : i + width]) for i in range(len(sentence)))
            best = max(best, *(_held(lesson.trigger, each) for each in near))
        for said in lesson.says:
            if (common := _size(said & words)) >= _FEWEST_SHARED:
                alike = common / (_size(said) * _size(words)) ** 0.5
                best = max(best, alike if alike >= _ALIKE else 0)
    return best


def _held(trigger: Cues, words: Cues) -> float:
    shared = _size(trigger & words)
    needed = _OF_LONG_TRIGGER if shared >= _FEWEST_SHARED else _OF_TRIGGER
    return shared / _size(trigger) if shared >= max(1, needed * _size(trigger)) else 0


def _cues(text: str) -> list[str]:
    """The stems of telling words. Hiragana is grammar, and Han characters go in pairs."""
    words: list[str] = []
    for match in _WORD.finditer(fold(text)):
        run = match[0]
        words += [run[i : i + 2] for i in range(len(run) - 1 or 1)] if match[1] else [run]
    return [cue for word in words if (cue := _cue(word))]


@lru_cache(maxsize=2048)
def _cue(word: str) -> str:
    if _stem(word) in _MAKING_STEMS:
        return _MAKE
    return "" if word in _VAGUE or word.isdigit() or not terms(word) else _stem(word)


def _stem(word: str) -> str:
    return _TAIL.sub("", _ENDING.sub("", word))


def _size(found: Cues) -> float:
    """In words. Pairs overlap, so two Han characters count as one word wherever they stand."""
    han = [cue for cue in found if "\u3400" <= cue[0] <= "\u9fff"]
    return len(found) - len(han) + len(set("".join(han))) / 2 - (_MAKE in found) / 2


_MAKING_STEMS = frozenset(map(_stem, _MAKING.split()))
