"""The mistakes that a project's stumbles amount to, what has become of each, and how it is told.

| State     | When                                                              | Told |
|-----------|-------------------------------------------------------------------|------|
| `retired` | What failed has worked since, or the missing path is there now    | no   |
| `expired` | It was last seen too long ago                                     | no   |
| `waiting` | A person must approve its remedy, and has not                     | no   |
| `known`   | Otherwise: as a hint if it has a remedy, and briefed if it recurs | yes  |

Rules that this module keeps:

- A state is computed from times, never stored, so the order in which transcripts were read does
  not matter.
- An approval is for the very words that the person saw. Later sightings do not inherit it.
- Failures that one remedy cures are one mistake, whichever commands and errors they had.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from learnctl_learning.inert import inert_line
from learnctl_learning.lessons.confidence import DAY, EXPIRY_DAYS
from learnctl_learning.mistakes import former
from learnctl_learning.mistakes.failures import path_key
from learnctl_learning.mistakes.stumble import Remedy, Stumble
from learnctl_learning.mistakes.wording import sentence
from learnctl_learning.text import fingerprint
from learnctl_learning.transcripts.steps import HostName

State = Literal["retired", "expired", "waiting", "known"]

GLOBAL = "global"
SESSIONS_FOR_THE_BRIEFING = 2
_SHARE = 0.1  # of the sessions that ran some tests, below which a step that helped may be chance
_SESSIONS_OF_PEACE = 3
_HALF_LIFE = 30 * DAY

Votes = Callable[[Stumble], int]
"""How many sessions found a stumble's remedy."""


class Entry(NamedTuple):
    """What a path is on the disk."""

    kind: Literal["file", "folder", "missing", "unknown"]
    changed_at: float = 0.0


UNKNOWN = Entry("unknown")


@dataclass(frozen=True, kw_only=True)
class World:
    """What is so today."""

    project: str
    now: float
    worked: Callable[[str, str], dict[str, float]]
    """When a program last worked in a form in each session. A path is a form of no program."""
    disk: Callable[[str], Entry] = lambda path: UNKNOWN
    has_skill: Callable[[str], bool] = lambda name: False
    ruled_out: Callable[[str], bool] = lambda mark: False
    approved: Callable[[], Collection[str]] = frozenset
    """The summaries that a person has approved."""
    strict: bool = False
    """Every mistake needs an approval."""


class Mistake(Struct):
    project: str
    """`global` if it belongs to the machine."""
    marks: list[str]
    """What is ruled out when the person rejects or forgets it."""
    state: State
    stumbles: list[Stumble]
    """Oldest first."""
    shown: Stumble
    """The one that is quoted. It has the remedy, if there is one to tell."""
    approved: bool = False
    """It may be told only in the words of `shown`."""

    @property
    def fingerprint(self) -> str:
        return self.marks[0]

    @property
    def id(self) -> str:
        return f"fix-{self.fingerprint[:8]}"

    @property
    def remedy(self) -> Remedy | None:
        return self.shown.remedy

    @property
    def risk(self) -> str:
        return self.shown.risk

    @property
    def sessions(self) -> int:
        return len({stumble.session for stumble in self.stumbles})

    @property
    def wasted(self) -> int:
        return sum(stumble.wasted for stumble in self.stumbles)

    @property
    def last_seen(self) -> float:
        return max(each.remedy.at if each.remedy else each.at for each in self.stumbles)

    @property
    def briefed(self) -> bool:
        return self.state == "known" and self.sessions >= SESSIONS_FOR_THE_BRIEFING

    @property
    def sentence(self) -> str:
        alike = [] if self.approved else [s for s in self.stumbles if s.gist == self.shown.gist]
        return sentence(self.shown, [each.remedy.old for each in alike[::-1] if each.remedy])

    @property
    def line(self) -> str:
        """All that an agent is ever told of it."""
        return inert_line(self.sentence)

    def holds_for(self, host: HostName) -> bool:
        return not self.shown.is_of_host or any(each.host == host for each in self.stumbles)

    def cost(self, now: float) -> float:
        """Each session that it hit counts, and so does each wasted call. Old ones count less."""
        worst: dict[str, float] = defaultdict(float)
        for each in self.stumbles:
            weight = (2 + min(each.wasted, 6)) * 0.5 ** (max(0, now - each.at) / _HALF_LIFE)
            worst[each.session] = max(worst[each.session], weight)
        return sum(worst.values())


def judged(own: Iterable[Stumble], elsewhere: Iterable[Stumble], world: World) -> list[Mistake]:
    """A project's mistakes, the costliest first. `elsewhere` are other projects' of the machine."""
    groups: dict[str, list[Stumble]] = defaultdict(list)
    own = [_cleared(each, world) for each in own if not each.passed]
    for stumble in _by_missing_folder(own, world):
        groups[stumble.key].append(stumble)
    here = set(groups)
    for stumble in elsewhere:
        if is_of_machine(stumble) and not world.worked(stumble.program, stumble.form):
            groups[stumble.key].append(stumble)
    votes = _votes(each for group in groups.values() for each in group)
    found = []
    for key, group in groups.items():
        group.sort(key=lambda stumble: stumble.at)
        mistake = _mistake(group, votes, world)
        if mistake and (key in here or mistake.project == GLOBAL):
            found.append(mistake)
    worth = [each for each in _merged(found) if _is_worth_telling(each, world)]
    worth = [each for each in worth if not any(map(world.ruled_out, _all_marks(each, world)))]
    return sorted(worth, key=lambda mistake: -mistake.cost(world.now))


def is_of_machine(stumble: Stumble) -> bool:
    remedy = stumble.remedy
    return stumble.machine and not stumble.passed and (remedy is None or remedy.portable)


def mark_of(project: str, stumble: Stumble) -> str:
    return fingerprint("fix", project, stumble.key, stumble.risk)


def _mistake(group: list[Stumble], votes: Votes, world: World) -> Mistake | None:
    cured = [each for each in group if each.remedy and (each.remedy.sure or votes(each) > 1)]
    cured = [each for each in cured if not _leads_nowhere(each, world)]
    if not cured and len({each.session for each in group}) < SESSIONS_FOR_THE_BRIEFING:
        return None
    needs_approval = world.strict or any(each.risk for each in cured)
    approved = world.approved() if needs_approval else ()
    candidates = cured or [replace(each, remedy=None) for each in group]
    allowed = [
        each
        for each in candidates
        if not (world.strict or each.risk) or inert_line(each.summary) in approved
    ]
    shown = max(allowed or candidates, key=partial(_merit, votes))
    kept = next((each.mark for each in group if each.mark and each.risk == shown.risk), "")
    project = GLOBAL if is_of_machine(shown) and not kept else world.project
    marks = list(dict.fromkeys(filter(None, [kept, mark_of(project, shown)])))
    mistake = Mistake(project, marks, "known" if allowed else "waiting", group, shown)
    mistake.approved = bool(allowed and (world.strict or shown.risk))
    if _is_over(mistake, world):
        mistake.state = "retired"
    elif world.now - mistake.last_seen > EXPIRY_DAYS * DAY:
        mistake.state = "expired"
    return mistake


def _all_marks(mistake: Mistake, world: World) -> Iterator[str]:
    """What was ruled out stays so when it turns out to be the machine's, or gains a remedy."""
    yield from mistake.marks
    for each in {s.key: s for s in mistake.stumbles if s.gist == mistake.shown.gist}.values():
        yield from (mark_of(project, each) for project in (GLOBAL, world.project))
        yield from former.marks(world.project, each)


def _votes(stumbles: Iterable[Stumble]) -> Votes:
    """Each step counts apart, as a session may have run more than was needed."""

    def parts(stumble: Stumble) -> list[str]:
        remedy = stumble.remedy
        return remedy.gist.split(" && ") if remedy and remedy.kind == "step" else [stumble.gist]

    sessions: dict[str, set[str]] = defaultdict(set)
    for stumble in stumbles:
        for part in parts(stumble):
            sessions[part].add(stumble.session)
    return lambda stumble: max(len(sessions[part]) for part in parts(stumble))


def _merit(votes: Votes, stumble: Stumble) -> tuple[int, bool, int, float]:
    """The remedy that most sessions found, the project's own, the shortest, the latest."""
    if stumble.remedy is None:
        return 0, False, 0, stumble.at
    return votes(stumble), not is_of_machine(stumble), -stumble.remedy.new.count("&&"), stumble.at


def _is_over(mistake: Mistake, world: World) -> bool:
    shown, remedy = mistake.shown, mistake.remedy
    if remedy and remedy.kind == "step":
        return False  # it works once the step has run, and fails again in the next fresh checkout
    if shown.is_about_a_path and shown.cause == "is_folder":
        return world.disk(shown.subject).kind in ("file", "missing")
    if shown.is_about_a_path:
        return _is_back(shown.subject, mistake.stumbles[-1], world)
    if shown.cause == "no_skill" and world.has_skill(shown.subject):
        return True
    # What a remedy set up may last for the rest of its session.
    cured = {each.session for each in mistake.stumbles if each.remedy} if remedy else set()
    latest = mistake.stumbles[-1].at
    worked = world.worked(shown.program, shown.form) if shown.form else {}
    times = [at for session, at in worked.items() if session not in cured]
    # If it has worked and failed by turns, its working once more shows nothing.
    fickle = any(mistake.stumbles[0].at < at < latest for at in times)
    return sum(at > latest for at in times) >= (_SESSIONS_OF_PEACE if fickle else 1)


def _cleared(stumble: Stumble, world: World) -> Stumble:
    """A package that the project has, or that its sessions ran before, is no download."""
    remedy = stumble.remedy

    def is_had(start: str) -> bool:
        runner, _, package = start.rpartition(" ")
        earlier = world.worked(runner, start).items()
        on_disk = world.disk(f"node_modules/.bin/{package}").kind == "file"
        return on_disk or any(at < stumble.at for _, at in earlier)

    if remedy and remedy.starts and all(map(is_had, remedy.starts)):
        return replace(stumble, remedy=replace(remedy, risk=""))
    return stumble


def _is_back(path: str, last_missed: Stumble, world: World) -> bool:
    """Whether a missing path is there now.

    One that sessions had, and then lost, lives on some branch or in some checkout. That it is on
    this disk is then no news, unless it came after the last failure.
    """
    seen, entry = world.worked("", path).values(), world.disk(path)
    if entry.kind == "missing":
        return False
    if any(at > last_missed.at for at in seen):
        return True
    return entry is not UNKNOWN and (not seen or entry.changed_at > last_missed.read_at)


def _leads_nowhere(stumble: Stumble, world: World) -> bool:
    remedy = stumble.remedy
    if remedy and remedy.kind == "instead":  # nothing need replace a command that can work
        return bool(world.worked(stumble.program, stumble.form))
    return bool(remedy and remedy.kind == "path" and world.disk(remedy.new).kind == "missing")


def _is_worth_telling(mistake: Mistake, world: World) -> bool:
    shown, recurs = mistake.shown, mistake.sessions >= SESSIONS_FOR_THE_BRIEFING
    if mistake.remedy is None:
        if not recurs or shown.cause in ("forbidden", "verdict"):
            return False
        if shown.definite:
            return True
        # With nothing to blame and no remedy, only a call that has never worked is a mistake.
        never = not world.worked(shown.program, shown.subject if shown.tool == "Bash" else "")
        return shown.cause == "other" and never and not _has_path(shown)
    if mistake.remedy.kind == "step" and shown.cause == "verdict":
        shapes = {(each.program, each.subject) for each in mistake.stumbles}
        ran = {session for shape in shapes for session in world.worked(*shape)}
        return mistake.sessions >= _SHARE * len(ran)
    return True


def _has_path(stumble: Stumble) -> bool:
    """A file tool's successes are not recorded, so it cannot be said never to have worked."""
    return stumble.tool in ("Read", "Grep", "Glob")


def _merged(mistakes: list[Mistake]) -> list[Mistake]:
    together: dict[object, Mistake] = {}
    for each in sorted(mistakes, key=lambda mistake: mistake.stumbles[0].at):
        same = (each.shown.gist, each.state, each.project) if each.remedy else id(each)
        first = together.setdefault(same, each)
        if first is not each:
            first.shown = max((first, each), key=lambda one: one.sessions).shown
            first.marks += each.marks
            first.stumbles = sorted(first.stumbles + each.stumbles, key=lambda one: one.at)
    return list(together.values())


def _by_missing_folder(stumbles: list[Stumble], world: World) -> list[Stumble]:
    """Guesses at what is in a folder that is not there are all that one mistake."""
    in_order = sorted(filter(_is_missing_path, stumbles), key=lambda each: each.at)
    paths = {each.subject: each for each in in_order}
    below: dict[str, int] = defaultdict(int)
    for path in paths:
        for folder in _folders(path):
            below[folder] += 1

    def is_missing(folder: str) -> bool:
        if folder in paths:
            return not _is_back(folder, paths[folder], world)
        inside = not folder.startswith(("/", "~", ".."))
        return inside and below[folder] > 1 and world.disk(folder).kind == "missing"

    def moved(stumble: Stumble) -> Stumble:
        gone = list(filter(is_missing, _folders(stumble.subject)))
        if not gone:
            return stumble
        folder = max(gone, key=lambda each: (below[each] + (each in paths), len(each)))
        below_it, remedy = stumble.subject.removeprefix(folder), stumble.remedy
        if remedy and remedy.sure and remedy.new.endswith(below_it):
            home = remedy.new.removesuffix(below_it) + "/"
            remedy = replace(remedy, old=folder, new=home, gist=f"{folder} → {home}")
        else:
            remedy = None
        return replace(stumble, subject=folder, key=path_key("no_path", folder), remedy=remedy)

    return [moved(each) if _is_missing_path(each) else each for each in stumbles]


def _is_missing_path(stumble: Stumble) -> bool:
    return stumble.cause == "no_path" and stumble.is_about_a_path


def _folders(path: str) -> Iterable[str]:
    while (path := posixpath.dirname(path)).strip("/~."):
        yield path
