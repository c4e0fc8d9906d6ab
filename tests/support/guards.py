"""Checking one call against one guard, with no disk."""

from learnctl_learning.guards import guard as guard_file
from learnctl_learning.guards.decision import Entry, Rulebook
from learnctl_learning.guards.surroundings import Location
from learnctl_learning.hosts.claude_code.actions import action_of


class Checkouts:
    """`/w` is on `main` and holds a file and a folder. `/main` is a worktree of it, on `other`."""

    start = Location("app", "/w", "")

    def locate(self, path):
        top = self.top(path)
        return [Location("app", top, path[len(top) + 1 :])] if top in ("/w", "/main") else []

    def top(self, folder):
        return "/".join(folder.split("/")[:2])

    def branch(self, folder):
        return {"/w": "main", "/main": "other"}.get(self.top(folder), "")

    def text(self, path):
        return "it.skip(old)" if self.exists(path) else ""

    def ignore_rules(self, top):
        return "# made by tools\n__pycache__/\n*.log\n!kept.log\n/.env\nbuild/\n"

    def has_branch(self, folder, name):
        return name in ("main", "other", "docs")

    def exists(self, path):
        return path in ("/w/a.ts", "/w/docs")


def guard(**fields):
    return guard_file.made({"message": "No."} | fields)


def verdict(action, **fields):
    return Rulebook([Entry("it", "app", guard(**fields))]).before(action, Checkouts(), {})


def meets(line="", *, tool="Bash", file="", cwd="/w", **conditions):
    action = action_of(tool, {"command": line, "file_path": file}, cwd)
    return bool(action and verdict(action, **conditions).stopping)
