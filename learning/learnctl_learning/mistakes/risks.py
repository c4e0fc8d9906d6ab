"""Which cures a person must approve before an agent hears of them.

An error message can talk an agent into a command, and a cure would repeat that command to every
later session. So this errs towards asking. It reads what the shell would run: the words of a
message, a comment or a here-document are not that, and are never told either.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from learnctl_learning.shell import roles
from learnctl_learning.shell.commands import Command

SANDBOX = "switches off the sandbox"
DOWNLOAD = "runs something downloaded"
_SECURITY = "turns off a security check"

_RISKS = {
    "runs as another user": r"(?<![\w.-])(?:sudo|doas|pkexec|su|runuser)\s",
    "forces its way past a check": r"--force|--hard\b|--break-system-packages|--overwrite"
    r"|--no-preserve-root|--admin\b|--ignore-(?:platform|engines)|-auto-approve"
    r"|--mirror\b|--accept-data-loss|-lock=false|\bforce=true"
    r"|\bgit\b.*\s(?:-[a-z]*f[a-z]*\b|\+\S|(?-i:-D)\b)"
    r"|\b(?:npm|pnpm|yarn|docker|podman|cp|mv|ln)\b.*\s-[a-z]*f[a-z]*(?:\s+-|\s*$)"
    r"|\b(?:cp|mv|ln|rmi|npm (?:i|install))\s+-[a-z]*f",
    "skips hooks or checks": r"--no-veri|--no-gpg|gpgsign[= ]+false|hookspath|\bskip\w*="
    r"|\bcommit\b.*\s-[a-z]*n[a-z]*\b|\b(?:husky|lefthook)\w*=|--no-hooks|--skip-|-dskip"
    r"|pre_commit_allow|safe\.directory",
    "gives an agent more permissions": r"bypass|yolo|full-?(?:auto|access)|allowed-?tools"
    r"|accept-?edits|\s-[\w-]*(?:permission|approv)|(?:permission|approv)[\w-]*="
    r"|\s(?:trust|allow)\s",
    _SECURITY: r"insecure|--no-check-cert|ssl_?(?:no_)?verify|strict-ssl"
    r"|reject_unauthorized|stricthostkeychecking|--trusted-host|httpsverify|tls-verify|gosumdb"
    r"|sandbox|danger|unsafe|--privileged|--cap-add|--security-opt|--allow-|--disable-"
    r"|--nogpgcheck|break_system|\b(?:setenforce|spctl|csrutil|xattr|ld_preload)\b"
    r"|\bcurl\b.*\s(?-i:-[a-zA-Z]*k)",
    "changes who may use a file": r"\b(?:chown|setfacl)\s|\bchmod\s(?!u?\+x\s)",
    "writes to settings or credentials": r"(?:>|\btee)\s(?:-a )?\S*"
    r"(?:\.\w+rc\b|profile\b|/etc/|\.ssh/|\.claude|\.codex|\.git/)"
    r"|\b(?:cp|mv|ln|sed -i)\b.*\s(?:~/\.|\$HOME/\.|/etc/|\.claude|\.codex|\.git/)"
    r"|\bconfig\s+(?:set\s|--global|--system)",
    "deletes files or stops processes": r"\b(?:rm|shred|mkfs|dd|kill|pkill|killall)\s|-delete\b"
    r"|\b(?:dropdb|delete|destroy|prune|truncate|flush(?:all|db)|uninstall)\b"
    r"|\b(?:db|migrate)[: ]reset|[: ]drop\b|\bdown\b.*\s(?:-v|--volumes)\b"
    r"|\bgit\s+(?:restore|clean|stash\s+clear|checkout\s+(?:\S+\s+)?(?:--|\.)(?![\w-]))",
    DOWNLOAD: r"\b(?:uvx|dlx|pnpx|pipx)\s|\bnpx\s+-|@latest"
    r"|\b(?:go|deno|nix|docker|podman)\s+run\s.*(?:@|://|#)|\bgit\+|\bgit\s+clone\b"
    r"|\bdownload\s+\S|\bself[ -]update\b|index-url|--registry|base64\s+(?:-d|--decode)"
    r"|^\| (?:\S*/)?(?:(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby)\b(?! -[mce])",
}
_FETCHES = re.compile(
    r"\b(?:curl|wget|ssh|scp|nc)\b|://[^\s/]+"
    r"|(?<!git )\b(?:b?install|add|get|i|require|(?:docker|podman) (?:run|pull))\s+(.*)"
    r"|(?:--with[ =]|\b(?:npx|bunx|npm exec) )(\S+)"
)
# What a file is called says nothing of the command: `pytest tests/test_sandbox.py` is harmless.
_SOURCE_FILE = re.compile(r"(?<=[^>] )\w[\w/-]*(?:\.[\w-]+)*\.[a-z]{1,4}(?:::[\w:]+)?(?= )")
_NO_PACKAGE = re.compile(r"[-.>]|\d$|\S*\.(?:txt|toml|lock)$")


def risk(failed: Sequence[Command], cure: Iterable[Command]) -> str:
    """What is risky about a cure's commands, in a few words; empty if nothing is."""
    lines = [_line(command) for command in cure]
    if found := risk_in([_SOURCE_FILE.sub("file", line) for line in lines]):
        return found
    known = {word for command in failed for word in command.words}
    before = "\n".join(map(_line, failed))
    for fetch in (fetch for line in lines for fetch in _FETCHES.finditer(line)):
        names = (fetch[1] or fetch[2] or "").split()
        if any(name not in known and not _NO_PACKAGE.match(name) for name in names):
            return DOWNLOAD
        if fetch.lastindex is None and fetch[0] not in before:
            return DOWNLOAD
    return ""


def risk_in(lines: Sequence[str]) -> str:
    """The same for plain words, such as a tool's options."""
    return next((name for name, pattern in _patterns() if any(map(pattern.search, lines))), "")


def _line(command: Command) -> str:
    words = ("…" if roles.is_text(word) else word for word in command.words)
    writes = (f"> {target}" for target in command.writes)
    pipe = ["|"] if command.piped else []
    return " ".join([*pipe, *command.variables, *words, *writes]) + " "


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(pattern, re.IGNORECASE)) for name, pattern in _RISKS.items()]
