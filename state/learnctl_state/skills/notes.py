"""What a person would want to know of a skill, and would not see by reading it."""

from collections.abc import Iterator

from learnctl_learning import frontmatter
from learnctl_learning.skills import relocation
from learnctl_learning.skills.files import MAIN, File, fingerprints
from learnctl_protocol.errors import Refusal
from learnctl_state.files import read_text, text_fault
from learnctl_state.skills import folders
from learnctl_state.skills.inventory import Skill


def of(skill: Skill) -> Iterator[str]:
    if text_fault(skill.loaded):
        yield f"{skill.loaded} has text that is not UTF-8, which the agent gets garbled."
    elif frontmatter.split(read_text(skill.loaded)).broken:
        yield f"The frontmatter of {skill.loaded} is not valid YAML, so none of it counts."
    fork = skill.record.fork
    if not (fork and skill.original and skill.state == "active"):
        return
    try:
        if fingerprints(folders.read(skill.original.path)) != fork.original:
            yield f"Its original has changes. {skill.place.command('sync')} merges them."
    except Refusal as refusal:
        yield refusal.message
    if not skill.shadows:
        base = {MAIN: File(read_text(skill.place.base / MAIN).encode())}
        before = frontmatter.split(relocation.apply(base, fork.rewrites)[MAIN].text)
        if before.fields != frontmatter.split(read_text(skill.main)).fields:
            until = f" until {skill.place.command('adopt')}" if skill.owner == "user" else ""
            yield f"The fork's changes to the frontmatter have no effect{until}."
