"""What the rule for nameless secrets finds of random keys, and hides of ordinary sessions.

Usage: python -m bench.redaction FOLDER_OF_TRANSCRIPTS [--show]
"""

import base64
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from learnctl_learning.redaction import redact
from learnctl_learning.redaction.rules import NAMELESS

KEYS = 20_000
# Of a record, what can never be stored: thinking, its signature, and images.
_UNREAD = ("signature", "thinking", "source")


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from (s for key, each in value.items() if key not in _UNREAD for s in strings(each))
    elif isinstance(value, list):
        yield from (s for each in value for s in strings(each))


def messages(folder: Path) -> Iterator[str]:
    for path in folder.rglob("*.jsonl"):
        for line in path.read_bytes().split(b"\n"):
            try:
                yield from strings(json.loads(line)["message"]["content"])
            except (ValueError, LookupError, TypeError):
                continue


def main(folder: Path, show: bool) -> None:
    source = random.Random(1)
    for size in (24, 30, 48):
        keys = [base64.b64encode(source.randbytes(size)).decode() for _ in range(KEYS)]
        found = sum(key not in redact(f"use {key} there") for key in keys)
        print(f"random keys of {len(keys[0])} characters: {found / KEYS:.1%} found")
    pattern, long, hidden = re.compile(NAMELESS.pattern, re.ASCII), set(), {}
    for text in messages(folder):
        for match in pattern.finditer(text):
            long.add(match[1])
            if NAMELESS.confirm(match[1], match):
                hidden[match[1]] = text[max(0, match.start() - 30) : match.start() + 70]
    print(f"of {len(long):,} different long strings in the sessions, {len(hidden):,} are hidden")
    for context in hidden.values() if show else ():
        print(f"  {context!r}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--show" in sys.argv)
