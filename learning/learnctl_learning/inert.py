"""Making model-written or imported text unable to act in a skill, rule or briefing.

Rules that this module keeps:

- Invisible characters go first, so that their removal cannot assemble anything active. Every later
  step breaks a construct by adding to it or rewriting it, and never joins two pieces.
- A second pass changes nothing. Joining or clipping can make inert pieces active (`!` and then a
  backtick), so callers pass the finished text, even if its parts have been through here.
- Code is not exempt: Claude Code finds commands, files and arguments in a skill's raw text.
"""

import re
from collections.abc import Callable

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_TERMINAL_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-~]"
)
# Controls, format characters, surrogates, and all that Unicode calls default-ignorable.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2"
    r"\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    r"\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\uffff\U000110bd\U000110cd\U00013430-\U0001343f"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)

_HARNESS_TAG = (
    r"learnctl|antml|system(?![a-z])|(?:local-)?command-(?:name|message|args|std|caveat|contents)"
    r"|bash-(?:input|std)|function_|tool[_-](?:use|result|call)|ide_|user[_-](?:prompt|memory)"
    r"|task-notification|teammate-message|persisted-output|session-start-hook|available_skills"
    r"|(?:invoke|parameter)\s+name|(?:human|assistant|instructions?|important|thinking)\s*>"
)
_REWRITES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    # `println!` is a code span that ends in "!", which Claude Code does not run.
    (r"(`[\w:.-]*\w!(?=`))|!(?=`)", lambda found: found[1] or "! "),
    (r"(?<=```|~~~)!", " !"),
    (r"(?<!\\)\$(?=\d|ARGUMENTS)", r"\\$"),
    # Two backslashes cancel the escape, and a third does not bring it back.
    (r"(?<=\\\\)\$(?=\d|ARGUMENTS)", "$ "),
    (r"\$(?=\{(?:CLAUDE_|user_config\.|ARGUMENTS))", r"$\\"),
    (rf"(?i)<(?=!--|\s*+/?\s*+(?:{_HARNESS_TAG}))", "&lt;"),
    (r"(?m)^([^\S\n]*+)-{3,}+(?=[^\S\n]*$)", r"\1- - -"),
    (r"(?m)^(?=---)(?!-++ ?\|)", r"\\"),
    (r"""(?mi)^([^\S\n]*+["']?(?:allowed[-_]?tools|hooks)["']?[^\S\n]*):""", r"\1\\:"),
)

# An import can start wherever Markdown starts a run of text: after a space, emphasis, a link, a
# tag or an escape. An address, `pkg@1.2`, `"$@"` and `"@scope/pkg"` are in the middle of one.
_MENTION = re.compile(r"""(?<!\\)(\\++|(?<![A-Za-z0-9])(?<![^\\]["'$/=:({.+-]))@(?=\S)""")
_SPAN = re.compile(r"(?<![`\\])`[^`\n]++`(?!`)")
_QUOTED_NAME = re.compile(r"`@\w[\w-]*+(?:[./][\w-]++)*`")


def visible(text: str) -> str:
    """Without terminal escapes, controls and invisible characters. Newlines and tabs stay."""
    return _INVISIBLE.sub("", _TERMINAL_ESCAPE.sub("", _LINE_BREAK.sub("\n", text)))


def inert(text: str) -> str:
    """The same words, unable to run, attach, substitute, hide or pose as anything."""
    text = visible(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return "\n\n".join(map(_without_mentions, text.split("\n\n")))


def inert_line(text: str) -> str:
    """`inert` on one line. It may land in frontmatter, which `---` closes even in mid-line."""
    return inert(re.sub(r"-{3,}", "--", " ".join(visible(text).split())))


def _without_mentions(paragraph: str) -> str:
    if "@" not in paragraph:
        return paragraph
    # A name alone in backticks is spared, but only if there is no doubt about how they pair up.
    spared = set()
    if not re.search(r"[`<]|\][(\[:]", _SPAN.sub("", paragraph)):
        spans = _SPAN.finditer(paragraph)
        spared = {span.start() + 1 for span in spans if _QUOTED_NAME.fullmatch(span[0])}

    def escape(found: re.Match[str]) -> str:
        return found[0] if len(found[1]) % 2 or found.start() in spared else "\\" + found[0]

    return _MENTION.sub(escape, paragraph)


def with_plain_mentions(text: str) -> str:
    """Inert text with `@` no longer escaped, for places where it attaches no file."""
    return text.replace("\\@", "@")


def wrap(text: str) -> str:
    """All that learnctl injects is tagged, so that it is never mistaken for evidence.

    In a hook's answer `@` attaches no file, so it is not escaped there.
    """
    return f"<learnctl>\n{with_plain_mentions(text)}\n</learnctl>"
