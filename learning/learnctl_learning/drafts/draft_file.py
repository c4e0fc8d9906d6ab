"""A draft: what one session taught, as a Markdown file that waits for a person.

Agents and people write these by hand, so reading never fails. What is wrong with a file is said in
`Draft.problem`, and the rest of it is still read.
"""

import re
from typing import Literal, NamedTuple, cast, get_args

from learnctl_learning import frontmatter, markdown
from learnctl_learning.inert import visible
from learnctl_learning.lessons.lesson_file import read_header
from learnctl_learning.text import clip, fingerprint, fold, one_line

Type = Literal["mistake", "correction", "technique", "discovery"]
Status = Literal["draft", "promoted", "archived"]
Home = Literal[
    "memory", "auto-memory", "claude-md", "agents-md", "rule", "skill", "ideas", "archive"
]

HOMES: tuple[Home, ...] = get_args(Home)
FILE_LIMIT = 64 * 1024

_QUOTED = re.compile(
    r'"([^"\n]+)"|“([^“”\n]+)”|「([^「」\n]+)」|`([^`\n]+)`|^> *(.+)', re.MULTILINE
)
_HEADINGS = {
    "happened": "what happened|context|何が起き|何があ|起きたこと|経緯|状況",
    "lesson": "(?:the |key )?(?:lesson|learning|takeaway)|what (?:i|we) learn|教訓|学び|学んだ",
    "where": "where |(?:suggested )?(?:target|destination)|反映先|昇格先|どこ",
}
# Markdown sees no heading after a no-break space, an IME's wide space, or no space.
_LOOSE_HEADING = re.compile(
    rf"(?im)^(#{{1,6}})(?:[\xa0\u3000]+|(?<=##)(?={'|'.join(_HEADINGS.values())}))"
)
_HOME_WORDS: dict[Home, str] = {
    "auto-memory": r"auto[-_ ]?memory|memory\.md|自動メモリ",
    "claude-md": r"(?:claude|agents)[-_. ]?md",
    "rule": r"(?<![a-z])rules?(?![a-z])|ルール",
    "skill": "skill|スキル",
    "ideas": "idea|article|notebook|アイデア|記事",
    "archive": "archive|アーカイブ",
    "memory": "memory|メモリ",
}


class Draft(NamedTuple):
    lesson: str
    title: str = ""
    happened: str = ""
    home: Home = "memory"
    """Where it should go."""
    type: str = ""
    status: Status = "draft"
    session: str = ""
    problem: str = ""
    doubt: str = ""
    """Why reflection took it not to rest on the person's words."""

    @property
    def fingerprint(self) -> str:
        return fingerprint("draft", self.lesson or self.title + self.happened)


def render(draft: Draft, date: str, project: str) -> str:
    header = {"date": date, "session": draft.session, "project": project}
    header |= {"type": draft.type, "status": draft.status}
    return frontmatter.compose(
        header | ({"doubt": draft.doubt} if draft.doubt else {}),
        f"\n# {draft.title}\n\n## What happened\n\n{draft.happened}\n\n"
        f"## Lesson\n\n{draft.lesson}\n\n## Where it should go\n\n{draft.home}\n",
    )


def cleaned(text: str) -> str:
    """The text without invisible characters, and with its headings made valid Markdown."""
    return _LOOSE_HEADING.sub(r"\1 ", visible(text)).replace("\xa0", " ").lstrip()


def parse(text: str) -> Draft:
    """A note with no sections is all lesson."""
    document = frontmatter.split(text)
    header = header_of(text)
    parts, title = _parts(text)
    lines = frontmatter.lines(text)
    found = {name: _plain("".join(lines[span])) for name, span in parts.items()}
    unclosed = document.body.startswith("---")
    lesson = found.get("lesson", "")
    if not parts and not unclosed:
        lesson = re.sub(r"\A# .*\n*", "", _plain(document.body))
    kind, status = header.get("type", "").lower(), header.get("status", "").lower()
    problems = {
        "its frontmatter has no closing --- line": unclosed,
        "its frontmatter is not valid YAML": document.broken,
        _unknown("type", kind, Type): kind not in ("", *get_args(Type)),
        _unknown("status", status, Status): status not in ("", *get_args(Status)),
        "it has no text under a Lesson heading": not lesson,
        "it has a second Lesson heading, and only the first is promoted": found.get("surplus"),
    }
    return Draft(
        lesson=lesson,
        title=clip(one_line(title or lesson), 100),
        happened=found.get("happened", ""),
        home=home_named(found.get("where", "")) or "memory",
        type=kind if kind in get_args(Type) else "",
        status=status_of(text),
        session=header.get("session", ""),
        doubt=header.get("doubt", ""),
        problem=next((problem for problem, holds in problems.items() if holds), ""),
    )


def status_of(text: str) -> Status:
    """A draft's status. This is quick, and works even if the rest of the header is broken."""
    status = header_of(text).get("status", "").lower()
    return cast(Status, status) if status in get_args(Status) else "draft"


def with_lesson(text: str, lesson: str) -> str:
    """A cleaned file with other words in its Lesson section, and all else as it was."""
    lines, words = frontmatter.lines(text), f"\n{lesson.strip()}\n\n"
    if span := _parts(text)[0].get("lesson"):
        before = "".join(lines[: span.start]).rstrip("\n") + "\n"
        return before + words + "".join(lines[span.stop :])
    return text.rstrip("\n") + f"\n\n## Lesson\n{words}"


def has_sections(text: str) -> bool:
    return bool(_parts(text)[0])


def home_named(text: str) -> Home | None:
    """The first home that some words name."""
    found = ((re.search(words, fold(text)), home) for home, words in _HOME_WORDS.items())
    return min(((match.start(), home) for match, home in found if match), default=(0, None))[1]


def header_of(text: str) -> dict[str, str]:
    fields = read_header(frontmatter.split(text).source)
    return {key: value.partition(" #")[0].strip() for key, value in fields.items()}


def quotes_in(draft: Draft) -> list[str]:
    """The passages that its account of what happened gives as quotations."""
    return ["".join(found) for found in _QUOTED.findall(draft.happened)[:10]]


def _parts(text: str) -> tuple[dict[str, slice], str]:
    """The lines of each known section, with its subsections, and the title."""
    parts: dict[str, slice] = {}
    title, current, level = "", "", 0
    sections = [section for section in markdown.sections(text) if section.level]
    for section in sections:
        words = fold(section.title).lstrip("*_0123456789.) ")
        name = next((name for name, start in _HEADINGS.items() if re.match(start, words)), "")
        heads_all = section is sections[0] and any(s.level > section.level for s in sections)
        if name and name not in parts and not heads_all:
            current, level = name, section.level
            parts[name] = slice(section.content, section.end)
        elif current and section.level > level:
            parts[current] = slice(parts[current].start, section.end)
        else:
            current = ""
            if name == "lesson" and not heads_all:
                parts.setdefault("surplus", slice(section.content, section.end))
            title = title or (section.title if section.level == 1 else "")
    return parts, title


def _plain(text: str) -> str:
    return "\n".join(line.rstrip() for line in frontmatter.lines(text)).strip()


def _unknown(key: str, value: str, allowed: object) -> str:
    return f"its {key} is {clip(value, 40)!r}; allowed: {', '.join(get_args(allowed))}"
