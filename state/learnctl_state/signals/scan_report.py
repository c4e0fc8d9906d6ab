"""What `scan` reports: the signals under some paths, by project, the most repeated first."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from learnctl_learning.signals import corrections
from learnctl_learning.signals.detector import noteworthy
from learnctl_learning.signals.requests import usual_skill
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.signals import Scan, ScannedProject, SignalView
from learnctl_protocol.paths import Paths
from learnctl_protocol.wire import Progress
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import checkout_of
from learnctl_state.ruled_out import RuledOut
from learnctl_state.signals.scan import Scanner, Tally
from learnctl_state.transcripts import transcript_file

_ORDER = ("fix", "correction", "request", "workflow", "preference")
_QUOTES = 3
_WARNINGS = 10


def scan_report(
    paths: Paths, places: Sequence[Path], now: float, progress: Callable[[Progress], None]
) -> Scan:
    for place in places:
        if not os.path.exists(place):
            raise Refusal(f"There is no {place}.", "Give a transcript, or a folder.")
    scanner = Scanner(paths)
    tallies: dict[str, Tally] = {}

    def read(place: Path, within: Sequence[Path] = ()) -> list[str]:
        """Returns the files that held sessions."""
        found = transcript_file.find(place) if place.is_dir() else [str(place)]
        files = transcript_file.skipped_first(found, paths.skipped)
        for done, file in enumerate(files):
            progress(Progress("Reading transcripts", done, len(files)))
            for project, steps in scanner.steps(file):
                folders = (Path(project.root), Path(steps[0].cwd))
                if not within or any(f.is_relative_to(top) for f in folders for top in within):
                    tallies.setdefault(project.id, Tally(project)).add(steps)
        return [file for file in files if file in scanner.with_steps]

    workplaces = [place.resolve() for place in places if _holds_projects(place, read(place))]
    if (workplaces or not places) and paths.transcripts.is_dir():
        read(paths.transcripts, workplaces)
    views = {key: list(_views(tally, scanner.ruled_out, now)) for key, tally in tallies.items()}
    order = sorted(views, key=lambda key: [view.sessions for view in views[key]], reverse=True)
    projects = [_project(tallies[key]) for key in order]
    warnings = [f"Cannot read {path}: {why}." for path, why in scanner.unreadable.items()] + [
        f"Passed over {count(lines, 'broken line')} in {path}."
        for path, lines in scanner.broken_lines.items()
        if path in scanner.with_steps
        or not any(map(Path(path).resolve().is_relative_to, workplaces))
    ]
    if len(warnings) > _WARNINGS:
        warnings[_WARNINGS:] = [f"And the like in {count(len(warnings) - _WARNINGS, 'more file')}."]
    signals = [view for key in order for view in views[key]]
    return Scan(sum(project.human_turns for project in projects), signals, projects, warnings)


def _holds_projects(place: Path, transcripts: Sequence[str]) -> bool:
    """A folder does if it has no sessions, or has them in a repository, as test data would be."""
    if not transcripts:
        return place.is_dir()
    checkouts = map(checkout_of, {Path(file).resolve().parent for file in transcripts})
    return any(each and each.top.is_relative_to(place.resolve()) for each in checkouts)


def _project(tally: Tally) -> ScannedProject:
    project = tally.project
    return ScannedProject(
        project.id, project.name, project.root, len(tally.trails), tally.human_turns
    )


def _views(tally: Tally, ruled_out: RuledOut, now: float) -> Iterator[SignalView]:
    known = {str(fix.key): fix for fix in tally.fixes(now)}
    groups = noteworthy(tally.signals)
    for group in sorted(groups, key=lambda g: (-len(g.sessions), _ORDER.index(g.latest.kind))):
        latest = group.latest
        fix = known[latest.key] if latest.kind == "fix" else None
        if fix and ruled_out.has("item", fix.fingerprint):
            continue
        quotes, after = [], ""
        if latest.kind == "correction":
            quotes, after = [latest.summary], latest.context
        elif latest.kind == "request":
            wordings = Counter(signal.context.rstrip(".?!。？！") for signal in group.sightings)
            quotes = [words for words, _ in wordings.most_common(_QUOTES)]
            after = usual[0] if (usual := usual_skill(group)) else ""
        yield SignalView(
            kind=latest.kind,
            project=tally.project.id,
            project_name=tally.project.name,
            sessions=len(group.sessions),
            summary=latest.summary,
            uuids=list(dict.fromkeys(signal.uuid for signal in group.sightings)),
            last_seen=latest.at,
            quotes=quotes,
            after=after,
            clear=latest.weight >= corrections.CLEAR,
            fix=fixes.view(fix, tally.project) if fix else None,
        )
