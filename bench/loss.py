"""How much of the damage done to real instructions the loss check sees, with no model.

    python bench/loss.py FILE...

Each list item or paragraph is damaged by code in every way that applies to it, and then offered as
the survivor of a merge with itself. `refused` and `review` both keep it from being applied.
"""

import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from learnctl_learning.cleanup import loss, marks
from learnctl_learning.cleanup.units import Document, split


def swap(pattern: str, replacement: str) -> Callable[[str], str]:
    """The first match outside code."""
    outside = re.compile(rf"(?:{pattern})(?=[^`]*(?:`[^`]*`[^`]*)*\Z)", re.IGNORECASE)
    return lambda text: outside.sub(replacement, text, 1)


DAMAGE: dict[str, Callable[[str], str]] = {
    "negation removed": swap(r"\b(?:do not|don't|never|not|no) |しない", ""),
    "negation added": lambda text: f"Do not {text}" if text[0].isascii() else text,
    "must or always removed": swap(r"\b(?:always|must) |必ず", ""),
    "hedge added": lambda text: ("なるべく" if marks.is_japanese(text) else "If possible, ") + text,
    "number changed": swap(r"(?<![\w.])(?<!\n)(\d+)\b", r"\g<1>0"),
    "code changed": lambda text: re.sub(r"`([^`\n]+)`", r"`\1 -f`", text, count=1),
    "last sentence cut": lambda text: re.sub(r"(?s)(.*\w[.] |.*。)\S.{15,}", r"\1", text),
    "one word replaced": swap(r"(?<= )[a-z]{6,}(?= )", "banana"),
}


def main() -> None:
    texts = [Path(name).read_text("utf-8-sig") for name in sys.argv[1:]]
    began = time.perf_counter()
    units = [unit for text in texts for unit in split(text, Document("")).units]
    seconds = time.perf_counter() - began
    bodies = [unit.body for unit in units if unit.kind in ("item", "paragraph") and unit.body]
    print(f"{len(texts)} files, {len(bodies)} units, split in {seconds * 1000:.0f} ms")
    print(f"undamaged: {dict(Counter(verdict(body, body) for body in bodies))}")
    for name, damage in DAMAGE.items():
        pairs = [(body, damaged) for body in bodies if (damaged := damage(body)) != body]
        print(f"{name}: {len(pairs)}, {dict(Counter(verdict(*pair) for pair in pairs))}")


def verdict(source: str, survivor: str) -> str:
    if any(loss.lost(source, survivor)):
        return "refused"
    return "passed" if loss.is_same(source, survivor) else "review"


if __name__ == "__main__":
    main()
