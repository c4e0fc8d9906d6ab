"""What a skill's frontmatter says, parsed once for each version of the file."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from learnctl_learning import frontmatter
from learnctl_learning.text import clip, one_line
from learnctl_state.files import read_text, text_fault

_HEADER_LIMIT = 64 * 1024
_LISTING_LIMIT = 1536  # what Claude Code shows the model of a description


class Header(NamedTuple):
    name: str = ""
    description: str = ""
    """As the model is shown it."""
    delegated: bool = False
    """It runs in a subagent."""
    fault: str = ""
    """Why the file is no text."""


def header(main: Path) -> Header:
    try:
        found = os.stat(main)
    except OSError:
        return Header()
    return _read(main, found.st_ctime_ns, found.st_size)


@lru_cache(maxsize=2048)
def _read(main: Path, changed: int, size: int) -> Header:
    if fault := text_fault(main):
        return Header(fault=fault)
    document = frontmatter.split(read_text(main, _HEADER_LIMIT))
    description = document.text("description") or document.body.lstrip().partition("\n")[0]
    listed = clip(one_line(description.lstrip("# ")), _LISTING_LIMIT)
    return Header(document.text("name"), listed, document.text("context") == "fork")
