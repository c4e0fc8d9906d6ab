"""Replays the corpus in time order with no model, and counts what fix recall would have said.

    LEARNCTL_CORPUS=DIR python bench/replay.py

A failure is *repeated* if its project had the same error in an earlier session. A hint is judged
by what the session really did next:

- right: it got past the failure by the hinted change (the sandbox, the launcher, the options);
- wrong: it got past it by another change, or the same command worked unchanged;
- untested: it never got that program to work.
"""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.mistakes import recall
from learnctl_learning.mistakes.fixes import failure
from learnctl_learning.mistakes.shell import invocations
from learnctl_protocol.paths import Paths
from learnctl_state.projects.resolver import Project
from learnctl_state.signals.scan import Scanner, Tally
from learnctl_state.transcripts import transcript_file

ROWS = (
    "failed commands",
    "with an error that has a name",
    "repeated from an earlier session",
    "repeated, with the right fix on hand",
    "hints",
    "hints right",
    "hints wrong",
    "hints untested",
    "hints that a pipe would have lost",
)


def history(transcripts):
    """Every step with its project and source, in time order; a session keeps its own order."""
    found, clocks = [], defaultdict(float)
    with tempfile.TemporaryDirectory() as home:
        scanner = Scanner(Paths.within(Path(home), Path(home)))
    for path in transcript_file.find(transcripts):
        source = Path(path).relative_to(transcripts).parts[0]
        for project, steps in scanner.steps(path):
            for step in steps:
                clocks[step.session] = max(clocks[step.session], step.at)
                found.append((clocks[step.session], project, source, step))
    return [entry[1:] for entry in sorted(found, key=lambda entry: entry[0])]


def change(commands):
    """What a fix does, apart from the files and names that it does it to."""

    def manner(command):
        calls = invocations(command)
        options = {word for call in calls for word in call.arguments if word.startswith("-")}
        return options | {word for call in calls for word in call.launcher}

    if commands.unguarded:
        return "sandbox off"
    return manner(commands.worked) - manner(commands.failed)


def verdict(hint, failed, later):
    """`later` holds the session's steps from the failed one on."""
    for signal in Tally(Project("", "")).add(later):
        if signal.commands and signal.commands.failed == later[0].text:
            return "right" if change(signal.commands) == change(hint.commands) else "wrong"
    heads = {call.head for step in later if step.outcome == "ok" for call in invocations(step.text)}
    return "wrong" if failed.culprit.head in heads else "untested"


def replay(entries, *, approving, by_source):
    counts, tallies, errors = Counter(), {}, defaultdict(set)
    for index, (project, source, step) in enumerate(entries):
        place = source if by_source else project.id
        tally = tallies.setdefault(place, Tally(project))
        went_wrong = step.tool == "Bash" and step.outcome in ("error", "masked")
        counts["failed commands"] += went_wrong
        if went_wrong and (failed := failure(step.text, step.output)):
            repeated = bool(errors[place, failed.key] - {step.session})
            errors[place, failed.key].add(step.session)
            counts["with an error that has a name"] += 1
            counts["repeated from an earlier session"] += repeated
            fixes = [
                replace(fix, state="known") if approving and fix.state == "waiting" else fix
                for fix in tally.fixes(step.at)
            ]
            if hint := recall.answer(fixes, step.text, step.output, unguarded=step.unguarded):
                later = [each for *_, each in entries[index:] if each.session == step.session]
                judged = verdict(hint, failed, later)
                counts["repeated, with the right fix on hand"] += repeated and judged == "right"
                counts.update(["hints", f"hints {judged}"])
                # Claude Code calls no failure hook for a command that exits with 0.
                counts["hints that a pipe would have lost"] += step.outcome == "masked"
        tally.add([step])
    return counts


def main(corpus):
    entries = history(corpus / "transcripts")
    columns = {
        "as installed": replay(entries, approving=False, by_source=False),
        "all approved": replay(entries, approving=True, by_source=False),
        "and clones joined": replay(entries, approving=True, by_source=True),
    }
    print(f"{'':<38}" + "".join(f"{name:>19}" for name in columns))
    for row in ROWS:
        print(f"{row:<38}" + "".join(f"{counts[row]:>19}" for counts in columns.values()))


if __name__ == "__main__":
    main(Path(os.environ.get("LEARNCTL_CORPUS") or sys.exit("Set LEARNCTL_CORPUS.")))
