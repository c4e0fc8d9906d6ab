"""Something that the person asks for again and again.

Everyday chores are known in any wording and in three languages. Any other request is known by its
content words, whatever their order and whichever numbers it names.
"""

import re
from collections import Counter
from collections.abc import Iterator

from learnctl_learning.signals.signal import Group, Signal, sighting
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, fingerprint, fold, one_line, terms

QUOTE_LIMIT = 200
_CHORE_LIMIT = 160  # in a longer message, a chore is not what is being asked for
_REQUEST_LIMIT = 240

_PR = r"(?<![a-z])(?:pr|pull.request|merge request)(?![a-z])"
_CHORES = {
    # The first that matches is the request: a pull request takes a commit and a push for granted.
    "Address the review comments": r"(?:address|fix|resolve) .{0,20}(?:review|pr) (?:comm|feedb)"
    r"|(?:レビュー|指摘).{0,20}(?:対応|修正)して|(?:处理|處理|修).{0,8}(?:review|审查|審查)",
    "Open a pull request": rf"\b(?:create|open|make|raise|submit|file|draft) (?:\w+ ){{0,3}}{_PR}"
    rf"|^{_PR}\W*(?:please)?$|(?:{_PR}|プルリク(?:エスト)?) ?[をも]? ?(?:作|出し|お願い)"
    rf"|(?:[开開发發提建]|建立|创建|提交)一?[个個]? ?{_PR}",
    "Update the changelog": r"(?:update|add .{0,20}to) (?:the )?changelog|changelog.{0,6}更新"
    r"|更新.{0,4}changelog",
    "Fix the lint errors": r"fix (?:\w+ ){0,2}lint|lint.{0,10}(?:直して|修正して)|修.{0,4}lint",
    "Fix the tests": r"fix (?:\w+ ){0,2}tests?\b|テスト.{0,4}(?:直して|修正して)"
    r"|修.{0,4}[测測][试試]",
    "Run the tests": r"\b(?:re-?)?run (?:\w+ ){0,2}tests\b|テスト.{0,3}(?:実行して|走らせ|回して)"
    r"|(?:跑|[运執][行]).{0,3}[测測][试試]",
    "Commit the changes": r"(?:^|[,.] |(?:please|you|and|then|now|s) )commit\b(?! message)"
    r"|コミット(?:を?して|お願い)|[帮幫]我 ?(?:commit|提交)|提交(?:一下|代码|吧)",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _CHORES.items()}
_ASSENT = terms(
    "yes yep yeah no ok okay sure thanks thank go ahead on continue proceed keep going good great "
    "looks sounds lgtm let s lets all both again try now just could would option sorry done fix "
    "お願いします 続けて 進めて 実行して 確認して 修正して 下さい 了解 大丈夫です "
    "好的 可以 继续 繼續 谢谢 謝謝 没问题 沒問題"
)


def asked(step: Step) -> Iterator[Signal]:
    if len(step.text) > _REQUEST_LIMIT:
        return
    quote = clip(one_line(step.text), QUOTE_LIMIT)
    if len(step.text) <= _CHORE_LIMIT:
        folded = fold(step.text)
        for name, pattern in _PATTERNS.items():
            if pattern.search(folded):
                yield sighting("request", step, name, name, quote)
                return
    words = {word for word in terms(step.text) - _ASSENT if not word[-1].isdigit()}
    if sum(map(len, words)) >= 4:
        yield sighting("request", step, fingerprint(" ".join(sorted(words))), quote, quote)


def usual_skill(group: Group) -> tuple[str, int] | None:
    """The skill that most often ran just before the request, and how often, if it did twice."""
    counts = Counter(signal.skill for signal in group.sightings if signal.skill)
    return next((pair for pair in counts.most_common(1) if pair[1] > 1), None)
