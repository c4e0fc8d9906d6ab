"""Whether a command does the job of one that failed, and how the two differ.

No program is known here. A wrapper is whatever stands in front of the same command, and a
replacement is whatever is given the same arguments.
"""

import re
from difflib import SequenceMatcher

from learnctl_learning.mistakes.failures import Failure
from learnctl_learning.mistakes.stumble import Remedy
from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command, basename, outermost

SAME = Remedy("changed", "", "", "same")
REWRITTEN = Remedy("changed", "", "", "rewritten")
"""Only its script, pattern, message or files are others, which cures nothing."""
LACKS = ("no_program", "setup", "no_path")

_NAMES_A_PROGRAM = frozenset(
    {"install", "add", "i", "get", "require", "remove", "uninstall", "upgrade", "update", "use"}
)
_SYNONYMS = (
    {"test", "check", "spec", "unit"},
    {"build", "compile"},
    {"start", "dev", "serve"},
    {"fmt", "format"},
    {"typecheck", "tsc", "types"},
    {"master", "main", "trunk", "develop"},
)
_WANTS_MORE = re.compile(r"required|requires|missing|usage|specify|provide")
_VERSION = re.compile(r"(?<=[a-z]{2})[\d.]+$")


def difference(old: Command, new: Command, failure: Failure) -> Remedy | None:
    """None if `new` does another job."""
    if not (old.words and new.words) or (roles.probes(new) and not roles.probes(old)):
        return None
    if old.words[0] == new.words[0] and (found := _arguments(old, new, failure)):
        return found
    if roles.is_viewer(new) and not roles.is_viewer(old) and len(new.words) >= len(old.words):
        return None
    return (
        _wrapped(old, new, failure) or _unwrapped(old, new, failure) or _replaced(old, new, failure)
    )


def alike(old: str, new: str) -> bool:
    pair = {old.partition(":")[0], new.partition(":")[0]}
    if len(pair) == 1 or any(pair <= names for names in _SYNONYMS):
        return True
    return SequenceMatcher(None, old, new).ratio() >= 0.7


def _wrapped(old: Command, new: Command, failure: Failure) -> Remedy | None:
    """`pytest`, then `uv run pytest`; or `make`, then `nix-shell --run "make"`."""
    program = _name(old.words[0])
    for at, word in enumerate(new.words[1:], 1):
        script = outermost(word)[-1:] if " " in word and program in word else []
        inner = script[0].words if script else new.words[at:]
        if (
            not inner
            or _name(inner[0]) != program
            or not _same_work(old.words[1:], inner[1:], failure)
        ):
            continue
        if failure.error.cause == "usage" and old.words[1:] != inner[1:]:
            return None
        wrapper = Command(new.words[:at], new.typed[:at])
        if not _only_wraps(wrapper):
            return None
        before = failure.stumble.subject if _blames(failure, old) else " ".join(roles.head(old))
        after = " ".join([inner[0], *before.split()[1:]])
        prefix = " ".join(map(_told, wrapper.typed))
        after = f'{prefix} "{after} …"' if script else f"{prefix} {after}"
        return Remedy("prefix", before, after, prefix)
    return None


def _only_wraps(start: Command) -> bool:
    """These words do not take the program after them for something to find, install or move."""
    on_files = start.program in ("chmod", "cp", "mv", "rm", "ln", "touch", "git")
    return not (on_files or roles.looks(start)) and _NAMES_A_PROGRAM.isdisjoint(start.words[1:])


def _unwrapped(old: Command, new: Command, failure: Failure) -> Remedy | None:
    """`timeout 60 make`, then `make`."""
    for at, word in enumerate(old.words[1:], 1):
        if _name(word) == _name(new.words[0]) and _same_work(
            old.words[at + 1 :], new.words[1:], failure
        ):
            wrapper = " ".join(w for w in old.words[:at] if roles.is_bare(w) or w == old.words[0])
            if wrapper == old.words[0]:
                return Remedy("dropped", wrapper, "", wrapper, portable="/" not in wrapper)
            return Remedy("changed", f"{wrapper} {word}", new.words[0], f"without {wrapper}")
        if word in failure.error.words.split() and word in new.words[1:]:  # for another wrapper
            end = new.words.index(word, 1)
            prefix = Command(new.words[:end], new.typed[:end])
            if _only_wraps(prefix):
                before, after = " ".join(old.words[:at]), " ".join(map(_told, prefix.typed))
                return Remedy("changed", f"{before} {word}", f"{after} {word}", f"→ {after}")
    return None


def _replaced(old: Command, new: Command, failure: Failure) -> Remedy | None:
    """`python a.py`, then `python3 a.py`; or `npm test`, then `pnpm test`."""
    if old.words[0] == new.words[0] or (roles.looks(new) and not roles.looks(old)):
        return None
    before, after = _operands(old.words[1:]), _operands(new.words[1:])
    missing = _blames(failure, old)
    spelled = " ".join(new.words[:2])
    if missing and old.words[0].replace("-", " ") == spelled:
        return Remedy("changed", old.words[0], spelled, spelled, portable=True)
    respelled = _name(old.words[0]) == _name(new.words[0]) or (
        missing and alike(old.program, new.program) and bool(before & after or not before)
    )
    if respelled and (missing or _same_work(old.words[1:], new.words[1:], failure)):
        portable = missing and "/" not in old.words[0] + new.words[0]
        gist = f"{old.words[0]} → {new.words[0]}"
        return Remedy("changed", old.words[0], new.words[0], gist, portable=portable)
    task = failure.refused if roles.is_bare(failure.refused) else ""
    same_task = bool(task) and any(task in word or alike(task, word) for word in new.words[:4])
    if not (same_task or (before and before - {"run"} <= after | {new.program})):
        return None
    suggested = new.program in failure.error.line.replace("`", " ").split()
    sure = missing or same_task or suggested or roles.verbs(old) == roles.verbs(new) != []
    if roles.is_viewer(old) and failure.refused:
        return Remedy("changed", failure.stumble.subject, new.words[0], new.words[0], sure=False)
    if missing and not same_task:
        gist = f"{old.words[0]} → {new.words[0]}"
        return Remedy("changed", old.words[0], new.words[0], gist, sure=before == after)
    return Remedy("changed", roles.shape(old), roles.shape(new), f"→ {new.words[0]}", sure=sure)


def _arguments(old: Command, new: Command, failure: Failure) -> Remedy | None:
    """The same program, with other flags or operands."""
    refused, cause = failure.refused, failure.error.cause
    if roles.weighty(old) == roles.weighty(new):
        quoted = [a for a, b in zip(old.typed, new.typed, strict=False) if a != b]
        return _quoted(failure) if cause == "pattern" and quoted else SAME
    if cause == "pattern":
        return _quoted(failure) if _has_quoted(new, refused) else None
    verbs = roles.verbs(old)
    shared = verbs[: verbs.index(refused)] if refused in verbs else verbs[:1]
    if refused not in verbs and len(verbs) == len(roles.verbs(new)) == 2:
        shared = verbs
    if roles.verbs(new)[: len(shared)] != shared and not _same_task(refused, new):
        return None
    before, after = _split(roles.weighty(old)[1:]), _split(roles.weighty(new)[1:])
    gone, added = [w for w in before if w not in after], [w for w in after if w not in before]
    if not (gone or added):
        return SAME
    flags_gone, flags_added = (list(filter(_is_option, words)) for words in (gone, added))
    if roles.is_flag(refused):
        if refused not in (flag.partition("=")[0] for flag in flags_gone):
            return None
        if roles.is_viewer(old) and not flags_added and added:
            return None  # it looks at something else
        head = failure.stumble.subject.removesuffix(f" {refused}")
        sure = len(flags_added) <= 1 and len(flags_gone) == 1 and not _other_operands(gone, added)
        return _changed(head, [refused], flags_added, sure=sure or not added)
    if refused:
        heirs = [w for w in added if alike(refused, w)] or [
            w for w in added if not roles.is_text(w)
        ]
        if refused not in gone or not heirs:
            return None
        sure = alike(refused, heirs[0])
        if not sure and (len(gone), len(added)) != (1, 1):
            return None
        wanted = failure.stumble.subject
        fixed = roles.shape(new) if refused in verbs else wanted.replace(refused, heirs[0])
        return Remedy("changed", wanted, fixed, f"{wanted} → {fixed}", sure=sure)
    return _unblamed(old, new, gone, added, failure)


def _unblamed(
    old: Command, new: Command, gone: list[str], added: list[str], failure: Failure
) -> Remedy | None:
    """The error names no word, so only a small change can be taken for the cure."""
    flags_gone, flags_added = (list(filter(_is_option, words)) for words in (gone, added))
    reworded = any(map(roles.is_text, gone)) or (roles.is_viewer(old) and bool(gone))
    before, after = roles.shape(old), roles.shape(new)
    if reworded and (failure.error.cause != "usage" or not (flags_gone or flags_added)):
        return REWRITTEN if before == after else None
    if failure.error.in_verdict:  # other arguments would only have left the failing test out
        return REWRITTEN if before == after or failure.error.cause == "setup" else None
    lost = [word for word in gone if not _is_option(word) and not reworded]
    if failure.error.cause in LACKS and not (flags_gone or flags_added):
        return REWRITTEN if roles.verbs(old) == roles.verbs(new) else None
    if before != after and lost:
        kin = SequenceMatcher(None, before, after).ratio() >= 0.8
        return Remedy("changed", before, after, f"{before} → {after}", sure=False) if kin else None
    if not (flags_gone or flags_added):
        wanted = _WANTS_MORE.search(failure.error.line.lower())
        return _changed(before, [], added[:3], sure=False) if wanted and not lost else None
    sure = len(flags_gone) + len(flags_added) <= 2 and not lost and bool(failure.error.words)
    shown_old, shown_new = (
        _around(each, before, {*flags_gone, *flags_added}) for each in (old, new)
    )
    if roles.is_viewer(old):
        shown_old = " ".join([old.words[0], *filter(roles.is_flag, old.words)])
        shown_new = " ".join([new.words[0], *(w or "''" for w in new.words if _is_option(w))])
    gist = f"{old.program} {flags_gone} → {flags_added}"
    return Remedy("changed", shown_old, shown_new, gist, sure=sure, portable=roles.is_viewer(old))


def _around(command: Command, shape: str, flags: set[str]) -> str:
    """The words of the failed command's shape, and these flags with their values."""
    kept, before = [], ""
    for word in command.words:
        is_value = before in flags and before.startswith("--") and roles.is_bare(word)
        if word in flags or is_value or roles.without_numbers(word) in shape.split():
            kept.append(_told(roles.without_numbers(word)))
        before = word
    return " ".join(kept)


def _changed(head: str, gone: list[str], added: list[str], *, sure: bool) -> Remedy:
    before, after = (" ".join([head, *map(_told, words)]) for words in (gone, added))
    portable = all(re.fullmatch(r"--?[\w-]+", word) for word in added)
    return Remedy("changed", before, after, f"{before} → {after}", sure=sure, portable=portable)


def _quoted(failure: Failure) -> Remedy:
    word = failure.stumble.subject
    return Remedy("changed", word, f"'{word}'", failure.stumble.key, portable=True)


def _has_quoted(command: Command, word: str) -> bool:
    start = re.split(r"[*?[]", word)[0]
    pairs = zip(command.words, command.typed, strict=True)
    return any(plain.startswith(start) and plain != typed for plain, typed in pairs)


def _blames(failure: Failure, old: Command) -> bool:
    return failure.error.cause == "no_program" and failure.error.program == old.words[0]


def _same_task(refused: str, new: Command) -> bool:
    return roles.is_bare(refused) and any(alike(refused, verb) for verb in roles.verbs(new))


def _same_work(old: tuple[str, ...], new: tuple[str, ...], failure: Failure) -> bool:
    """The flags may differ, but not the subcommand, nor the files unless something was lacking."""
    if old and roles.is_bare(old[0]) and old[0] not in new and not any("/" in w for w in new[:1]):
        return False
    before, after = _operands(old), _operands(new)
    return (
        failure.error.cause in LACKS
        or not before
        or not after
        or 2 * len(before & after) >= min(len(before), len(after))
    )


def _operands(words: tuple[str, ...]) -> set[str]:
    return {basename(word) for word in words if not roles.is_flag(word)}


def _other_operands(gone: list[str], added: list[str]) -> bool:
    return any(not _is_option(word) and not roles.is_text(word) for word in added) and not gone[1:]


def _split(words: tuple[str, ...]) -> list[str]:
    """With `-oP` as `-o` and `-P`."""
    return [
        part
        for word in words
        for part in (
            [f"-{c}" for c in word[1:]] if re.fullmatch(r"-[a-zA-Z]{2,3}", word) else [word]
        )
    ]


def _is_option(word: str) -> bool:
    return not word or (word[0] in "-+" and not roles.is_text(word))


def _name(word: str) -> str:
    """`.venv/bin/python3.12` is `python`."""
    return _VERSION.sub("", basename(word))


def _told(word: str) -> str:
    return '"…"' if roles.is_text(word) else word or "''"
