"""A large history for benchmarks, made by repeating the corpus with fresh ids."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from learnctl_state.transcripts import transcript_file

_UUID_START = re.compile(rb"(?<=\")[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)")


def build(corpus: Path, root: Path, size: int) -> list[Path]:
    """Write at least `size` bytes of transcripts, subagents' among them."""
    files, written = [], 0
    for copy, source, data in _copies(corpus):
        if written >= size:
            break
        target = root / f"{source.parent.name}-{copy}" / source.name
        target.parent.mkdir(parents=True, exist_ok=True)
        written += target.write_bytes(data)
        files.append(target)
    os.sync()  # or the measurement would wait for this data to reach the disk
    return files


def _copies(corpus: Path) -> Iterator[tuple[int, Path, bytes]]:
    sources = map(Path, transcript_file.find(corpus / "transcripts"))
    pieces = {source: _UUID_START.split(source.read_bytes()) for source in sources}
    for copy in count():
        for source, parts in pieces.items():
            yield copy, source, (b"%08x" % copy).join(parts)
