"""What `scan` reports: the mistakes under some paths, and then each project's other signals."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from learnctl_learning.signals import corrections
from learnctl_learning.signals.detector import noteworthy
from learnctl_learning.signals.preferences import lock_files
from learnctl_learning.signals.requests import usual_skill
from learnctl_learning.signals.signal import grouped
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.signals import Scan, ScannedProject, SignalView, StatedRule
from learnctl_protocol.paths import Paths
from learnctl_protocol.wire import Progress
from learnctl_state.hosts import profiles
from learnctl_state.mistakes import causes, mistakes
from learnctl_state.repositories.resolver import GLOBAL, checkout_of
from learnctl_state.ruled_out import RuledOut
from learnctl_state.scan.findings import Findings, joined
from learnctl_state.scan.scan import Scanner
from learnctl_state.transcripts import transcript_file

_ORDER = ("correction", "request", "workflow", "preference")
_QUOTES = 3
_WARNINGS = 10


def scan_report(
    paths: Paths,
    places: Sequence[Path],
    now: float,
    progress: Callable[[Progress], None],
    *,
    habits: bool = True,
) -> Scan:
    """Without `habits`, it has no workflows, preferences or requests."""
    for place in places:
        if not os.path.exists(place):
            raise Refusal(f"There is no {place}.", "Give a transcript, or a folder.")
    scanner = Scanner(paths)
    by_project: dict[str, Findings] = {}

    def read(place: Path, within: Sequence[Path] = ()) -> list[str]:
        """Returns the files that held sessions."""
        found = transcript_file.find(place) if place.is_dir() else [str(place)]
        files = transcript_file.skipped_first(found, paths.skipped)

        def tell(done: int) -> None:
            progress(Progress("Reading transcripts", done, len(files)))

        for project, steps, start in scanner.steps(files, tell):
            if not within or _is_within(within, project.root, steps[0].cwd):
                if project.id not in by_project:
                    by_project[project.id] = Findings(project)
                by_project[project.id].add(steps, start, habits=habits)
        return [file for file in files if file in scanner.with_steps]

    workplaces = [place.resolve() for place in places if _holds_projects(place, read(place))]
    for top in _histories(paths) if workplaces or not places else ():
        read(top, workplaces)
    counted = joined(list(by_project.values()), scanner.remotes)
    views = {each: sorted(_views(each), key=_place_in_list) for each in counted}
    of_mistakes = _mistakes(counted, paths, scanner.ruled_out, now)
    counted.sort(key=lambda each: -len(each.trails))
    projects = [_project(each) for each in counted]
    warnings = [f"Cannot read {path}: {why}." for path, why in scanner.unreadable.items()] + [
        f"Passed over {count(lines, 'broken line')} in {path}."
        for path, lines in scanner.broken_lines.items()
        if path in scanner.with_steps
        or not any(map(Path(path).resolve().is_relative_to, workplaces))
    ]
    if len(warnings) > _WARNINGS:
        warnings[_WARNINGS:] = [f"And the like in {count(len(warnings) - _WARNINGS, 'more file')}."]
    signals = of_mistakes + [view for each in counted for view in views[each]]
    rules = [
        StatedRule(each.project.id, group.latest.summary, len(group.sessions))
        for each in counted
        for group in grouped(each.rules)
    ]
    return Scan(sum(each.human_turns for each in projects), signals, projects, warnings, rules)


def _is_within(tops: Sequence[Path], *folders: str) -> bool:
    return any(Path(folder).is_relative_to(top) for folder in folders for top in tops)


def _histories(paths: Paths) -> list[Path]:
    """Of the profiles that are installed, and of those that this shell means."""
    tops = (
        top
        for each in (*profiles.active(paths), *profiles.usual(paths).values())
        for top in each.history
    )
    return [top for top in dict.fromkeys(tops) if top.is_dir()]


def _holds_projects(place: Path, transcripts: Sequence[str]) -> bool:
    """A folder does if it has no sessions, or has them in a repository, as test data would be."""
    if not transcripts:
        return place.is_dir()
    checkouts = map(checkout_of, {Path(file).resolve().parent for file in transcripts})
    return any(each and each.top.is_relative_to(place.resolve()) for each in checkouts)


def _project(findings: Findings) -> ScannedProject:
    project = findings.project
    return ScannedProject(
        project.id, project.name, project.root, len(findings.trails), findings.human_turns
    )


def _mistakes(
    by_project: Sequence[Findings], paths: Paths, ruled_out: RuledOut, now: float
) -> list[SignalView]:
    """Of all projects, the costliest first. One of the machine is listed once."""
    of_machine = {t: [each for each in t.failures.values() if each.of_machine] for t in by_project}
    listed: dict[str, tuple[tuple[int, int], SignalView]] = {}
    for findings in by_project:
        elsewhere = [s for other in by_project if other is not findings for s in of_machine[other]]
        found = findings.mistakes(elsewhere, paths, ruled_out, now)
        own = set(map(id, findings.failures.values()))
        found = [
            m for m in found if m.project != GLOBAL.id or not own.isdisjoint(map(id, m.failures))
        ]
        lines = causes.find(paths, findings.project, found)
        for mistake in found:
            view = SignalView(
                kind="fix",
                project=findings.project.id,
                project_name=findings.project.name,
                sessions=mistake.sessions,
                summary=mistake.text,
                uuids=[each.worked_uuid if each.cures else each.uuid for each in mistake.failures],
                last_seen=mistake.last_seen,
                quotes=[],
                after="",
                clear=True,
                mistake=mistakes.view(
                    mistake, findings.project, [c.view for c in lines[mistake.id]]
                ),
            )
            listed.setdefault(
                mistake.id, ((mistake.sessions > 1, 2 * mistake.sessions + mistake.wasted), view)
            )
    return [view for _, view in sorted(listed.values(), key=lambda each: each[0], reverse=True)]


def _place_in_list(view: SignalView) -> tuple[int, int]:
    return -view.sessions, _ORDER.index(view.kind)


def _views(findings: Findings) -> Iterator[SignalView]:
    for group in noteworthy(findings.signals):
        latest = group.latest
        quotes, after, clear = [], "", latest.weight >= corrections.CLEAR
        if latest.kind == "correction":
            quotes, after = [latest.summary], latest.context
        elif latest.kind == "request":
            wordings = Counter(signal.context.rstrip(".?!。？！") for signal in group.sightings)
            quotes = [words for words, _ in wordings.most_common(_QUOTES)]
            after = usual[0] if (usual := usual_skill(group)) else ""
        elif latest.kind == "preference":
            clear = not any(map(findings.has, lock_files(latest.key)))
        yield SignalView(
            kind=latest.kind,
            project=findings.project.id,
            project_name=findings.project.name,
            sessions=len(group.sessions),
            summary=latest.summary,
            uuids=list(dict.fromkeys(signal.uuid for signal in group.sightings)),
            last_seen=latest.at,
            quotes=quotes,
            after=after,
            clear=clear,
            mistake=None,
        )
