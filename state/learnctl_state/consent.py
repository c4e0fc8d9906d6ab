"""Whether transcripts may be read. A command that only looks does not allow that.

`install`, `start`, `daemon` and `run-now` give it, and `uninstall` takes it back. The time from
then until it is given again is a gap, and what happened in a gap is never read.
"""

from typing import Literal

import msgspec
from msgspec import Struct

from learnctl_protocol.errors import refusing
from learnctl_protocol.paths import Paths, make_private
from learnctl_state.files import FileState, write_state


class Consent(Struct, frozen=True):
    state: Literal["unasked", "given", "withdrawn"] = "unasked"
    gap_since: float | None = None
    gaps: tuple[tuple[float, float], ...] = ()

    @property
    def is_given(self) -> bool:
        return self.state == "given"

    def covers(self, at: float) -> bool:
        in_a_gap = self.gaps and any(start <= at < end for start, end in self.gaps)
        return self.is_given and not in_a_gap

    def given(self, now: float) -> "Consent":
        closed = () if self.gap_since is None else ((self.gap_since, now),)
        return Consent("given", None, self.gaps + closed)

    def withdrawn(self, now: float) -> "Consent":
        return Consent("withdrawn", now if self.is_given else self.gap_since, self.gaps)

    @property
    def file(self) -> FileState:
        return FileState(msgspec.json.encode(self) + b"\n", 0o600)


def read(paths: Paths) -> Consent:
    try:
        return msgspec.json.decode(paths.consent.read_bytes(), type=Consent)
    except (FileNotFoundError, NotADirectoryError):
        # Format 1 had no such file, and read transcripts for as long as it had a database.
        return Consent("given" if paths.database.exists() else "unasked")
    except (OSError, msgspec.DecodeError):
        return Consent()


def save(paths: Paths, consent: Consent) -> None:
    make_private(paths.data)
    if not paths.consent.exists() or consent != read(paths):
        with refusing("write", paths.consent, "`learnctl doctor` checks the disk and permissions."):
            write_state(paths.consent, consent.file)


def give(paths: Paths, now: float) -> None:
    save(paths, read(paths).given(now))
