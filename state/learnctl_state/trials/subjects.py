"""What a trial compares: two texts of one skill. These read many files, so use a thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from learnctl_learning.skills import authoring
from learnctl_learning.skills.files import MAIN, File, Files
from learnctl_learning.trials.suite import Runnable, Texts
from learnctl_protocol.errors import Refusal
from learnctl_state.database import to_json
from learnctl_state.history.changes import Changes, FileChange
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.skills import folders, forks, inventory, provenance, suites
from learnctl_state.skills.additions import Found
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store


@dataclass(frozen=True)
class Subject:
    project: Project
    skill: str
    compared: str
    before: Texts
    after: Texts
    staged: Sequence[FileChange] = field(default=(), repr=False)
    """What a proposal would write, which may include cases."""
    addition: str = ""
    """The tag of the one that `before` lacks, if that is the whole difference."""

    @property
    def added(self) -> str:
        """The lines that only the new text has."""
        old = {line for text in self.before.values() for line in text.splitlines()}
        return "\n".join(
            line for text in self.after.values() for line in text.splitlines() if line not in old
        )

    def cases(self, store: Store) -> list[Runnable]:
        changes = Changes(store)
        changes.restore(self.staged)
        return suites.read(changes, self.project.id, self.skill)


def digest(texts: Texts) -> str:
    return sha256(to_json(sorted(texts.items())).encode()).hexdigest()


def of_change(store: Store, project: Project, name: str, files: Sequence[FileChange]) -> Subject:
    skill, changed = _named(store, project, name), Changes(store)
    changed.restore(files)
    before, after = (_texts(each, project, name, skill) for each in (Changes(store), changed))
    compared = "as it is, and with the change" if before else "without it, and with it"
    return Subject(project, name, compared, before, after, files)


def of_skill(store: Store, project: Project, skill: Skill) -> Subject:
    """Compare a skill with its original, else with its text without additions, else with none."""
    after = serving(store, project, skill.name)
    if skill.original:
        base = forks.sides(Changes(store), skill)[0] if skill.forked else None
        before = _readable(base) if base else after
        return Subject(project, skill.name, "its original, and its fork", before, after)
    bare = after.get(MAIN, "")
    for each in authoring.added(bare):
        bare = authoring.without(bare, each.section) or bare
    if bare == after.get(MAIN, ""):
        return Subject(project, skill.name, "without it, and with it", {}, after)
    compared = "without its additions, and with them"
    return Subject(project, skill.name, compared, {**after, MAIN: bare}, after)


def of_addition(store: Store, project: Project, found: Found, tag: str) -> Subject:
    after = serving(store, project, found.skill)
    text = after.get(MAIN, "")
    before = {**after, MAIN: authoring.without(text, found.added.section) or text}
    compared = f'without the addition "{found.added.title}", and with it'
    return Subject(project, found.skill, compared, before, after, addition=tag)


def serving(store: Store, project: Project, name: str) -> Texts:
    return _texts(Changes(store), project, name, _named(store, project, name))


def _named(store: Store, project: Project, name: str) -> Skill | None:
    skill = next(iter(inventory.inventory(store, project, {name})), None)
    if skill and skill.state != "active":
        raise Refusal(f"{name} is {skill.state}.", f"See {skill.place.command('show')}.")
    return skill


def _texts(changes: Changes, project: Project, name: str, skill: Skill | None) -> Texts:
    """With this project's additions at the end, where an overlay would give them separately."""
    store = changes.store
    if skill and skill.original:
        forked = provenance.read(changes, skill.place).fork
        files = forks.sides(changes, skill)[1] if forked else folders.read(skill.original.path)
    else:
        roots = [store.folder(each) for each in (project.id, GLOBAL.id)]
        new = [Place(root, name, kind) for root in roots for kind in ("skill", "command", "agent")]
        place = skill.place if skill else next((p for p in new if changes.state(p.main)), None)
        if place is None:
            return {}
        if place.kind == "agent":
            raise Refusal(f"{name} is an agent, and only skills and commands can be tried.")
        single = {MAIN: File(changes.read(place.main) or b"")}
        files = folders.staged(changes, place.path) if place.kind == "skill" else single
    texts = _readable(files)
    if MAIN in texts and (added := changes.text(Place(store.folder(project.id), name).additions)):
        texts[MAIN] = authoring.append(texts[MAIN], added.removeprefix("\ufeff"))
    return texts if texts.get(MAIN) else {}


def _readable(files: Files) -> dict[str, str]:
    return {name: f.data.decode(errors="replace") for name, f in files.items() if not f.binary}
