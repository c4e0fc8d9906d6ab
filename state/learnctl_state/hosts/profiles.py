"""The agents' folders that learnctl reads and serves. `install` adds one, `uninstall` removes it.

One that was removed stays in the file, so that it comes back as private as it was, and so that
the time in between is never read.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.steps.steps import CLAUDE_CODE, CODEX, HostName
from learnctl_learning.text import decode
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state import consent
from learnctl_state.consent import Consent
from learnctl_state.files import FileState, write_state

TITLES: dict[HostName, str] = {CLAUDE_CODE: "Claude Code", CODEX: "Codex"}
_HISTORY: dict[HostName, tuple[str, ...]] = {
    CLAUDE_CODE: ("projects",),
    CODEX: ("sessions", "archived_sessions"),
}


class Profile(Struct, frozen=True):
    agent: HostName
    folder: str
    private: bool = False
    """Its sessions are followed for mistakes, and nothing of it is shown to a model."""
    login: bool = False
    """`claude-cli` was told to use this one's."""
    consent: Consent = Consent("given")
    variables: dict[str, str] = {}
    """What told Claude Code its login and its provider, in the shell that added it. No secret."""

    @property
    def path(self) -> Path:
        return Path(self.folder)

    @property
    def active(self) -> bool:
        return self.consent.is_given

    @property
    def title(self) -> str:
        home = Path.home()
        short = f"~/{self.path.relative_to(home)}" if home in self.path.parents else self.folder
        return f"{TITLES[self.agent]} ({short})"

    @property
    def history(self) -> list[Path]:
        return [Path(os.path.realpath(f"{self.folder}/{name}")) for name in _HISTORY[self.agent]]

    def roots(self) -> Iterator[Path]:
        """Where its transcripts really are: a folder among them may be a link to one elsewhere."""
        yield from (tops := self.history)
        for top in tops:
            with suppress(OSError), os.scandir(top) as found:
                links = [each.path for each in found if each.is_symlink() and each.is_dir()]
                yield from (Path(link).resolve() for link in sorted(links))

    def is_at(self, folder: Path) -> bool:
        return self.path.resolve() == folder.resolve()


def usual(paths: Paths) -> dict[HostName, Profile]:
    """The profile of each host that this environment means, installed or not."""
    folders = {CLAUDE_CODE: paths.claude, CODEX: paths.codex}
    return {agent: Profile(agent, str(folders[agent])) for agent in TITLES}


def of_claude_code(known: Sequence[Profile]) -> list[Profile]:
    return [each for each in known if each.agent == CLAUDE_CODE]


def read(paths: Paths) -> list[Profile]:
    """In the order in which they were added. Refuses if the file is damaged."""
    try:
        return msgspec.json.decode(decode(paths.profiles.read_bytes()), type=list[Profile])
    except (FileNotFoundError, NotADirectoryError):
        return [Profile(CLAUDE_CODE, str(paths.claude))]
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        hint = "Correct it, or remove it and run `learnctl install` for each profile."
        raise Refusal(f"Cannot read {paths.profiles}: {why}.", hint) from None


def active(paths: Paths) -> list[Profile]:
    return [each for each in read(paths) if each.active]


def withheld(known: Sequence[Profile]) -> list[Profile]:
    """The profiles of which nothing goes to a model: private ones, and removed ones.

    If all were removed, that was an `uninstall`. Nothing is sent then anyway, and `install` picks
    them all up again.
    """
    in_use = any(each.active for each in known)
    return [each for each in known if each.private or (in_use and not each.active)]


def allow_reading(paths: Paths, now: float) -> None:
    """Give consent to read, for commands such as `start` that do not install.

    If no profile is active, the one that this shell means is activated.
    """
    consent.give(paths, now)
    known = read(paths)
    if not any(each.active for each in known):
        here = Profile(CLAUDE_CODE, str(paths.claude))
        old = next((each for each in known if each.is_at(here.path)), here)
        new = replace(old, consent=old.consent.given(now))
        known = [*known, new] if old is here else [new if each is old else each for each in known]
        write_state(paths.profiles, file_of(known))


def file_of(profiles: Sequence[Profile]) -> FileState:
    return FileState(msgspec.json.format(msgspec.json.encode(profiles)) + b"\n", 0o600)


def owner(profiles: Sequence[Profile], transcript: str) -> Profile | None:
    """The profile that holds a transcript. Of several, an active and private one wins."""
    path = os.path.realpath(transcript.replace("\0", ""))
    for each in sorted(profiles, key=lambda each: (not each.active, not each.private)):
        if any(f"{path}/".startswith(os.path.join(root, "")) for root in each.roots()):
            return each
    return None
