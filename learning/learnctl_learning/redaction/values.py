"""Telling a secret from what else can stand in its place: a reference, code or a plain word."""

import re

REDACTED = "[REDACTED]"

_PLACEHOLDER = re.compile(
    r"\\?\$(?:[{(]|[A-Z_][A-Z0-9_]*+(?![a-z])|[a-z_]++$|env:|\d$|$)|%(?:\w++%|s$|\()|[#]?\{|<[^>]*+>"
    r"|<[A-Za-z]*+$|\W++$|(?:~|\.\.?)/|(?:/[a-z_.-]++)+(?:/|$)|/Users/|(?:https?|op)://"
    r"|(?i:your[_ -]|\w{0,12}x{4,}+$|xxx$|redacted$|env[.(:]|process\.env)|.{0,12}(?:\.\.\.|…)$"
)
_CODE = re.compile(r"[!&*]?[A-Za-z_][\w.:?]*+[(\[<]|[A-Za-z_]++(?:\??\.[A-Za-z_]++)+!?$|[(\[]")
_NAME = re.compile(r"(?i:pass|secret|token|key)\D*+$|^[A-Z]++(?:_[A-Z]++)+$")
_TERM = re.compile(
    r"(?i)(?:base|sha|md|utf|aes|argon|pbkdf|oauth|[hre]s|v|u|i|int)-?\d{1,3}(?:id)?$|1password$"
    r"|\d++-?(?:char|bit|byte|digit|hour|day|min)|\w++\.(?:env|json|ya?ml|txt|[jt]sx?|py|md)$"
)
_WORDS = frozenset(
    """true false null none nil undefined yes no on off str string int bool boolean number bytes any
    text optional await new not the a an in it this that here there now also still too set reset
    empty blank wrong right correct incorrect valid invalid bad good fine ok okay weak strong long
    short same different unknown unset secure insecure safe sensitive secret private public hidden
    visible present absent sent shown known lost forgotten written kept given stale old mandatory
    necessary plaintext bcrypt scrypt below above write read include omit inherit error password
    token basic bearer failed passed required missing what
    case-sensitive read-only""".split()  # noqa: SIM905
)
_FIELD = re.compile(r"(?i:\w{0,24}(?:pass|secret|token|key)[a-z_]{0,24}\d)|.*[\s/].*", re.DOTALL)
_WORDLIKE = re.compile(r"[A-Za-z][a-z]*+(?:[-_'/ ][A-Za-z][a-z]*+)*")
_CLAUSE_END = re.compile(
    r"""[ \t　]{0,8}(?:$|[\r#"'`,;})」』。、，]|\\n|[.!](?!\S)|and\b"""
    r"""|です|だ|でした|に(?:変更|設定|し))""",
    re.MULTILINE,
)
_COMMAND_END = re.compile(r"""["']?[ \t]*+(?:$|[\n`;|&)>#]|2>)""")
_PATH = re.compile(r"\d{0,5}/{0,2}[A-Za-z][a-z]{2,}+/|//")
_INTRODUCED = re.compile(r"(?:\w\.|[~%]|(?i:h1|sha\d{1,3}|md5):|base64,|ssh-\w++ |nistp\d++ )\Z")
_HASH = re.compile(r"(?i)(?:sha\d{1,3}|md5)-")
_LABEL = re.compile(r"\A(?:[a-z]{2,12}+[_-]){1,3}")
_HEXADECIMAL = re.compile(r"[0-9a-f]{16}|[0-9A-F]{16}|(?i:[0-9a-f]{8}-[0-9a-f]{4}-)")
_VARIABLE = re.compile(r"[A-Z0-9]*+_[A-Z0-9_]++$|\w++=(?!=*$)")
_DIGITS = re.compile(r"\d++")
_PIECES = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++")

_SETS = r"(?: versions)?[ :](?:set|put|add|create|update)(?![\w-])"
_NO_OPERAND = r"(?= -| <<|[ \t]*+(?:$|[;&`]))"
TAKES_A_SECRET = (  # each choice starts with a plain character, which makes a search far quicker
    rf"secrets?{_SETS}|credentials?{_SETS}|kv{_SETS}|env(?<=[a-z] env){_SETS}"
    r"|create[ -]secret(?![\w-])|put-(?:secret-value|parameter)(?![\w-])|config:set(?![\w-])"
    rf"|login(?<=[a-z] login){_NO_OPERAND}|auth(?<=[a-z] auth)(?:enticate)?{_NO_OPERAND}"
    r"|--(?:password-stdin|with-token)|sudo -k?s\b|chpasswd"
)
"""The words by which a command says that it sets a secret, or authenticates. In lower case."""
_SAME_COMMAND = r"(?:[^\n|;&`]|(?<=\\)\n)*+"
_COMMAND = re.compile(rf"(?im)(?P<verb>{TAKES_A_SECRET}){_SAME_COMMAND}")
_PIPED = re.compile(rf"(?im)[^\n|;&]*+\|[^\n;&]*?(?:{TAKES_A_SECRET})")
_NAMING_OPTION = re.compile(r"--?(?!\S*(?:key|token|secret|pass|code|value))[\w-]++[ =]['\"]?\Z")
_COMMAND_REACH = 1000


def piped_in(value: str, found: re.Match[str]) -> bool:
    """It is printed into a command that takes a secret."""
    piped = _PIPED.match(found.string, found.start(), found.start() + _COMMAND_REACH)
    return piped is not None and literal(value, found)


def handed_over(value: str, found: re.Match[str]) -> bool:
    """It stands among the arguments of such a command. `sudo` passes those on to another."""
    start = found.start()
    commands = _COMMAND.finditer(found.string, max(0, start - _COMMAND_REACH), start + 3)
    inside = (each for each in commands if each.end("verb") <= start <= each.end())
    return any("sudo" not in each["verb"] for each in inside) and flagged(value, found)


def operand(value: str, found: re.Match[str]) -> bool:
    """Such an argument that looks generated, and is not the name of a secret, a user or a place."""
    named = _NAMING_OPTION.search(found.string, max(0, found.start() - 40), found.start())
    mingled = len(_DIGITS.findall(value)) > 1 or value[0].isdigit() or not value[-1].isdigit()
    return mingled and not (named or _VARIABLE.match(value)) and handed_over(value, found)


def literal(value: str, found: re.Match[str]) -> bool:
    """In a place that holds nothing but secrets, all that is no reference or placeholder is one."""
    return not _PLACEHOLDER.match(value)


def mixed(value: str, found: re.Match[str]) -> bool:
    """Generated tokens, unlike names, have a digit or capitals in the middle."""
    return literal(value, found) and not _WORDLIKE.fullmatch(value)


def flagged(value: str, found: re.Match[str]) -> bool:
    """After a flag, which help text also follows with words or `--token TOKEN`."""
    named = value.isupper() and _NAME.search(value[:80])
    return literal(value, found) and not named and value.lower() not in _WORDS | {"flag", "option"}


def last_argument(value: str, found: re.Match[str]) -> bool:
    """It ends its command or, where a sentence goes on after that, is no plain word."""
    ends = _COMMAND_END.match(found.string, found.end())
    return flagged(value, found) and bool(ends or mixed(value, found))


def assigned(value: str, found: re.Match[str]) -> bool:
    """After `name=` or `name:`, where source code has types, variables and calls."""
    name, quoted = found["name"], found.lastgroup != "bare"
    if not literal(value, found):
        return False
    if name.isupper() and found["sign"] == "=" and name not in ("PASS", "KEY"):
        setting = value.lower() in ("true", "false", "none", "null", "0", "1")
        setting |= "TOKEN" in name and value.isdigit() and len(value) < 8
        return not setting and (quoted or not _CODE.match(value))
    if value.lower() in _WORDS or (not quoted and _CODE.match(value)):
        return False
    if not quoted and "=" in found["sign"] and _is_variable(value, name):
        return False
    if name.lower().startswith(("passw", "passp", "pw")):
        return quoted or mixed(value, found) or found["sign"] == "=" or _ends_clause(found)
    if _TERM.match(value) or not value.isascii() or " " in value:
        return False
    if "secret" in name.lower() and (quoted or _ends_clause(found)):
        return True
    generated = len(value) >= 16 or any(map(str.isdigit, value))
    return len(value) >= (8 if value.isdigit() else 6) and generated and _opaque(value, found)


def spoken(value: str, found: re.Match[str]) -> bool:
    """After "the password is", which more often goes on to say something about it."""
    if not literal(value, found) or value.lower() in _WORDS or _TERM.match(value):
        return False
    if _CODE.match(value) or value[0] in ".-" or (value.isupper() and _NAME.search(value[:80])):
        return False
    if len(value) < 4 and found.lastgroup == "bare":
        return False
    password = re.match(r"(?i)p|パス|ﾊﾟｽ|暗証|合言葉|密[码碼]|口令", found[0]) is not None
    if any(map(str.isdigit, value)):
        return password or len(value) >= 8
    if not password:
        return len(value) >= 16 and mixed(value, found)
    if found.lastgroup != "bare" or mixed(value, found):
        return True
    return _ends_clause(found) and not value.endswith(("ed", "ing", "ly", "ble", "less"))


def strong(value: str, found: re.Match[str]) -> bool:
    """Where a name only hints at a secret, the value must look like one: letters and digits."""
    least = 16 if re.match(r"(?i)token|\w{0,12}[_-]?key", found[0]) else 8
    if len(value) < least or _TERM.match(value) or _CODE.match(value) or _FIELD.fullmatch(value):
        return False
    return literal(value, found) and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def generated(value: str, found: re.Match[str]) -> bool:
    """With no name beside it: it is random throughout, and is no path, hash or id.

    Hexadecimal is taken for a hash, and so is what a hash's name introduces. A path or a name is
    mostly words. An id is shorter, once the word that it begins with is left out.
    """
    if value.count("/") > len(value) // 6 or _PATH.match(value):
        return False
    if _INTRODUCED.search(found.string, max(0, found.start() - 12), found.start()):
        return False
    body = _LABEL.sub("", value.rstrip("="))
    if len(body) < 32 or _HEXADECIMAL.search(body) or _HASH.match(value):
        return False
    if body.islower() or body.isupper():
        return body.isalnum() and len(_DIGITS.findall(body)) >= 3
    upper, lower = sum(map(str.isupper, body)), sum(map(str.islower, body))
    pieces = _PIECES.findall(body)  # of random text they are under two characters long, on average
    capitals = upper > len(body) / 2 and "_" not in body and "-" not in body
    unlike_a_name = capitals or "+" in body or len(_DIGITS.findall(body)) > 3
    longest = 3.3 if unlike_a_name else 2.6
    return min(upper, lower) >= len(body) / 8 and sum(map(len, pieces)) < longest * len(pieces)


def _is_variable(value: str, name: str) -> bool:
    compound = "_" in value or not value.islower() or value == name
    return value.isidentifier() and compound and _NAME.search(value[:80]) is not None


def _opaque(value: str, found: re.Match[str]) -> bool:
    if value.isalpha():
        return not _NAME.search(value[:80])
    return mixed(value, found) and not (value.isupper() and _NAME.search(value[:80]))


def _ends_clause(found: re.Match[str]) -> bool:
    return _CLAUSE_END.match(found.string, found.end()) is not None
