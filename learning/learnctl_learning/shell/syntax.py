"""Splitting a shell line into simple commands, by Bash's rules for quoting and here-documents.

Rules that this module keeps:

- Text in quotes, a comment or a here-document is never a command. A substitution in it is one,
  wherever Bash would run it.
- A line that was cut off gives what stands before the cut.
- The time is linear in the length of the line.

The grammar libraries for Bash end a here-document at the wrong line, and take the rest of its text
for commands. The tests compare this reader with Bash itself.
"""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

ELLIPSIS = '"…"'

_DEPTH_LIMIT = 64
_BLANKS = r"(?>(?:[ \t\r]++|\\\n)*)"
_EXPANSION = r"""\$\{[^{}"'`$\\]*+\}|\$(?![({\['])"""
_PLAIN = (  # as much of a word as runs nothing and stays on its line
    rf"""(?>(?:[^ \t\r\n|&;()<>'"\\`$]++|'[^'\n]*+'|\\.|{_EXPANSION}"""
    rf"""|"(?>(?:[^"\\`$\n]++|\\[^\n]|{_EXPANSION})*)")*)"""
)
_TOKEN = re.compile(
    rf"{_BLANKS}(?:(?P<redirection>(?:\d*+|&)(?:<<[<-]?|>[>|&]|<[>&]|[<>](?!\()))"
    r"|(?P<operator>&&|\|[|&]?|;;?&?|[&\n()])|(?P<comment>#[^\n]*+)|(?P<end>\\?\Z)"
    rf"""|(?P<word>{_PLAIN})(?![^ \t\r\n|&;)<>]|[<>]\()|(?P<involved>))""",
    re.DOTALL,
)
_PART = re.compile(_PLAIN, re.DOTALL)
_OPENING = re.compile(r"""\$[({\[']|[<>]\(|["'`]|\((?![ \t]*+\))|(?<==)\(""")
_INSIDE = {
    '"': re.compile(r'\\.|\$[({]|["`]', re.DOTALL),
    "": re.compile(r"\\.|\$[({]|`", re.DOTALL),
    "}": re.compile(r"""\\.|\$[({]|[}"`]|'[^'}]*+'""", re.DOTALL),
    "]": re.compile(r"\\.|\$[({]|[]`]", re.DOTALL),
    ")": re.compile(r"""\\.|\$[({]|[()"'`]|(?<=\s)#[^\n]*+""", re.DOTALL),
}
_CLOSING = {'"': '"', "${": "}", "$[": "]", "(": ")"}
_LITERAL = {
    "'": re.compile(r"[^']*+'"),
    "$'": re.compile(r"(?>(?:[^'\\]++|\\.)*)'", re.DOTALL),
    "`": re.compile(r"(?>(?:[^`\\]++|\\.)*)`", re.DOTALL),
}
_ARITHMETIC = re.compile(r"\((?>(?:[^()]++|\((?>(?:[^()]++|\([^()]*+\))*)\))*)\)\)")
_NO_ARGUMENTS = re.compile(r"[ \t]*+\)")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+(?:\[[^]]*+\])?\+?=", re.ASCII)
_QUOTED = re.compile(
    r"""\\(.)|'([^']*+)'|"((?>(?:[^"\\]++|\\.)*))"|\$'((?>(?:[^'\\]++|\\.)*))'""", re.DOTALL
)
_C_ESCAPED = re.compile(r"""\\([nt\\'"])""")
_ESCAPED = re.compile(r'\\([$`"\\])|\\\n')
_RESERVED = frozenset(
    {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"}
)


class Simple(Struct, gc=False):
    """A simple command, a test, or the head of a `for` or a `case`."""

    typed: list[str] = []
    variables: list[str] = []
    redirections: list[tuple[str, str]] = []
    """Each operator, with the word after it."""
    ending: str = ""
    substitutions: "list[Script]" = []
    follows: bool = False
    """It is only what stands after the end of a group or a loop, such as `> log &&`."""
    document: str = ""
    """The text of its here-document."""
    too_deep: bool = False
    """It nests beyond the limit, so the rest of the line was not read."""


Script = list[Simple | Literal["(", ")"]]
"""In the order of the text. The brackets are those of subshells."""


class Omission(NamedTuple):
    """A comment, a here-document or a quote of several lines, and what may stand for it."""

    start: int
    end: int
    replacement: str


class _HereDocument(NamedTuple):
    command: Simple
    operator: str
    word: str


class _CutOff(Exception):
    pass


class Reader:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.omissions: list[Omission] = []
        self.whole = True
        """No quote, bracket or redirection was left unfinished."""
        self._text, self._at, self._depth = text, 0, depth
        self._waiting: list[_HereDocument] = []

    def read(self) -> Script:
        script: Script = []
        try:
            self._script(script, bracketed=False)
        except _CutOff:
            self.whole = False
        return script

    def _script(self, script: Script, *, bracketed: bool) -> None:
        """Up to the end of the text or, if `bracketed`, up to the bracket that closes it."""
        script.append(now := Simple())
        subshells, in_pattern = 0, False
        while True:
            kind, token = self._token(now)
            typed = now.typed
            if kind == "word":
                if in_pattern:
                    in_pattern = not (now.follows and token == "esac")
                elif token in _RESERVED and _is_lead(typed) and not now.variables:
                    typed.clear()
                    now.follows = token in ("fi", "done", "esac", "}")
                elif token in ("do", "then", "{") and typed and _is_closed(typed):
                    script.append(now := Simple())
                elif not typed and "=" in token and _ASSIGNMENT.match(token):
                    now.variables.append(token)
                elif token == "in" and len(typed) == 2 and typed[0] == "case":
                    script.append(now := Simple(follows=True))
                    in_pattern = True
                else:
                    typed.append(token)
            elif kind == "end":
                self.whole &= not subshells
                if bracketed:
                    raise _CutOff
                return
            elif typed and typed[0] == "[[" and typed[-1] != "]]" and token != ";":
                continue  # these operators are the test's own
            elif kind == "redirection":
                self._redirection(now, token)
            elif token == "\n":
                self._here_documents()
                if (typed or now.variables or now.redirections or now.follows) and not in_pattern:
                    script.append(now := Simple())
            elif in_pattern:
                if token == ")":
                    script.append(now := Simple())
                    in_pattern = False
            elif token == "(":
                if self._arithmetic(now):
                    typed.append("((")
                elif typed and (brackets := _NO_ARGUMENTS.match(self._text, self._at)):
                    typed.clear()  # the name of a function
                    self._at = brackets.end()
                else:
                    if _is_lead(typed):
                        typed.clear()
                    script += ["(", now := Simple()]
                    subshells += 1
            elif token == ")":
                if not subshells and bracketed:
                    return
                self.whole &= subshells > 0
                if subshells:
                    script.append(")")
                script.append(now := Simple(follows=True))
                subshells = max(0, subshells - 1)
            else:
                in_pattern = token in (";;", ";&", ";;&")
                now.ending = "" if in_pattern else "|" if token == "|&" else token
                script.append(now := Simple(follows=in_pattern))

    def _token(self, now: Simple) -> tuple[str, str]:
        found = _TOKEN.match(self._text, self._at)
        assert found and found.lastgroup  # its last choice is empty
        kind, self._at = found.lastgroup, found.end()
        if kind == "comment":
            self.omissions.append(Omission(found.start(kind), self._at, ""))
            return self._token(now)
        if kind == "involved":
            return "word", self._word(now)
        return kind, found[kind]

    def _word(self, now: Simple) -> str:
        text, start = self._text, self._at
        while True:
            plain = _PART.match(text, self._at)
            self._at = plain.end() if plain else self._at
            if not (opening := _OPENING.match(text, self._at)):
                return text[start : self._at]
            self._at = opening.end()
            self._enclosed(opening[0], now)

    def _enclosed(self, opening: str, now: Simple) -> None:
        """Go past what has just been opened."""
        start = self._at - len(opening)
        self._depth += 1
        try:
            if self._depth > _DEPTH_LIMIT:
                now.too_deep = True
                raise _CutOff
            if opening in _LITERAL:
                self._literal(opening, now)
            elif opening in _CLOSING:
                self._until(_CLOSING[opening], now)
            elif not self._arithmetic(now):
                outer, self._waiting = self._waiting, []
                now.substitutions.append([])
                self._script(now.substitutions[-1], bracketed=True)
                self._waiting[:0] = outer
        except _CutOff:
            self._at = len(self._text)
            raise
        finally:
            self._depth -= 1
            if opening[-1] in "\"'`" and self._text.find("\n", start, self._at) >= 0:
                self.omissions.append(Omission(start, self._at, ELLIPSIS))

    def _literal(self, opening: str, now: Simple) -> None:
        if not (found := _LITERAL[opening].match(self._text, self._at)):
            raise _CutOff
        self._at = found.end()
        if opening == "`":
            script = re.sub(r"\\([$`\\])", r"\1", found[0][:-1])
            now.substitutions.append(Reader(script, self._depth).read())

    def _until(self, closing: str, now: Simple) -> None:
        while found := _INSIDE[closing].search(self._text, self._at):
            self._at, mark = found.end(), found[0]
            if mark == closing:
                return
            if mark in _CLOSING or mark in _LITERAL or mark == "$(":
                self._enclosed(mark, now)
        raise _CutOff

    def _arithmetic(self, now: Simple) -> bool:
        """After one bracket, go past `((…))`, in which `<<` starts no here-document."""
        if found := _ARITHMETIC.match(self._text, self._at):
            self._expand(found[0], now)
            self._at = found.end()
        return found is not None

    def _expand(self, text: str, now: Simple) -> None:
        """Find the substitutions in text that is not itself code, such as a here-document."""
        try:  # noqa: SIM105 - it always ends so, as nothing closes it
            Reader(text, self._depth + 1)._until("", now)
        except _CutOff:
            pass

    def _redirection(self, now: Simple, operator: str) -> None:
        after = self._at
        kind, word = self._token(now)
        if kind != "word":
            self._at, self.whole = after, False
            return
        now.redirections.append((operator, word))
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self._waiting.append(_HereDocument(now, operator, word))
            self.omissions.append(Omission(after - len(operator), self._at, f"<<<{ELLIPSIS}"))

    def _here_documents(self) -> None:
        """Skip the text of each here-document that the line just read has opened."""
        for command, operator, word in self._waiting:
            name, start = unquoted(word), self._at
            tabs = r"\t*+" if operator.endswith("-") else ""
            joined = r"(?<![^\\]\\\n)" if name == word else ""
            bracket = r"|\)" if self._depth else ""
            last = re.compile(rf"(?m)^{joined}{tabs}{re.escape(name)}(?=\r?${bracket})")
            found = last.search(self._text, start)
            self._at = found.end() if found else len(self._text)
            self.omissions.append(Omission(start, self._at, ""))
            command.document = self._text[start : found.start() if found else None]
            if name == word:
                self._expand(command.document, command)
            if self._text.startswith("\n", self._at):
                self._at += 1
        self._waiting.clear()


def _is_lead(typed: list[str]) -> bool:
    """Whether a reserved word can follow these."""
    return typed in ([], ["time"], ["time", "-p"]) or (len(typed) == 2 and typed[0] == "function")


def _is_closed(typed: list[str]) -> bool:
    """Whether these are a test or the head of a loop that needs no `;` before its body."""
    is_test = (typed[0], typed[-1]) in (("[[", "]]"), ("((", "(("))
    return is_test or (len(typed) == 2 and typed[0] == "for")


def unquoted(word: str) -> str:
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    if word[0] == word[-1] and word[0] in "'\"" and len(word) > 1 and word[0] not in word[1:-1]:
        return word[1:-1] if word[0] == "'" else _ESCAPED.sub(r"\1", word[1:-1])  # nearly all
    return _QUOTED.sub(_without_quotes, word)


def _without_quotes(found: re.Match[str]) -> str:
    if found[4] is not None:
        return _C_ESCAPED.sub(lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), found[4])
    if found[3] is not None:
        return _ESCAPED.sub(r"\1", found[3])
    return found[2] if found[1] is None else found[1].strip("\n")
