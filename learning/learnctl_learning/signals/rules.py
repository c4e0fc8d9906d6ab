"""Telling, with no model, that the person lays down a rule for later sessions."""

import re

from learnctl_learning.steps.steps import Step
from learnctl_learning.text import fold, terms

_READ_CHARACTERS = 1000
_LONGEST_RULE = 200

_FROM_NOW_ON = r"from now on|going forward|moving forward|next time"
_FROM_NOW_ON_JAPANESE = r"今後[はも、]|これから[はも]|次回?から|以後|二度と|毎回"
_HINT = re.compile(
    rf"\b(?:{_FROM_NOW_ON}|always|never|in (?:the )?future|every time|keep in mind"
    r"|remember (?:to|that|this)|in this (?:repo|project)|we (?:use|prefer|don.t|do not)"
    rf"|(?:claude|agents)\.md)|{_FROM_NOW_ON_JAPANESE}|今後|必ず|常に|いつも|禁止|再発|覚え[てと]"
    r"|このプロジェクトでは|ルール|[总總]是|永[远遠]|以[后後]|每次|[记記]住|不要再|[别別]再"
)
_OPENERS = r"(?:\w+[,:] |(?:and|also|but|so|please|remember to) )*"
_PLAIN_RULE = re.compile(
    rf"{_OPENERS}(?:(?:{_FROM_NOW_ON}),? (?!i\b|we(?:'ll| will| can))"
    r"|(?:(?:you|we) (?:should |must )|we )?(?:always|never) "
    r"(?!mind|been|nice|good|seen|the|an?|\w+(?:ed|ing|s)\b))"
    r"|.+ from now on\W*$"
    rf"|.*(?:{_FROM_NOW_ON_JAPANESE}).+(?:[てで](?:ください|下さい|ほしい|欲しい)?|こと|ように"
    r"|お願い(?:します)?)[ねよ]?\W*$"
)
_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


def hints_at_rule(text: str) -> bool:
    """Whether a text may lay down a rule. That is often wrong, so it only chooses what is read."""
    return bool(_HINT.search(fold(text[:_READ_CHARACTERS])))


def may_lay_down_rule(step: Step) -> bool:
    return step.spoken and hints_at_rule(step.text)


def plain_rule(message: str) -> str:
    """The first sentence that plainly lays down a rule, as it was typed, or "".

    A long message is a task's description or a paste, and its "always" is about that task.
    """
    if len(message) > _READ_CHARACTERS or not hints_at_rule(message):
        return ""
    for sentence in map(str.strip, _SENTENCE_END.split(_NOT_THEIR_WORDS.sub("\n", message))):
        stands_alone = len(terms(sentence)) > 1 and len(sentence) <= _LONGEST_RULE
        if (
            stands_alone
            and not sentence.endswith(("?", "？"))
            and _PLAIN_RULE.match(fold(sentence))
        ):
            return sentence
    return ""
