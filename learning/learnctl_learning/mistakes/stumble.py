"""One failed call, and what got past it. Stumbles that recur make a mistake."""

from typing import Literal

from msgspec import Struct

from learnctl_learning.mistakes.errors import Cause
from learnctl_learning.transcripts.steps import CLAUDE_CODE, HostName

RemedyKind = Literal[
    "changed",  # another flag or program
    "options",  # other options for a tool
    "prefix",  # a wrapper, a variable or a folder in front of the same command
    "dropped",  # the same command without its wrapper
    "step",  # another command had to run first
    "sandbox",  # the same command with the sandbox off
    "instead",  # the sessions gave it up, and went on with another command
    "path",  # the path that does exist
]


class Remedy(Struct, omit_defaults=True):
    kind: RemedyKind
    old: str
    new: str
    """The difference, with just enough around it to be understood."""
    gist: str
    """Equal for the same remedy, whichever command needed it."""
    sure: bool = True
    """One sighting shows it. Otherwise it may be chance, and two sessions must agree on it."""
    risk: str = ""
    """Why a person must approve it, if one must."""
    portable: bool = False
    """It names nothing but programs and their flags, so it holds in any project."""
    starts: list[str] = []
    """Package runners with what each is to start: a download, unless the project has it."""
    worked: str = ""
    """The whole call."""
    uuid: str = ""
    at: float = 0.0


class Stumble(Struct, omit_defaults=True):
    session: str
    uuid: str
    at: float
    tool: str
    cause: Cause
    key: str
    """Equal for the same failure."""
    name: str
    """Equal for the same error, whatever the call. Empty if the error says too little."""
    subject: str
    """What the agent typed that is at fault: a path, a skill, or part of a command."""
    failed: str
    """The whole call."""
    error: str
    """The telling line of the output. It is outside text: for people, never for the agent."""
    words: str = ""
    """The little of that line which an agent may hear."""
    program: str = ""
    form: str = ""
    """The mistake is over once `program` works in this form."""
    definite: bool = False
    """The error blames what was typed or says what is missing, so it is no matter of chance."""
    machine: bool = False
    """It is the doing of this machine's shell or programs, and not of the project."""
    hidden: bool = False
    """The call counted as a success, as one behind a pipe does."""
    passed: bool = False
    """The same call then worked, by itself or after an edit. It was no mistake."""
    wasted: int = 1
    """This call, and those that were spent on getting past it."""
    remedy: Remedy | None = None
    skill: str = ""
    """The one that was running."""
    host: HostName = CLAUDE_CODE
    read_at: float = 0.0
    """When it was stored."""
    mark: str = ""
    """The fingerprint that it had in store format 1, which its id is made of."""

    @property
    def risk(self) -> str:
        return self.remedy.risk if self.remedy else ""

    @property
    def gist(self) -> str:
        """Equal for the same remedy. A risky one never joins a harmless one."""
        return f"{self.remedy.kind} {self.remedy.gist} {self.risk}" if self.remedy else ""

    @property
    def is_about_a_path(self) -> bool:
        """Its subject is a path, and not one that a step had yet to make."""
        made = self.remedy is not None and self.remedy.kind != "path"
        return self.cause in ("no_path", "is_folder") and not self.program and not made

    @property
    def is_of_host(self) -> bool:
        """It is the doing of one agent's tools, skills, shell or sandbox."""
        sandboxed = self.remedy is not None and self.remedy.kind == "sandbox"
        of_tool = self.tool != "Bash" and not self.is_about_a_path
        return of_tool or sandboxed or self.cause in ("astray", "forbidden")

    @property
    def summary(self) -> str:
        """Both calls in full. An approval is for these very words."""
        if self.remedy is None:
            return f"{as_code(self.failed)} failed"
        summary = f"{as_code(self.failed)} failed; {as_code(self.remedy.worked)} worked"
        return summary + " with the sandbox off" * (self.remedy.kind == "sandbox")


def as_code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
