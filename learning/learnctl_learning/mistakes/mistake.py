"""The mistake that a group of failures amounts to: its state, and the line that tells of it.

| State       | When                                                       | Told             |
|-------------|------------------------------------------------------------|------------------|
| `archived`  | The person put it away, or moved it to their instructions  | no               |
| `retired`   | What failed has worked since, or the missing path is there | no               |
| `expired`   | It was last seen too long ago                              | no               |
| `elsewhere` | It failed only on another branch, and has worked off it    | no               |
| `dismissed` | A model found it to be work, chance or told already         | no               |
| `waiting`   | A person must approve its best wording, and has not        | without its cure |
| `known`     | There is something to tell                                 | yes              |
| `unclear`   | It recurs, and nothing useful is certain                   | no               |
| `once`      | One session met it, and got past it                        | no               |

A state is computed and never stored, so the order in which transcripts were read does not matter.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.confidence import DAY, EXPIRY_DAYS
from learnctl_learning.mistakes import calls, wording
from learnctl_learning.mistakes.failure import Cure, Failure, as_code
from learnctl_learning.mistakes.risks import SANDBOX
from learnctl_learning.repositories.place import GLOBAL
from learnctl_learning.shell import roles
from learnctl_learning.steps.steps import HostName
from learnctl_learning.text import fingerprint

State = Literal[
    "known",
    "waiting",
    "once",
    "unclear",
    "dismissed",
    "elsewhere",
    "retired",
    "expired",
    "archived",
]
SESSIONS_JUDGED = 10
"""The state and the wording rest on this many of the latest sessions that met the failure."""
_SUCCESSES_TO_RETIRE = 3  # sessions, unless the error blamed a word that has now worked
_HALF_LIFE = 30 * DAY
_SHARED_BRANCHES = ("", "HEAD", "main", "master", "trunk", "develop")


class OnDisk(NamedTuple):
    kind: Literal["file", "folder", "missing", "unknown"]
    changed_at: float = 0.0


class Decision(NamedTuple):
    """What the person has done about a mistake."""

    text: str = ""
    """The words that they approved or wrote."""
    archived: bool = False


class Diagnosis(Struct):
    """What a model made of a mistake."""

    sentence: str
    """Empty if it gave none that could be used."""
    doubt: str
    """Why a person must approve the sentence, if one must."""
    at: float
    sessions: int
    """How many had met the failure by then."""
    dismissed: bool = False
    """It found the failure to be the work itself, or chance."""


@dataclass(frozen=True, kw_only=True)
class World:
    """What is true today in the checkout for which mistakes are judged."""

    project: str
    now: float
    worked: Callable[[str, str], dict[str, float]]
    """When a program last worked with a word, or with "" at all, in each session.

    A path is a word of the program "".
    """
    branch: str = ""
    disk: Callable[[str], OnDisk] = lambda path: OnDisk("unknown")
    has_skill: Callable[[str], bool] = lambda name: False
    ruled_out: Callable[[str], bool] = lambda mark: False
    decision: Callable[[Sequence[str]], Decision] = lambda marks: Decision()
    diagnosis: Callable[[str], Diagnosis | None] = lambda key: None
    strict: bool = False
    """Every line needs an approval."""


class Question(NamedTuple):
    """A wording that a person must approve before an agent hears it."""

    text: str
    doubt: str
    fingerprint: str


class Mistake(Struct):
    project: str
    """`global` if it belongs to the machine."""
    found_in: str
    """The project for which it was judged."""
    marks: list[str]
    """Its id is made of the first. All are ruled out when the person forgets it."""
    failures: list[Failure]
    """Oldest first."""
    cure: Cure | None
    decision: Decision
    diagnosis: Diagnosis | None
    state: State = "unclear"
    line: str = ""
    """All that an agent is told of it, if it is in force."""
    unapproved: Question | None = None

    @property
    def id(self) -> str:
        return id_of(self.marks[0])

    @property
    def ids(self) -> list[str]:
        return list(map(id_of, self.marks))

    @property
    def question(self) -> Question | None:
        return self.unapproved if self.state == "waiting" else None

    @property
    def key(self) -> str:
        return self.failures[0].key

    @property
    def example(self) -> Failure:
        """The latest failure that a session got past, or else the latest."""
        return max(
            self.failures, key=lambda each: (self.cure in each.cures, bool(each.cures), each.at)
        )

    @property
    def text(self) -> str:
        """For people. Unlike `line`, it is never empty."""
        return self.unapproved.text if self.unapproved else self.line or self.example.summary

    @property
    def sessions(self) -> int:
        return wording.sessions_of(self.failures)

    @property
    def wasted(self) -> int:
        return sum(each.wasted for each in self.failures)

    @property
    def last_seen(self) -> float:
        return max(each.worked_at or each.at for each in self.failures)

    @property
    def in_force(self) -> bool:
        return self.state in ("known", "waiting") and bool(self.line)

    @property
    def is_established(self) -> bool:
        """It recurred and there are words for it, whether or not it is told today."""
        return bool(self.line or self.unapproved) and self.state != "dismissed"

    def holds_for(self, host: HostName) -> bool:
        """Whether to tell this host. What one host's tools or sandbox caused is only for it."""
        last = self.failures[-1]
        of_tool = last.tool != "Bash" and not last.is_about_a_path
        of_host = of_tool or last.cause in ("astray", "forbidden", "refused")
        return not of_host or any(each.host == host for each in self.failures)

    def helps_after(self, failure: Failure) -> bool:
        """Whether its line would add anything to the error that the agent has just seen."""
        if self.cure and self.cure.risk == SANDBOX and failure.unguarded:
            return False
        same_tool = failure.is_about_a_path or any(e.tool == failure.tool for e in self.failures)
        explained = self.decision.text or (self.diagnosis and self.diagnosis.sentence)
        has_cure = self.cure and self.cure.told in self.line
        return self.in_force and same_tool and bool(explained or has_cure)

    def cost(self, now: float) -> float:
        """Each session that it hit counts, and so does each wasted call. Old ones count less."""
        by_session = {
            each.session: (2 + min(each.wasted, 4)) * 0.5 ** (max(0, now - each.at) / _HALF_LIFE)
            for each in self.failures
        }
        return sum(by_session.values())


def id_of(mark: str) -> str:
    return f"fix-{mark[:8]}"


def mark_of(project: str, key: str, doubt: str = "") -> str:
    return fingerprint("fix", project, key, doubt)


def all_judged(own: Iterable[Failure], elsewhere: Iterable[Failure], world: World) -> list[Mistake]:
    """A project's mistakes, the costliest first.

    `elsewhere` are the failures in other projects that were caused by this machine.
    """
    groups: dict[str, list[Failure]] = defaultdict(list)
    for failure in own:
        groups[failure.key].append(failure)
    here = set(groups)
    for failure in elsewhere:
        groups[failure.key].append(failure)
    found = (judged(group, world, met_here=key in here) for key, group in groups.items())
    return sorted(filter(None, found), key=lambda each: (-each.cost(world.now), each.key))


def judged(group: Sequence[Failure], world: World, *, met_here: bool) -> Mistake | None:
    """`group` has failures with one key. None if they are ruled out, or not worth listing."""
    failures = sorted(group, key=lambda each: (each.at, each.uuid))
    latest = list(dict.fromkeys(each.session for each in reversed(failures)))[:SESSIONS_JUDGED]
    recent = [each for each in failures if each.session in latest]
    key, cure = failures[0].key, wording.agreed_cure(recent)
    project = GLOBAL if all(each.of_machine for each in recent) else world.project
    kept = [mark for each in recent for mark in each.marks]
    marks = [mark_of(GLOBAL, key), *kept] if project == GLOBAL else [*kept, mark_of(project, key)]
    marks = list(dict.fromkeys(marks))
    if any(map(world.ruled_out, [*marks, mark_of(GLOBAL, key)])):
        return None
    mistake = Mistake(
        project, world.project, marks, failures, cure, world.decision(marks), world.diagnosis(key)
    )
    got_past = any(each.was_put_right for each in recent)
    if len(latest) < wording.SESSIONS_TO_RECUR and not (got_past or any(mistake.decision)):
        return None
    successes = _successes(recent, world)
    if successes and not met_here:
        return None  # other projects lack it, and this one has it
    if cure and recent[-1].is_about_a_path and world.disk(cure.new).kind == "missing":
        mistake.cure = None
    also_worked = any(recent[0].at < at < recent[-1].at for at in successes)
    _choose_words(mistake, recent, world, also_worked=also_worked)
    mistake.state = _state(mistake, recent, [] if also_worked else successes, world)
    if successes and _only_branch(recent) not in ("", world.branch) and mistake.in_force:
        mistake.state = "elsewhere"
    is_past = mistake.state in ("retired", "expired")
    return None if is_past and not mistake.is_established else mistake


def _choose_words(
    mistake: Mistake, recent: list[Failure], world: World, *, also_worked: bool
) -> None:
    """The person's words come first, then a model's, then what the failures show by themselves."""
    if mistake.decision.text:
        mistake.line = inert_line(mistake.decision.text)
        return
    cure, diagnosis = mistake.cure, mistake.diagnosis
    wordings = [(diagnosis.sentence, diagnosis.doubt)] if diagnosis else []
    if cure:
        wordings.append((wording.plain_sentence(recent, cure, also_worked=also_worked), cure.risk))
    if not cure or cure.risk:
        wordings.append((wording.plain_sentence(recent, None, also_worked=also_worked), ""))
    if recent[-1].cause == "no_path" and _is_on_disk(recent[-1], world) and wordings[-1][0]:
        wordings = [(f"{as_code(recent[-1].blamed)} was missing in the latest sessions", "")]
    branch = _only_branch(recent)
    for sentence, doubt in (each for each in wordings if each[0]):
        line = inert_line(f"On branch {as_code(branch)}: {sentence}" if branch else sentence)
        if not (doubt or world.strict):
            mistake.line = line
            return
        mark = fingerprint(mistake.marks[0], doubt) if doubt else mistake.marks[0]
        if not (mistake.unapproved or world.ruled_out(mark)):
            mistake.unapproved = Question(line, doubt, mark)


def _state(mistake: Mistake, recent: list[Failure], successes: list[float], world: World) -> State:
    if mistake.decision.archived:
        return "archived"
    if _is_over(mistake, recent[-1], successes, world):
        return "retired"
    if world.now - mistake.last_seen > EXPIRY_DAYS * DAY:
        return "expired"
    if mistake.diagnosis and mistake.diagnosis.dismissed and not mistake.decision.text:
        return "dismissed"
    if mistake.unapproved:
        return "waiting"
    if mistake.line:
        return "known"
    return "unclear" if mistake.sessions >= wording.SESSIONS_TO_RECUR else "once"


def _is_over(mistake: Mistake, last: Failure, successes: list[float], world: World) -> bool:
    if last.cause == "no_path":
        return _is_on_disk(last, world) and not _was_lost(last, world)
    if last.cause == "is_folder":
        return world.disk(last.blamed).kind in ("file", "missing")
    if last.tool == "Skill" and last.blamed:
        return world.has_skill(last.blamed.partition("=")[2])
    since = sum(at > last.at for at in successes)
    if wording.blames_a_word(last):
        return since > 0
    # With a cure, later sessions may succeed just because they were told.
    return since >= _SUCCESSES_TO_RETIRE and not mistake.cure


def _is_on_disk(failure: Failure, world: World) -> bool:
    return world.disk(failure.blamed).kind in ("file", "folder")


def _was_lost(last: Failure, world: World) -> bool:
    """Whether sessions used a path, then missed it, and nothing has brought it back since.

    What this disk has of it is then a leftover, which the sessions do not see.
    """
    used_at = world.worked("", last.blamed).values()
    is_old = world.disk(last.blamed).changed_at < last.read_at
    return is_old and bool(used_at) and max(used_at) < last.at


def _successes(recent: list[Failure], world: World) -> list[float]:
    """When other sessions ran the failing command with success. Empty if that cannot be told."""
    last = recent[-1]
    command = wording.usual_command(recent) or last.command
    if last.cause == "no_program":
        command = [last.blamed]
    elif last.is_about_a_path or last.cause in ("pattern", "astray") or not command:
        return []
    elif last.folder != "." and not last.of_machine and not roles.is_flag(last.blamed):
        return []  # successes are not kept by folder
    elif last.blamed and not calls.plain_words(last.blamed):
        return []  # nor by file
    elif wording.blames_a_word(last):
        command = [*command, last.blamed]
    elif "…" in last.command:
        return []  # nor by script or message
    words = ["", *calls.plain_words(" ".join(command[1:]))]
    by_word = [world.worked(command[0], word) for word in words]
    sessions = set(by_word[0]).intersection(*by_word) - {each.session for each in recent}
    return [min(times[session] for times in by_word) for session in sessions]


def _only_branch(recent: list[Failure]) -> str:
    """The one feature branch that all the failures were on, if the branch could be to blame."""
    last, branches = recent[-1], {each.branch for each in recent}
    could_differ = last.tool == "Bash" and last.cause in ("usage", "setup", "other", "vague")
    is_the_programs = last.of_machine or roles.is_flag(last.blamed)
    if could_differ and not is_the_programs and branches == {last.branch}:
        return "" if last.branch in _SHARED_BRANCHES else last.branch
    return ""
