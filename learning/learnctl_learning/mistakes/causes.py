"""The lines of an instruction that lead the agent into a mistake, and how each would be mended."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.mistakes.stumble import Remedy
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, outermost

_SPAN = re.compile(r"`([^`\n]+)`")
_WARNS = re.compile(
    r"(?i)\b(?:not|never|no longer|don't|doesn't|avoid|instead of|rather than|removed|fails)\b"
    r"|ない|ません|禁止|不要|不存在"
)
_LINE_LIMIT = 1000


class Cause(NamedTuple):
    number: int
    line: str
    mended: str
    """Empty if nothing is known to put in its place."""


def causes(mistake: Mistake, text: str) -> Iterator[Cause]:
    """A line that warns against the mistake, or that already has its remedy, is no cause."""
    remedy, subject = mistake.remedy, mistake.shown.subject
    if remedy and remedy.kind == "instead":
        remedy = None
    if remedy and remedy.kind == "step" and remedy.gist.split(" && ")[0] in text:
        return
    in_block = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip("\r")
        in_block ^= line.lstrip().startswith(("```", "~~~"))
        if len(line) > _LINE_LIMIT or (not in_block and _WARNS.search(line)):
            continue
        if mistake.shown.is_about_a_path:
            mended = _with_path(line, subject, remedy) if mistake.shown.cause == "no_path" else None
        elif mistake.shown.cause == "no_skill":
            mended = _with_skill(line, subject, remedy)
        elif mistake.shown.tool == "Bash" and mistake.shown.cause not in ("astray", "pattern"):
            mended = _with_command(line, remedy.old if remedy else subject, remedy, in_block)
        else:
            return
        if mended is not None and mended != line:
            yield Cause(number, line, mended)


def _with_path(line: str, path: str, remedy: Remedy | None) -> str | None:
    """The line may leave out the first folders, so long as two parts of the path remain."""
    parts = path.split("/")
    for start in range(max(1, len(parts) - 1)):
        named = "/".join(parts[start:])
        if named not in line:
            continue
        is_a_word = named.isalpha()
        before, after = ("`", "/?`") if is_a_word else (r"(?<![\w./-])(?:\./)?", r"(?![\w-]|\.\w)")
        if found := re.search(f"{before}({re.escape(named)}){after}", line):
            if remedy is None:
                return ""
            new = remedy.new.rstrip("/").removeprefix(path.removesuffix(named))
            return line[: found.start(1)] + new + line[found.end(1) :]
    return None


def _with_skill(line: str, name: str, remedy: Remedy | None) -> str | None:
    quoted = re.escape(name)
    found = re.search(rf"(?<![\w/.])/({quoted})(?![\w/:-])|`({quoted})` (?:skill|スキル)", line)
    if found is None or remedy is None:
        return found and ""
    start, end = found.span(found.lastindex or 0)
    return line[:start] + remedy.new.partition("=")[2] + line[end:]


def _with_command(line: str, failed: str, remedy: Remedy | None, in_block: bool) -> str | None:
    wanted = failed.split()
    if not wanted or wanted[0] not in line or (remedy and remedy.kind == "sandbox"):
        return None
    for code in [line.strip().removeprefix("$ ")] if in_block else _SPAN.findall(line):
        for command in outermost(code):
            if _is_instance(command, wanted) and (in_block or len(command.words) > 1):
                typed = " ".join(command.typed)
                if remedy is None:
                    return ""
                if remedy.kind == "prefix" and remedy.gist in code:
                    return None
                return line.replace(typed, _cured(command.typed, remedy), 1)
    return None


def _is_instance(command: Command, wanted: list[str]) -> bool:
    """It has these words in order. A number in the mistake stands for any placeholder."""
    words = iter(word.partition("=")[0] if roles.is_flag(word) else word for word in command.words)
    patterns = [re.sub(r"\bN\b", "[^/]+", re.escape(word)) for word in wanted]
    return command.words[:1] == (wanted[0],) and all(
        any(re.fullmatch(pattern, word) for word in words) for pattern in patterns
    )


def _cured(typed: tuple[str, ...], remedy: Remedy) -> str:
    if remedy.kind == "step":
        return f"{remedy.new} && {' '.join(typed)}"
    if remedy.kind == "dropped":
        rest = [word for word in typed[1:] if not (roles.is_flag(word) or word[0].isdigit())]
        return " ".join(typed[typed.index(rest[0], 1) :] if rest else typed)
    old, new = remedy.old.split(), remedy.new.split()
    rest, words = list(typed), iter(old)
    for word in words:
        same = (each for each in rest if each.partition("=")[0] == word or each == word)
        if (found := next(same, None)) is None:
            return " ".join(typed)  # it is written with placeholders, which only a person can mend
        rest.remove(found)
    return " ".join([*new, *rest])
