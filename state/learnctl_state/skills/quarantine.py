"""Putting a fork's files through the gate."""

import hashlib
from typing import NamedTuple

from learnctl_learning.skills import gate
from learnctl_learning.skills.files import MAIN, File
from learnctl_protocol.errors import Refusal
from learnctl_state.skills import folders, provenance
from learnctl_state.skills.provenance import Fork, Place, Record

_NOT_TEXT = f"{MAIN} is no longer saved as UTF-8, which is what the agent reads"


class Verdict(NamedTuple):
    record: Record
    reason: str = ""
    """Empty if the fork may serve."""
    hint: str = ""
    """What helps, where `skills restore` would not."""


def judge(place: Place) -> Verdict:
    record = Record()
    try:
        record = provenance.load(place)
        if record.fork is None or not (place.base / MAIN).is_file():
            raise provenance.damaged(place, f"Its record or base in {place.provenance} is gone.")
        lost = losses(place, record.fork)
    except Refusal as refusal:
        return Verdict(record, refusal.message.removesuffix("."), refusal.hint)
    except OSError as error:
        reason = f"cannot read {error.filename}: {error.strerror}"
        return Verdict(record, reason, "Check its owner and permissions.")
    waived = record.pinned and place.main.is_file() and lost.get(MAIN) != _NOT_TEXT
    return Verdict(record, "" if waived else "; ".join(lost.values()))


def losses(place: Place, fork: Fork) -> dict[str, str]:
    """Why a fork fails the gate, by file."""
    sizes = folders.sizes(place.path)
    data = place.main.read_bytes() if MAIN in sizes else b""
    # Most forks were only appended to, and hooks should not wait for those to be parsed.
    size = fork.sizes.get(MAIN, 0)
    intact = fork.copy.get(MAIN, "").endswith(hashlib.sha256(data[:size]).hexdigest())
    headings = [] if intact else fork.headings
    lost = gate.losses(fork.sizes, headings, sizes, data.decode(errors="replace"))
    if File(data).binary or (not File(data).utf8 and File((place.base / MAIN).read_bytes()).utf8):
        lost[MAIN] = _NOT_TEXT
    return lost
