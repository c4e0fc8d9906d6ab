"""One failed call. Failures with the same key, in several sessions, make a mistake."""

from typing import Literal

from msgspec import Struct

from learnctl_learning.mistakes.risks import SANDBOX
from learnctl_learning.steps import errors
from learnctl_learning.steps.steps import CLAUDE_CODE, HostName

Cause = (
    errors.Kind
    | Literal[
        "refused",  # by a hook, a permission rule or a policy
        "astray",  # a relative path failed, as an earlier `cd` had left the shell in another folder
    ]
)


class Cure(Struct, omit_defaults=True):
    """One difference between a failed call and a later one that worked. It may be chance."""

    told: str
    """Such as "it worked without `--stat`". Sessions agree on a cure if these words are equal."""
    old: str = ""
    new: str = ""
    """If it replaces a path or the start of a command: what failed, and what worked."""
    risk: str = ""
    """Why a person must approve it, if one must."""
    portable: bool = False
    """It only swaps or drops a program, so it holds in any project."""


class Sequel(Struct, array_like=True):
    """A call that followed a failure."""

    tool: str
    call: str
    worked: bool


class Failure(Struct, omit_defaults=True, kw_only=True):
    session: str = ""
    uuid: str = ""
    at: float = 0.0
    read_at: float = 0.0
    """When it was stored."""
    host: HostName = CLAUDE_CODE
    branch: str = ""
    skill: str = ""
    """The one that was running."""
    key: str = ""
    """Equal for the same error, whichever file, argument or tool met it."""
    marks: list[str] = []
    """The fingerprints under which the person's decisions about its mistake are kept."""
    cause: Cause
    tool: str
    call: str
    """The whole call, as it was typed."""
    command: list[str] = []
    """The words of the one command that failed. Empty if the error does not show which did."""
    folder: str = "."
    """Where that command ran, from the top of the project."""
    blamed: str = ""
    """What the agent typed and the error names: a program, a flag, a path or an option."""
    error: str
    """The line of the output that names the error. It is for people, never for the agent."""
    output: str = ""
    words: str = ""
    """The few words of that line that an agent may be told, or the reason that a hook gave."""
    refused_by: str = ""
    unguarded: bool = False
    """It ran with the sandbox switched off."""
    of_machine: bool = False
    """It is caused by this machine's shell or programs, and not by the project."""
    wasted: int = 1
    """This call, and those that then met the same error."""
    sequels: list[Sequel] = []
    calls_left: int = 0
    """How many more of the agent's calls are searched for one that does the same job."""
    edited: bool = False
    """The agent has edited a file since."""
    worked: str = ""
    """The later call that did the same job, and worked."""
    worked_uuid: str = ""
    worked_at: float = 0.0
    cures: list[Cure] = []
    """How that call differed."""
    passed: bool = False
    """It worked unchanged, or after an edit. So the failure was chance, or part of the work."""

    @property
    def program(self) -> str:
        return self.command[0] if self.command else ""

    @property
    def is_about_a_path(self) -> bool:
        return self.cause in ("no_path", "is_folder")

    @property
    def was_put_right(self) -> bool:
        """Whether the error said what was wrong, and a changed call then worked."""
        return bool(self.cures) and self.cause not in ("other", "vague")

    @property
    def summary(self) -> str:
        """For people: the call that failed, and the one that put it right."""
        if self.was_put_right:
            return self.both_calls
        return f"{as_code(self.call)} {'was refused' if self.cause == 'refused' else 'failed'}"

    @property
    def both_calls(self) -> str:
        text = f"{as_code(self.call)} failed; {as_code(self.worked)} worked"
        return f"{text} with the sandbox off" if self.cures[0].risk == SANDBOX else text


def as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
