"""The paths, scripts and skills that an instruction file names, and its lines without them.

A false alarm costs more than a miss. So a line that may mean something which is not there yet, or
is known to be gone, is passed over.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from learnctl_learning import frontmatter, markdown
from learnctl_learning.text import terms

Kind = Literal["path", "npm", "make", "skill"]

_LINE_LIMIT = 1000
_SHORT = 8  # terms. A longer sentence says more than where something is, and only loses its link
_NEED_NOT_EXIST = re.compile(
    r"\b(?:remov|delet|deprecat|renam|replac|creat|generat|sav(?:e|ing)|writ(?:e|ing|ten)|output"
    r"|legacy|former|previous|old\b|no longer|used to|never|not\b|instead|example|e\.g\.|such as"
    r"|like\b|if\b|optional|planned|todo|will\b|put\b|go(?:es)? (?:in|to))|n['’]t\b"
    r"|削除|廃止|旧|以前|作成|生成|保存|出力|例|予定|場合|あれば|ない|禁止|删除|创建|如果",
    re.IGNORECASE,
)
_PATH = re.compile(
    r"(?<![\w/.:~$@<>{}*\\=-])@?(?:\./)?((?:\.?[\w-]+[\w.-]*/)*\.?[\w-]+(?:\.[\w-]+)*/?)"
    r"(?![\w/*{<\[$…-]|\.[\w.*{<])",
    re.ASCII,
)
_OPENED_BY = re.compile(
    r"(?:\]\(|\b(?:bash|sh|python3?|node|tsx|ruby|source|[Ss]ee|[Rr]ead|[Rr]un) `?)$", re.ASCII
)
_STAND_IN = re.compile(r"(?i)path/to|foo|xxx|yyyy|name|your|\bmy[-_]|sample|example")
_CODE = re.compile(r"`([^`]+)`")
_SCRIPTS: dict[Kind, re.Pattern[str]] = {
    "npm": re.compile(r"\b(?:p?npm run |pnpm (?=[\w-]+:))(\w[\w:-]*\w)(?!\S)", re.ASCII),
    "make": re.compile(r"^\s*(?:\$ )?make (\w[\w-]*)\s*(?:$|#|\w+=)", re.ASCII),
}
_SKILL = re.compile(
    r"(?<![^\s`(（「])/([a-z][\w:-]*\w)(?![\w/]|\.\w)"
    r"|(?<![\w-])([a-z][\w:-]*)`? ?(?:skill\b|スキル)",
    re.ASCII,
)
_SENTENCE_START = re.compile(r"(?<=[.!?] )(?=[A-Z`*])|(?<=。)")


class Reference(NamedTuple):
    kind: Kind
    name: str
    number: int
    """Of the line, from 1."""
    line: str
    opened: bool
    """The line has it read or run, so it has to be there."""
    alone: bool
    """Its line can go without leaving half of something."""
    in_code: bool


def find(text: str) -> Iterator[Reference]:
    document = frontmatter.split(text)
    lines = [line.rstrip("\r\n") for line in frontmatter.lines(document.body)]
    offset = len(frontmatter.lines(text)) - len(lines) + 1
    lead = ""
    for block in markdown.blocks(document.body):
        own, fenced = lines[block.start : block.end], block.type in ("fence", "code_block")
        for number, line in enumerate(own if block.type != "html_block" else (), block.start):
            # In a paragraph, the words that excuse a name may be on the next line.
            context = " ".join(own) if block.type in ("paragraph", "list_item") else line
            prose = _PATH.sub(
                lambda found: "" if {*"/."} & {*found[1]} else found[0], context[:5000]
            )
            introduction = lead if fenced else ""
            if len(line) > _LINE_LIMIT or _NEED_NOT_EXIST.search(f"{introduction} {prose}"):
                continue
            single = sum(bool(each.strip()) for each in own) == 1 and block.type != "heading"
            alone = single or (block.type == "table" and number > block.start)
            alone |= fenced and "\\" not in "".join(own)
            for kind, name, opened in _named(line, fenced):
                yield Reference(kind, name, number + offset, line, opened, alone, fenced)
        lead = lead if fenced else " ".join(own)[-200:]


def without(gone: Reference) -> str:
    """Its line without the sentence that names it. Unchanged if more than that would be lost."""
    marker = markdown.LIST_MARKER.match(gone.line)
    start, whole = marker[0] if marker else "", gone.in_code or gone.line.lstrip().startswith("|")
    rest = gone.line[len(start) :]
    sentences = [rest] if whole else _SENTENCE_START.split(rest)
    going = [each for each in sentences if gone.name in each]
    if len(terms(" ".join(going).replace(gone.name, ""))) > _SHORT and not gone.in_code:
        return re.sub(
            rf"\[([^]]*)\]\((?:\./)?{re.escape(gone.name)}(?:#[^)]*)?\)", r"\1", gone.line
        )
    others = [name for each in going for _, name, _ in _named(each, gone.in_code)]
    others += [span for each in going for span in _CODE.findall(each)]
    if not gone.alone or any(gone.name not in name and name not in gone.name for name in others):
        return gone.line
    kept = "".join(each for each in sentences if each not in going).strip()
    return start + kept if kept else ""


def renamed(gone: Reference, name: str) -> str:
    return re.sub(
        rf"(?<![\w-]){re.escape(gone.name)}(?![\w-])", lambda _: name, gone.line, flags=re.A
    )


def _named(line: str, fenced: bool) -> Iterator[tuple[Kind, str, bool]]:
    for found in _PATH.finditer(line):
        name, before = found[1], line[: found.start()]
        is_file = bool(re.search(r"\w\.[a-z]\w{0,4}$", name))
        if "/" in name or (is_file and (before.endswith(("`", "](")) or found[0] != name)):
            used = _OPENED_BY.search(before) or name.endswith(".sh")
            imported = found[0].startswith("@") and name.endswith(".md")
            yield "path", name, is_file and bool(used or imported) and not _STAND_IN.search(name)
    for code in [line] if fenced else _CODE.findall(line):
        for kind, pattern in _SCRIPTS.items():
            yield from ((kind, name, True) for name in pattern.findall(code) if "cd " not in code)
    yield from (("skill", typed or called, False) for typed, called in _SKILL.findall(line))
