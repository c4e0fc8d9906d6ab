"""The lines of an instruction that hold the very path or command of a mistake."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnctl_learning.lessons.nearness import rule
from learnctl_learning.mistakes.mistake import Mistake

_LINE_LIMIT = 1000


class Cause(NamedTuple):
    number: int
    line: str
    mended: str


def causes(mistake: Mistake, text: str) -> Iterator[Cause]:
    """The lines of an instruction that hold the mistake's old path or command.

    There are none unless the sessions agree on a replacement that needs no approval. A line that
    warns against something, or that already has the replacement, is no cause.
    """
    cure = mistake.cure
    if not (cure and cure.old) or cure.risk or cure.old not in text:
        return
    if mistake.example.is_about_a_path:
        in_prose = in_block = rf"(?<![\w./-])(?:\./)?({re.escape(cure.old)})(?![\w/-]|\.\w)"
        if cure.old.isalpha():  # it may be an ordinary word
            in_prose = in_block = rf"`({re.escape(cure.old)})/?`"
    elif mistake.example.folder == ".":
        in_prose = rf"(?<!\w)`({re.escape(cure.old)})(?= |`)"
        in_block = rf"^\s*(?:\$ )?({re.escape(cure.old)})(?!\S)"
    else:
        return
    is_code = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip("\r")
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        found = len(line) < _LINE_LIMIT and re.search(in_block if is_code else in_prose, line)
        if found and cure.new not in line and not rule(line).rules_out:
            yield Cause(number, line, line[: found.start(1)] + cure.new + line[found.end(1) :])
