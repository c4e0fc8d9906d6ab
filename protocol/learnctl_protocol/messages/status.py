from msgspec import Struct, field

from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.runs import RunResult
from learnctl_protocol.wire import Request


class Pong(Struct):
    pid: int
    release: str


class Ping(Request[Pong]):
    pass


class Shutdown(Request[Pong]):
    pass


class Reading(Struct):
    files: int = 0
    unread_bytes: int = 0
    read_bytes: int = 0
    sessions: int = 0
    projects: int = 0
    broken_lines: int = 0
    unknown_records: int = 0
    oversized_lines: int = 0


class CatchUp(Request[Reading]):
    """Read all that is unread, with progress."""


class Spend(Struct):
    usd: float
    daily_usd: float
    tokens: int
    daily_tokens: int
    calls: int


class PassStatus(Struct):
    name: str = field(name="pass")
    project: str
    project_name: str
    enabled: bool
    next_at: float | None
    """When the schedule runs it; null if it has nothing to look at or runs only on request."""
    last_at: float | None
    last_outcome: str | None
    last_reason: str | None
    last_detail: str
    runs_today: int
    runs_per_day: int | None
    parked_chunks: int


class Problem(Struct):
    message: str
    hint: str = ""


class AgentStatus(Struct):
    agent: str
    folder: str
    title: str
    private: bool
    sessions: int
    """Those whose turns were stored, which a private profile's are not."""
    last_hook_at: float | None
    """Since the daemon started."""


class StatusReport(Struct):
    running: bool
    pid: int
    release: str
    now: float
    started_at: float
    paused_until: float | None
    backend: str
    schedule: str
    excluded: bool
    enabled: bool
    transcripts: Reading
    agents: list[AgentStatus]
    spend: Spend
    lessons: int
    mistakes: int
    """Those that sessions are warned of."""
    guards: int
    """Those in force."""
    flagged_guards: list[str]
    waiting: int
    current_run: str | None
    passes: list[PassStatus]
    problems: list[Problem]
    errors: dict[str, int]
    """How often each kind of warning or error was logged since the daemon started."""
    hook_p99_ms: dict[str, float]
    """By event, over the latest thousand: from the payload's arrival until the answer is ready."""


class Status(Request[StatusReport]):
    scope: Scope


class Paused(Struct):
    paused: bool
    until: float | None
    """Null if only `resume` ends the pause."""


class Pause(Request[Paused]):
    seconds: float | None = None


class Resume(Request[Paused]):
    pass


class Health(Struct):
    claude: str
    config: str
    """These two are where the daemon looks, which a shell's variables may no longer match."""
    paused: bool
    backend: str
    backend_problem: str
    denied: list[str]
    """The projects' folders that the system does not let it read."""
    python: str
    problems: list[Problem]


class Checkup(Request[Health]):
    """Makes no model call."""


class TrialCall(Request[RunResult]):
    """One tiny call to the deep model, under the budget."""


class FoundProject(Struct):
    id: str
    name: str
    root: str
    remote: str
    former: str


class FindProject(Request[FoundProject]):
    scope: Scope
