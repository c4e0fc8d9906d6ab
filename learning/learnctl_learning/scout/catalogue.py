"""The skills that the agent has, as a model is shown them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.redaction import redact
from learnctl_learning.skills.authoring import Kind
from learnctl_learning.text import clip, fold, one_line, overlap, terms

LISTING_LIMIT = 5000  # characters
_DESCRIPTION_LIMIT = 200
_OFFERS = 20


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    description: str
    aliases: frozenset[str] = frozenset()
    uses: int = 0


@dataclass(frozen=True)
class Catalogue:
    entries: Sequence[Entry]
    offered: Sequence[str] = ()
    """Titles of what waits for review, was rejected or was archived. The newest is last."""

    def find(self, name: str) -> Entry | None:
        """By name, or else by an alias that only one has."""
        wanted = fold(name).removeprefix("/")
        found = (
            [entry for entry in self.entries if entry.name == name]
            or [entry for entry in self.entries if fold(entry.name) == wanted]
            or [entry for entry in self.entries if wanted in map(fold, entry.aliases)]
        )
        return found[0] if len(found) == 1 else None

    def rivals(self, kind: Kind) -> "Catalogue":
        """Skills and commands are picked from one list, and agents from another."""
        alike = [each for each in self.entries if (each.kind == "agent") == (kind == "agent")]
        return Catalogue(alike, self.offered)

    def only(self, name: str) -> "Catalogue":
        """One skill, with what was offered for it."""
        offered = [title for title in self.offered if title.startswith(improvement(name))]
        return Catalogue([each for each in self.entries if each.name == name], offered)

    def render(self, topic: str, opened: Mapping[str, str], limit: int = LISTING_LIMIT) -> str:
        """The list, and the `opened` skills' texts.

        Those nearest to `topic` come first. Once two thirds of the room is taken, the rest are
        only named.
        """
        words = terms(topic)

        def nearness(entry: Entry) -> tuple[bool, float, int]:
            own = terms(f"{entry.name} {entry.description}")
            return entry.name in opened, overlap(words, own), entry.uses

        lines: list[str] = []
        room, ranked = limit, sorted(self.entries, key=nearness, reverse=True)
        for entry in ranked:
            line = one_line(entry.name) + ("" if entry.kind == "skill" else f" ({entry.kind})")
            if room > limit / 3:
                line += f": {clip(redact(entry.description), _DESCRIPTION_LIMIT)}"
            if (room := room - len(line) - 1) < 0:
                lines.append(f"(and {len(ranked) - len(lines)} more)")
                break
            lines.append(line)
        parts = [fence("skills", "\n".join(lines) or "(none)")]
        parts += [full_text(name, text) for name, text in opened.items()]
        if self.offered:
            titles = (clip(one_line(title), 160) for title in self.offered[-_OFFERS:])
            parts.append(fence("already_proposed", redact("\n".join(titles))))
        return "\n\n".join(parts)


def improvement(name: str) -> str:
    """How the title of a proposal for a skill's update begins."""
    return f"Improve {name}: "


def full_text(name: str, text: str) -> str:
    return fence("skill", f"name: {one_line(name)}\n{redact(text).strip()}")
