"""Making a fork, improving it, and bringing its original's changes into it.

- A fork is only ever read from disk or from what is staged, so edits by hand count.
- Staging a fork renews its base and record with it: drift is reported once, and the gate judges by
  the new base.
- A fork that fails the gate is never merged, as the new base would launder it. A pinned one is not
  gated, and goes on getting its original's changes.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from learnctl_learning.markdown import headings
from learnctl_learning.skills import authoring, relocation
from learnctl_learning.skills.authoring import Addition
from learnctl_learning.skills.files import MAIN, File, Files, fingerprints
from learnctl_learning.skills.merge import Merge, merge
from learnctl_learning.text import fingerprint
from learnctl_protocol.errors import Refusal
from learnctl_state.history import snapshots
from learnctl_state.history.changes import Changes
from learnctl_state.hosts.originals import Original
from learnctl_state.skills import folders, git, provenance
from learnctl_state.skills.inventory import Skill, losses
from learnctl_state.skills.provenance import Fork, Place


@dataclass(frozen=True)
class Drift:
    theirs: Files
    """The original as it is now."""
    merge: Merge
    fingerprint: str
    """Names this change of the original, so that an undone merge is not made again."""
    partial: bool = False
    """What turns from a link into a folder, or back, goes now and comes with the next merge."""


def fork(changes: Changes, skill: Skill) -> None:
    """Copy an original into the library, unless it is there."""
    if skill.original is None or provenance.read(changes, skill.place).fork:
        return
    if changes.tree(skill.place.path) or changes.tree(skill.place.provenance):
        raise Refusal(
            f"The library already has something else at {skill.place.path}.",
            f"{skill.place.command('archive')} puts it away.",
        )
    files = folders.read(skill.original.path)
    if MAIN in files and files[MAIN].binary:
        raise Refusal(f"{skill.original.main} is not saved as UTF-8.", "Save it as UTF-8 first.")
    stage(changes, skill, files, files)


def improve(changes: Changes, skill: Skill, addition: Addition, project: str) -> None:
    """Append an addition that holds in one project, or wherever the skill does if `global`."""
    _writable(changes, skill)
    narrower = skill.scope == "global" and project != "global"
    if narrower and skill.kind == "agent":
        raise Refusal(f"{skill.name} is a global agent, and takes only general additions.")
    path = Place(changes.store.folder(project), skill.name).additions if narrower else None
    _rewrite(changes, path or skill.place.main, lambda text: authoring.add(text, addition))


def describe(changes: Changes, skill: Skill, description: str) -> None:
    """An overlay cannot change a description, so there it takes effect once it is adopted."""
    _writable(changes, skill)
    _rewrite(changes, skill.place.main, lambda text: authoring.describe(text, description))


def sides(changes: Changes, skill: Skill) -> tuple[dict[str, File], dict[str, File]]:
    """The base, and the fork as it would read in the original's place."""
    base = _base_of(changes, skill)
    files = folders.staged(changes, skill.place.path)
    return base, relocation.revert(files, base, _fork_of(changes, skill).rewrites)


def drift(changes: Changes, skill: Skill) -> Drift | None:
    """How the original has changed or moved since the last merge. None if it has done neither."""
    recorded, original = _fork_of(changes, skill), skill.original
    assert original, "an orphaned fork is not merged"
    theirs = folders.read(original.path)
    now = fingerprints(theirs)
    if MAIN not in theirs or (now, str(original.path)) == (recorded.original, recorded.source):
        return None
    if skill.forked and not skill.pinned and (lost := losses(skill.place, recorded)):
        raise Refusal(
            f"The fork of {skill.name} fails the gate, so it is not merged: "
            f"{'; '.join(lost.values())}.",
            f"{skill.place.command('restore')} puts back what it lost.",
        )
    base, ours = sides(changes, skill)
    name = fingerprint(str(original.path), str(recorded.original), str(now))
    later = tuple(f"{each}/" for each in folders.link_folder_swaps(base, theirs))
    theirs = {path: file for path, file in theirs.items() if not f"{path}/".startswith(later)}
    return Drift(theirs, merge(base, ours, theirs, git.merge_file), name, partial=bool(later))


def stage(changes: Changes, skill: Skill, base: Files, files: Files) -> None:
    """Stage a fork that holds `files` and derives from `base`, both in the original's terms."""
    original = skill.original
    assert original
    in_plugin = (original.origin, original.kind) == ("plugin", "skill")
    shadow = in_plugin and relocation.can_shadow(original.name.partition(":")[2], base)
    move = _move(original, changes.store.plainly(skill.place.path), shadow)
    rewrites = relocation.plan(base, move, os.path.exists)
    texts = {name: file for name, file in files.items() if not file.link}
    for name, table in relocation.plan(texts, move, os.path.exists).items():
        rewrites[name] = rewrites.get(name, {}) | table
    copy = relocation.apply(base, rewrites)
    made = Fork(
        origin=original.origin,
        source=str(original.path),
        original=fingerprints(base),
        copy=fingerprints(copy),
        sizes={name: len(copy[name].data) for name in sorted(copy)},
        headings=headings(copy[MAIN].data.decode(errors="replace")),
        rewrites=rewrites,
        shadow=shadow,
    )
    folders.stage(changes, skill.place.base, base)
    folders.stage(changes, skill.place.path, relocation.apply(files, rewrites))
    provenance.stage(
        changes, skill.place, replace(provenance.read(changes, skill.place), fork=made)
    )


def repair(changes: Changes, skill: Skill) -> list[str]:
    """Put back from the base each file that fails the gate. SKILL.md keeps the additions that are
    left in it, and regains those that learnctl last wrote. Returns their names."""
    recorded = _fork_of(changes, skill)
    base = relocation.apply(_base_of(changes, skill), recorded.rewrites)
    left = folders.staged(changes, skill.place.path).get(MAIN, File(b"")).text
    written = snapshots.last_left(changes.store, skill.place.main)
    earlier = File(written.data).text if written else ""
    main = authoring.with_additions(authoring.with_additions(base[MAIN].text, earlier), left)
    base[MAIN] = base[MAIN].holding(main)
    names = sorted(losses(skill.place, recorded))
    for name in names:
        changes.put(skill.place.path / name, folders.state_of(base[name]))
    return names


def _writable(changes: Changes, skill: Skill) -> None:
    if skill.state in ("quarantined", "orphaned", "archived", "unreadable"):
        raise Refusal(f"{skill.name} is {skill.state}.", f"See {skill.place.command('show')}.")
    fork(changes, skill)


def _rewrite(changes: Changes, path: Path, edit: Callable[[str], str]) -> None:
    data = changes.read(path)
    if data is None and changes.state(path):
        raise Refusal(f"{path} is a link, and learnctl writes only inside the library.")
    file = File(data or b"")
    changes.write(path, file.holding(edit(file.text)).data)


def _fork_of(changes: Changes, skill: Skill) -> Fork:
    if found := provenance.read(changes, skill.place).fork:
        return found
    if skill.forked:
        raise provenance.damaged(skill.place, f"The record {skill.place.record} is gone.")
    hint = f"{skill.place.command('fork')} makes one." if skill.original else ""
    raise Refusal(f"{skill.name} has no fork.", hint)


def _base_of(changes: Changes, skill: Skill) -> dict[str, File]:
    base, recorded = folders.staged(changes, skill.place.base), _fork_of(changes, skill).original
    if fingerprints(base) != recorded:
        raise provenance.damaged(skill.place, f"The base in {skill.place.base} was changed.")
    return base


def _move(original: Original, target: Path, shadow: bool) -> relocation.Move:
    source, plugin, home = original.path, original.plugin, Path.home()
    if original.kind != "skill":  # only its own path moves, and a command never names that
        return relocation.Move(str(source.parent), str(source.parent))
    spellings = [str(source.resolve())]
    variables: dict[str, str] = {}
    if source.is_relative_to(home):
        spellings += [f"{start}/{source.relative_to(home)}" for start in ("~", "$HOME", "${HOME}")]
    if original.origin == "project":
        starts = ("", "./", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/")
        spellings += [f"{start}{Path(*source.parts[-3:])}" for start in starts]
    if plugin:
        for name, value in (
            ("CLAUDE_PLUGIN_ROOT", plugin.root),
            ("CLAUDE_PLUGIN_DATA", plugin.data),
        ):
            variables |= dict.fromkeys((f"${{{name}}}", f"${name}"), str(value))
        inside = os.path.relpath(source, plugin.root)
        roots = (root for root in variables if "ROOT" in root)
        spellings += [os.path.normpath(f"{root}/{inside}") for root in roots]
    return relocation.Move(str(source), str(target), tuple(spellings), variables, shadow)
