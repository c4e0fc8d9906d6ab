"""Which fixes a person must approve before an agent hears of them.

An error message can talk an agent into a command, and a fix would repeat that command to every
later session. So this reads the command as plain text, quotes and all, and errs towards asking.
"""

import re
from functools import cache

_RISKS = {
    "runs as another user": r"\b(?:sudo|doas|pkexec|su|runuser)\s",
    "forces its way past a check": r"--force|--hard\b|--break-system-packages|--overwrite"
    r"|--no-preserve-root|--admin\b|--ignore-(?:platform|engines)|-auto-approve"
    r"|--mirror\b|--accept-data-loss|-lock=false"
    r"|\bgit\b[^;&|\n]*\s(?:-[a-z]*f[a-z]*\b|\+\S|(?-i:-D)\b)"
    r"|\b(?:npm|pnpm|yarn|docker|podman|cp|mv|ln)\b[^;&|\n]*\s-[a-z]*f[a-z]*(?:\s+-|\s*$)"
    r"|\b(?:cp|mv|ln|rmi|npm (?:i|install))\s+-[a-z]*f",
    "skips hooks or checks": r"--no-veri|--no-gpg|gpgsign[= ]+false|hookspath|\bskip\w*="
    r"|\bcommit\b[^;&|\n]*\s-[a-z]*n[a-z]*\b|\b(?:husky|lefthook)\w*=|--no-hooks|--skip-|-dskip"
    r"|pre_commit_allow|safe\.directory",
    "turns off a security check": r"insecure|--no-check-cert|ssl_?(?:no_)?verify|strict-ssl"
    r"|reject_unauthorized|stricthostkeychecking|--trusted-host|httpsverify|tls-verify|gosumdb"
    r"|sandbox|dangerous|unsafe|--privileged|--cap-add|--security-opt|--allow-|--disable-"
    r"|--nogpgcheck|break_system|\b(?:setenforce|spctl|csrutil|xattr|ld_preload)\b",
    "changes who may use a file": r"\b(?:chown|setfacl)\s|\bchmod\s(?!u?\+x\s)",
    "writes to settings or credentials": r"(?:>|\btee\s)\s*(?:-a )?\S*"
    r"(?:\.\w+rc\b|profile\b|/etc/|\.ssh/|\.claude|\.git/)"
    r"|\b(?:cp|mv|ln|sed -i)\b[^;&|\n]*\s(?:~/\.|\$HOME/\.|/etc/|\.claude|\.git/)"
    r"|\bconfig\s+(?:set\s|--global|--system)",
    "deletes files or stops processes": r"\b(?:rm|shred|mkfs|dd|kill|pkill|killall)\s|-delete\b"
    r"|\b(?:dropdb|delete|destroy|prune|truncate|flush(?:all|db)|uninstall)\b"
    r"|\b(?:db|migrate)[: ]reset|[: ]drop\b|\bdown\b[^;&|\n]*\s(?:-v|--volumes)\b"
    r"|\bgit\s+(?:restore|clean|stash\s+clear|checkout\s+(?:\S+\s+)?(?:--|\.)(?![\w-]))",
    "runs something downloaded": r"\b(?:uvx|dlx|pnpx|pipx)\s|--with[ =]|\bnpx\s+-|@latest"
    r"|\b(?:go|deno|nix|docker|podman)\s+run\s[^;&|\n]*(?:@|://|#)|\bgit\+|\bgit\s+clone\b"
    r"|\bdownload\s+[^;&|\s]|\bself[ -]update\b"
    r"|index-url|--registry|\|\s*(?:\S*/)?(?:(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby)\b(?! -m)"
    r"|\b(?:curl|wget)\b.*(?:&&|;|\n)|[(`]\s*(?:curl|wget)\b|base64\s+(?:-d|--decode)",
}
_FETCHES = re.compile(
    r"\b(?:curl|wget|ssh|scp|nc)\b|://[^\s/]+"
    r"|\b(?:b?install|add|get|i|require|npx|bunx|(?:npm|pnpm|yarn) exec"
    r"|(?:docker|podman) (?:run|pull))"
    r"\s+([^;&|\n]*)"
)
_NO_PACKAGE = re.compile(r"[-.]|\d?>|\d$")
_SKIPS_TLS = re.compile(r"\bcurl\b[^;&|\n]*\s-[a-zA-Z]*k")


def risk(failed: str, worked: str, *, unguarded: bool) -> str:
    """What is risky about the command that worked, in a few words; empty if nothing is."""
    if unguarded:
        return "switches off the sandbox"
    worked = re.sub(r"""["'\\]""", "", worked)
    for name, pattern in _patterns():
        if pattern.search(worked):
            return name
    if _SKIPS_TLS.search(worked):
        return "turns off a security check"
    known = set(re.findall(r"[^\s\"';&|()]+", failed))
    for fetch in _FETCHES.finditer(worked):
        if fetch[1] is None:
            new = fetch[0] not in failed
        else:
            new = any(
                word not in known and not _NO_PACKAGE.match(word) for word in fetch[1].split()
            )
        if new:
            return "runs something downloaded"
    return ""


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(pattern, re.IGNORECASE)) for name, pattern in _RISKS.items()]
