"""Files of instincts as people share them: ECC's blocks, or a YAML list kept by hand.

Reading never raises. What cannot be read is named with its reason, and the rest is kept.
"""

import re
import warnings
from typing import NamedTuple

from learnctl_learning.lessons.lesson_file import read_header
from learnctl_learning.text import decode

FILE_LIMIT = 2**20
COUNT_LIMIT = 2000

_FENCE = re.compile(r"^[^\S\n]*---[^\S\n]*$", re.MULTILINE)
_OPENS_HEADER = re.compile(r"""^[^\S\n]*["']?(?:id|trigger)["']?[^\S\n]*:""", re.I | re.M)
_LIST = re.compile(r"^(?:instincts:|[ \t]*- +\w+:)", re.MULTILINE)


class Block(NamedTuple):
    place: str
    """Such as `line 12`."""
    header: dict[str, str]
    body: str


class Bundle(NamedTuple):
    blocks: list[Block]
    problems: list[str]


def read(data: bytes) -> Bundle:
    if len(data) > FILE_LIMIT:
        return Bundle([], [f"it is over the limit of {FILE_LIMIT // 2**20} MiB"])
    try:
        text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    except ValueError as error:
        return Bundle([], [str(error)])
    parts = _FENCE.split(text.replace("\n\ufeff", "\n"))  # as `cat` leaves it between files
    filled = [part for part in parts if re.search(r"^[^\S\n]*[^#\s]", part, re.MULTILINE)]
    is_list = len(filled) == 1 and _LIST.search(filled[0])
    is_block = is_list and re.search(r"^id:", filled[0], re.MULTILINE)
    bundle = _list(text) if is_list and not is_block else _blocks(parts)
    if not bundle.blocks and not bundle.problems:
        return Bundle([], ["it holds no instinct: one starts with an `id:` between two --- lines"])
    return bundle


def _blocks(parts: list[str]) -> Bundle:
    """ECC takes every `---` for the edge of a header. One that opens none is kept as a rule."""
    found: list[tuple[str, dict[str, str], list[str]]] = []
    problems = []
    line, after_header = 1 + parts[0].count("\n"), False
    for number, part in enumerate(parts[1:], 2):
        if after_header or not _OPENS_HEADER.search(part):
            after_header = False
            if found:
                found[-1][2].append(part)
        elif number == len(parts) or re.search(r"^## ", part, re.MULTILINE):
            problems.append(f"line {line}: this header has no closing --- line")
        else:
            after_header = True
            found.append((f"line {line}", read_header(part), []))
        line += part.count("\n")
    return Bundle([Block(at, header, "---".join(body)) for at, header, body in found], problems)


def _list(text: str) -> Bundle:
    from ruamel.yaml import YAML

    if len(re.findall(r"\bid:", text)) > COUNT_LIMIT:  # before the parser, which is slow
        return Bundle([], [f"it is over the limit of {COUNT_LIMIT:,} instincts"])
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = YAML(typ="base").load(text)  # every value stays text
    except Exception as error:  # Besides its own errors it lets through RecursionError and more.
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}: " if mark else ""
        return Bundle([], [f"{place}it is not valid YAML ({getattr(error, 'problem', error)})"])
    items = loaded.get("instincts") if isinstance(loaded, dict) else loaded
    bundle = Bundle([], [])
    for number, item in enumerate(items if isinstance(items, list) else (), 1):
        fields = {str(k).lower(): v for k, v in item.items()} if isinstance(item, dict) else {}
        action = fields.pop("action", "")
        if isinstance(action, list) and all(isinstance(step, str) for step in action):
            action = "\n".join(f"- {step}" for step in action)
        if action and isinstance(action, str):
            header = {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
            bundle.blocks.append(Block(f"item {number}", header, f"## Action\n{action}"))
        else:
            bundle.problems.append(f"item {number}: it has no `action:` text")
    return bundle
