"""The table of what a secret looks like.

The secret is the last group that matched, or else the whole match. To stay linear, a repeat is
bounded, or nothing after it can fail, or it is possessive and cannot start again inside its own
run. Patterns are compiled as ASCII, so Japanese text is a word boundary.
Groups are made atomic, never possessive, which Python before 3.11.5 matches wrongly.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from learnctl_learning.redaction.values import (
    TAKES_A_SECRET,
    assigned,
    flagged,
    generated,
    handed_over,
    last_argument,
    literal,
    mixed,
    operand,
    piped_in,
    spoken,
    strong,
)


class Rule(NamedTuple):
    hints: str  # separated by spaces; every match holds one
    pattern: str
    example: str  # the secret is between « and », and `c{N}` stands for N made-up characters
    confirm: Callable[[str, re.Match[str]], bool] = lambda value, found: True
    needs: str = ""  # a quick search of the lowered text, for rules whose hints are common words


# A token may also follow an escape that ends in a letter or digit: \n, %3D, a terminal colour.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\dm))"


def _token(prefixes: str, rest: str, example: str) -> Rule:
    either = "|".join(map(re.escape, prefixes.split()))
    return Rule(prefixes, f"{_START}(?:{either}){rest}", f"«{example}»")


# Looked for only in text with an unbroken run of 15 token characters. Hints keep their case.
TOKENS = (
    Rule("sk-ant-", r"sk-ant-[\w-]{8,}", "Anthropic «sk-ant-oat01-c{40}»"),
    _token("sk-", r"(?:(?:proj|svcacct|admin|or-v1)-[\w-]{16,}|\w{20}[\w-]*)", "sk-proj-c{48}"),
    _token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{16,}", "ghp_c{36}"),
    _token("glpat- glrt- gldt- glptt- glcbt-", r"[\w-]{16,}(?:\.\w\w\.\w+)?", "glpat-c{20}"),
    _token("AKIA ASIA", r"[A-Z0-9]{16}(?![A-Z0-9])", "ASIAC{16}"),
    _token("AIza GOCSPX- 1//0", r"[\w-]{24,}", "AIzac{35}"),
    _token("ya29.", r"[\w.-]{20,}[\w-]", "ya29.c{60}"),
    Rule("xox xapp-", r"(?:xox[a-z]|xapp)-\d[\w-]{8,}", "Slack «xoxb-12-c{24}»"),
    _token("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[\w+/]{10,}", "sk_live_c{24}"),
    _token("npm_ hf_ gsk_ r8_ xai- pplx- ntn_ sbp_", r"[A-Za-z0-9]{30,}", "hf_c{34}"),
    _token("pypi-Ag", r"[\w-]{20,}", "pypi-Agc{80}"),
    _token("SG.", r"[\w-]{16,64}\.[\w-]{16,}", "SG.c{22}.c{43}"),
    _token("dop_v1_ shpat_ shpss_ lin_api_ dckr_pat_ glsa_ hvs.", r"[\w-]{24,}", "shpat_c{32}"),
    _token("ATATT sntrys_ sntryu_ tskey- AGE-SECRET-KEY-", r"[\w+/=-]{24,}", "ATATTc{60}"),
    _token("eyJ", r"[\w-]{8,}+(?:\.[\w-]++){0,4}", "eyJc{17}.eyJc{40}.c{43}"),
    Rule(
        "hooks.slack.com /api/webhooks/",
        r"(?:hooks\.slack\.com/[a-z]{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
        "https://hooks.slack.com/services/«TC{8}/BC{8}/c{24}»",
    ),
    Rule(":AA", r"(?<!\d)\d{8,10}:AA[\w-]{30,}", "Telegram bot«123456789:AAc{33}»"),
    Rule(
        "AKIA ASIA",
        r"A[KS]IA[A-Z0-9]{16}[\s\S]{1,60}?(?<![\w/+])([A-Za-z0-9/+]{40})(?![\w/+])",
        "«AKIAC{16}»,«c{40}»",
    ),
)

# Looked for in any text with an unbroken run of this many characters of base64.
NAMELESS_LENGTH = 32
NAMELESS = Rule(
    "",
    rf"(?<![\w+/-])(?:(?<=\\)[nrt])?([\w+/-]{{{NAMELESS_LENGTH},}}+={{0,2}})",
    "try «c{13}/c{18}+c{7}» instead",
    generated,
)

_KEY_LABEL = r"[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?"
_BREAK = r"(?:\s|\\{1,4}[nr])"
_GAP = r"[ \t　]{0,40}+"
# A closing quote is not required, since the text may have been clipped.
_QUOTED = (
    r"""\\"(?P<escaped>[^\s"\\][^"\\\n]*+)"""
    r"""|"(?P<double>(?![\s,;)|+])(?:[^"\\\n]|\\.)+)"""
    r"""|'(?P<single>[^\s',;)|+][^'\n]*+)"""
)
_WORD = rf"""(?:{_QUOTED}|(?P<bare>(?![-=<>|&;])(?:(?!["'`;\\]|&&)[!-~])+))"""
_VALUE = (
    rf"(?:{_QUOTED}|(?P<bare>(?![=>:|])"
    r"""(?:(?!["'`]|\\[nr"]|&&|[&,;][\w.-]{1,40}[=:]|[,;)}\].]{1,4}(?![!#-&(-~]))[!-~])+))"""
)
_SAID = (
    rf"(?:{_QUOTED}|(?:[`「『“]|\*\*)(?P<marked>[^`」』”*\n]{{1,200}}+)"
    r"""|(?P<bare>(?:(?!["'`]|[,;:).?]{1,4}(?![!-~])|(?<=[a-z])!(?![!-~]))"""
    r"[!-~０-９Ａ-Ｚａ-ｚ])+))"
)
_NAME = (
    r"(?:pass(?:w(?:or)?d|phrase)|secret(?:[_-]?(?:access[_-]?)?key)?|token|credentials?"
    r"|(?:api|access|private|encryption|signing|master|licen[cs]e|account|subscription)[_-]?key"
    r"|(?<![a-z])(?<!--- )(?:pass|pwd?|auth)|(?-i:(?<=[a-z])(?:Pass|Pwd))"
    r"|(?-i:(?<=[A-Z0-9]_)(?<!PUBLIC_)KEY|PGPASS))"
    r"(?:[_-]?(?:\d{1,2}|base|value|confirmation|prod|production|dev|test|staging))?"
)
# What stands between a name and its value in a table, a call's arguments or a name/value pair.
_APART = (
    r"""(?:\\?["']?,?\s{1,40}+\\?["']?value\\?["']?[:=] ?|["'], ?(?=["'])"""
    r"| (?:\||-|[-=]>|--body|-b|--value) |(?:\*\*)? ?[:=：](?:\*\*)? ?(?:\r?\n\s{0,8}+|(?=`)))"
)
_ARGUMENTS = r"\b(?:[^\n|;&]|(?<=\\)\n){0,300}?[ \t]"

_OPERAND = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|(?![-<>|&;])[!#-&(-~]{1,200}+)"""
_FLAGS = r"(?: ++-(?:C \d\d?|salt \S{1,40}|m \S{1,20}|[\w=-]{1,40}+)){0,8}"


def _positional(command: str, before: int, example: str) -> Rule:
    """For a program whose password is a plain argument, after `before` others."""
    operands = rf"(?:{_FLAGS} ++{_OPERAND}){{{before}}}{_FLAGS}"
    pattern = rf"(?<![\w-])(?:{command}){operands} ++{_WORD}"
    return Rule(example.split()[0], pattern, example, last_argument)


def _option(programs: str, option: str, example: str) -> Rule:
    """For programs that take a password after an option."""
    pattern = rf"(?<![\w-])(?:{programs})[\w-]{{0,12}}{_ARGUMENTS}{option}{_WORD}"
    return Rule(programs.replace("|", " "), pattern, example, flagged)


def _handed(pattern: str, example: str, confirm: Callable[[str, re.Match[str]], bool]) -> Rule:
    """For one way of giving a value to a command that says it takes a secret."""
    hints = "secret cred env config:set login auth passw with-token sudo kv put-param"
    return Rule(hints, pattern, example, confirm, needs=TAKES_A_SECRET)


_COOKIE_VALUE = r"""["']value\\?["']: ?\\?["']([^\s"'\\]{8,4096}+)"""
_BATCH = r"(?=[^\n|;&]{0,40} -[a-zA-Z]{0,8}b)"
_NO_FILE = r"[^\n|;&]{0,40} -[a-zA-Z]{0,8}n"

# Hints are lower case.
CONTEXTS = (
    Rule(
        "-----begin",
        rf"-----BEGIN {_KEY_LABEL}-----"
        rf"(?:(?>(?:(?!-----)[\s\S])*)-----END {_KEY_LABEL}-{{0,5}}"
        rf"|(?:(?>{_BREAK}*)(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+"
        r"|(?:\d{1,6}[\t→]|[>#-] ?)?[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=…|\Z)))+)",
        "key: «-----BEGIN RSA PRIVATE KEY-----\\nc{64}\\nc{20}» and so on",
    ),
    Rule(
        "-----end",
        rf"(?<![\w+/=\\])(?>(?:(?:[A-Za-z0-9+/=]{{16,}}+|\A[A-Za-z0-9+/=]++)(?>{_BREAK}*)"
        rf"(?:\d{{1,6}}[\t→])?)+)(?:(?:[A-Za-z0-9+/=]{{1,15}}+(?>{_BREAK}*)){{0,2}}"
        rf"-----END {_KEY_LABEL}-{{0,5}})?",
        "clipped: «c{30}\nc{64}\nc{8}\n-----END PRIVATE KEY-----»",
        # END is optional in the pattern so that other base64 is passed over once, not per line.
        lambda value, found: "-----END" in value,
    ),
    Rule(
        "authorization",
        rf"""(?i)authorization\\?["']?\]?{_GAP}[:=,]{_GAP}\\?["'`]?"""
        r"(?:basic|bearer|token|bot|apikey|negotiate|ntlm) ++([\w.~+/=:|-]++)",
        "-H 'Authorization: Basic «c{20}==»'",
        lambda value, found: flagged(value, found) and (len(value) > 12 or mixed(value, found)),
    ),
    Rule(
        "authorization",
        rf"""(?i)authorization\\?["']?{_GAP}:{_GAP}\\?["']?"""
        r"((?=[a-z]{0,40}\d)[\w.+/=-]{16,}+)(?! Credential)",
        "Authorization: «c{32}»",
    ),
    Rule("bearer", r"(?i)\bbearer ([\w~+/=-][\w.~+/=-]{14,}[\w=])", "use Bearer «c{32}»", mixed),
    Rule(
        "cookie curl",
        rf"""(?i)(?:cookie\\?["']?:|--cookie|\bcurl{_ARGUMENTS}-b){_GAP}\\?["']?"""
        r"""[\w.-]{1,80}=((?:"[\w=.-]{1,200}"|[\w%+/=.:|~-])+"""
        r"(?:; ?(?!path|domain|expires|max-age|samesite)[\w.-]{1,80}=[\w%+/=.:|~-]*+)*)",
        "Set-Cookie: sid=«c{24}»; Path=/",
        needs="cookie|-b",
    ),
    Rule(
        # A cookie as a browser exports it: an object with `httpOnly` before or after its value.
        "httponly",
        rf"""(?i)httponly\\?["'][^{{}}]{{0,400}}?{_COOKIE_VALUE}"""
        rf"""|{_COOKIE_VALUE}(?=[^{{}}]{{0,400}}?["']httponly)""",
        '{"httpOnly": true, "name": "a", "value": "«c{12}»"}, {"value": "«c{12}»", "httpOnly": 1}',
    ),
    Rule(
        "://",
        r"""://[^\s:/"'\[]{0,128}+:(?!\d{1,5}[/?,])([^\s/"']{1,256})@(?=[\w\[$])""",
        "postgres://app:«p@ss»@db:5432/app",
        literal,
        needs="@",
    ),
    Rule(
        "://",
        r"""://[\w.-]{1,64}+:(?!\d{1,5}[/?,])([\w+=]{0,64}+/[\w+/=]{0,64}+)@(?=\w)""",
        "postgres://app:«c{6}/c{9}»@db/app",
        needs="@",
    ),
    Rule(
        "@tcp(",
        r""":([^\s:"']{1,128})@tcp\(""",
        "root:«hunter2»@tcp(db:3306)/app",
        literal,
    ),
    Rule("://", r"https?://([\w-]{20,256})@", "https://«c{40}»@example.com/a.git", mixed, "@"),
    Rule(
        "key= appid= sig= signature= code= jwt= sessionid= session_id=",
        r"(?i)[?&](?:(?:key|appid|sig|(?:x-amz-|x-goog-)?signature|code|jwt|session_?id)="
        r"(?=[\w%+/=.~-]{16})|code=(?=[a-z]{0,15}\d))([\w%+/=.~-]{6,})",
        "https://example.com/a?sig=«c{40}»&v=1 GET /callback?code=«c{8}»",
        mixed,
    ),
    Rule(
        "pass secret token cred key pw auth",
        rf"""(?i)(?=[pstcaemlk])(?P<name>{_NAME})(?:\\?["']\]?|\*\*)?"""
        rf"(?P<sign>=(?![ \t>])|(?:: ?str(?:ing)?)?{_GAP}(?::=|=>|:\*\*|[:=]){_GAP})"
        rf"{_VALUE}",
        '{"client_secret": "«c{12}»", "max_tokens": 100} DB_PASSWORD=«hunter2» make',
        assigned,
        needs=r"(?:pass|secret|token|credential|key|pw|auth)[^:=\s]{0,32}+\s{0,40}+[:=]",
    ),
    Rule(
        "pass secret token key",
        rf"(?i)(?=[pstcaemlk]){_NAME}{_APART}{_SAID}",
        "- name: DB_PASSWORD\n  value: «hunter22»\n| password | «hunter22» |",
        strong,
        needs=r"(?:pass|secret|token|key)\w{0,24}+"
        r"""(?:[\\"',\s]++value|["'], ?["']| [-|]| =>|[* ]*+[:=：][* ]*+[\r\n`])""",
    ),
    Rule(
        # Any kind of key will do for a name, since only what is plainly generated is taken.
        "key token secret salt psk _pat キー トークン シークレット 密钥 密鑰 秘钥 令牌",
        r"(?i)(?:key|token|secret|salt|psk|_pat|キー|トークン|シークレット|[密秘][钥鑰]|令牌)"
        r"(?:-data|-string|s)?(?:\W{1,8}(?:is|below|here|this|value|body|b)){0,2}"
        r"\W{1,12}(?<![/.\[_-])(?=[a-z]{0,19}\d)(?=\d{0,19}[a-z])"
        r"((?:[a-z0-9]{20}|[a-f0-9]{8}(?:-[a-f0-9]{4}){3}-)[\w+/=-]*+)(?![.(]\w)",
        "here is the key: «c{32}», stripe_key=«c{24}» トークンは以下です\n«c{40}»",
        needs=r"\d(?:[a-z0-9]{9}|(?<=[a-z0-9]{10})|[a-f0-9]{0,3}-[a-f0-9]{4}-)",
    ),
    Rule(
        "password> secret> key>",
        r"(?i)<\w{0,30}(?:password|secret|api_?key)>([^<\s]{1,200})</",
        "<password>«hunter2»</password>",
        literal,
    ),
    Rule(
        "pass token secret key",
        r"(?=[-_ar])(?:(?<![\w-])--(?!no-|ask-|with-|show-)(?:[a-z]{1,20}-){0,3}"
        r"(?:pass(?:word|wd|phrase)?|token|(?:client|app|api)-secret|secret-string|(?:api|access|secret)-?key)"
        rf"|-(?:store|key)pass|_authToken|aws_secret_access_key|requirepass)(?:=| ++){_WORD}",
        "deploy --db-password «hunter2» --token=«c{12}»",
        flagged,
        needs=r"-[a-z-]{0,64}(?:pass|token|secret|key)|_authtoken|_access_key|requirepass",
    ),
    Rule(
        "mysql mariadb",
        rf"\b(?:mysql|mariadb)[a-z]{{0,8}}{_ARGUMENTS}-p(?!\d++:\d){_WORD}",
        "mysql -u root -p«hunter2» app",
        literal,
    ),
    Rule(
        "curl",
        rf"""\bcurl{_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =])["']?"""
        r"""[^\s:"']{0,128}+:(?!//)([^\s"'`]++)""",
        "curl -s -u admin:«hunter2» localhost",
        literal,
    ),
    Rule(
        "sshpass login mongo",
        r"\b(?:sshpass |(?:(?:docker|podman|registry|az|oc|cf) login|mongo(?:sh|dump|restore))"
        rf"{_ARGUMENTS})-p[ =]?{_WORD}",
        "sshpass -p «hunter2» ssh -p 22 host; docker login -u me -p «hunter2»",
        literal,
        needs="-p",
    ),
    Rule(
        "password secret token api_key",
        rf"\bENV [A-Z_]{{0,40}}(?:PASSWORD|SECRET|TOKEN|API_KEY) ++{_WORD}",
        "ENV API_TOKEN «c{12}»",
        flagged,
        needs="env ",
    ),
    Rule(
        "sqlcmd",
        rf"\bsqlcmd{_ARGUMENTS}-P ?{_WORD}",
        "sqlcmd -S db -U sa -P «hunter2»",
        literal,
    ),
    Rule(
        "auth",
        r"""(?i)auth ?=? ?\(["'][^\s"']{1,80}+["'], ?["']([^\s"']++)""",
        'get(url, auth=("me", "«hunter2»"))',
        literal,
        needs=r"auth ?=? ?\(",
    ),
    _option("redis-cli", "-a ", "redis-cli -a «hunter2» ping"),
    _option("ldap|kadmin", "-w ?", "ldapadd -x -w «hunter2»"),
    _option("zip|unzip|ipmitool|mosquitto_", "-P ", "unzip -P «hunter2» a.zip"),
    _option("7z|unrar", "-p", "7za x -p«hunter2» a.7z"),
    _option("useradd|usermod|unlock-keychain", "-p ", "security unlock-keychain -p «hunter2»"),
    _option("add-generic-|add-internet-", "-w ", "security add-generic-password -s a -w «hunter2»"),
    _option("openssl", "-pass(?:in|out)? pass:", "openssl rsa -passin pass:«hunter2» -in a.pem"),
    _option("smbclient|rpcclient", r"-U ?[\w\\/.@-]{1,80}+%", "smbclient //h/s -U me%«hunter2»"),
    _option("lftp", r"-u [\w.@-]{1,80}+,", "lftp -u me,«hunter2» host"),
    _option("nmcli", r"(?:password|wifi-sec\.psk) ", "nmcli d wifi connect a password «swordfish»"),
    _positional(f"htpasswd{_BATCH}(?!{_NO_FILE})", 2, "htpasswd -cb .htpasswd admin «swordfish»"),
    _positional(f"htpasswd{_BATCH}(?={_NO_FILE})", 1, "htpasswd -nbB admin «swordfish» | tee a"),
    _positional(f"mosquitto_passwd{_BATCH}", 2, "mosquitto_passwd -b users me «swordfish»"),
    _positional("openssl passwd", 0, "openssl passwd -6 «swordfish»"),
    _positional("mkpasswd", 0, "mkpasswd -m sha-512 «swordfish»"),
    _positional("wpa_passphrase", 1, "wpa_passphrase 'My Net' «swordfish» > wpa.conf"),
    _positional("vault (?:login|operator unseal)(?! [^\n]{0,80}=)", 0, "vault login «s.c{24}»"),
    _positional("rabbitmqctl (?:add_user|change_password)", 1, "rabbitmqctl add_user me «guest»"),
    _positional(r"mysqladmin[^\n|;&]{0,80} password", 0, "mysqladmin -u root password «swordfish»"),
    _positional(r"dscl \. -passwd", 1, "dscl . -passwd /Users/me «swordfish»"),
    _positional("mc alias set", 3, "mc alias set s3 http://localhost:9000 minio «swordfish»"),
    Rule(
        # Any other command that is named for a password, if its last argument looks like one.
        "passw token",
        r"(?<![\w./-])(?:[a-z][a-z_-]{0,40}(?:passw(?:or)?d|authtoken)|authtoken)"
        rf"(?: ++[!#-%(-:=?-{{]{{1,80}}+){{0,4}}? ++{_WORD}(?=[\"']?[ \t]*+(?:$|[\n`;|&)>]))",
        "grafana-cli admin reset-admin-password «hunter22»",
        strong,
        needs="[a-z_-](?:passw(?:or)?d|token) ",
    ),
    _handed(
        rf"\b(?:echo(?: -n)?|printf(?: ['\"]?%s['\"]?)?) (?=[^\n|]{{1,400}}\|){_WORD}",
        "echo «hunter2» | docker login --password-stdin; printf %s «c{9}» | wrangler secret put A",
        piped_in,
    ),
    _handed(
        r"(?: (?:--body|-b|--value|--data|--secret)[= ]|<<< ?"
        rf"|(?: |--from-literal=)[\"']?\w[\w.-]{{0,80}}+=){_WORD}",
        "kubectl create secret generic a --from-literal=db=«swordfish» --from-literal b=«other»",
        handed_over,
    ),
    _handed(
        r"(?<=[ '\"=])(?=[\w+-]{0,40}?(?:\d[a-zA-Z]|[a-zA-Z]\d))"
        r"((?:\w++[+-]){0,4}?[A-Za-z0-9]{8}[\w+=-]*+)(?![^\s'\"`;|&)])",
        "netlify env:set NAME «c{12}» --context production",
        operand,
    ),
    _handed(
        r"<<-? ?['\"]?(?P<end>\w{1,20}+)['\"]?[^\n]{0,200}+\n"
        r"((?:(?!<<)[\s\S]){1,4000}?)(?=\n\t*(?P=end)$|\Z)",
        "gh secret set A <<'EOF'\n«two\nlines»\nEOF",
        lambda value, found: handed_over(value, found) or piped_in(value, found),
    ),
    Rule(
        "password identified",
        r"(?:(?i:identified (?:with \w{1,40} )?by|with password)|PASSWORD) '([^'\n]++)",
        "CREATE USER app IDENTIFIED BY '«hunter2»'",
        literal,
        needs="(?:by|password) '",
    ),
    Rule(
        "password passphrase passcode secret token key",
        r"(?i)\b(?:pass(?:word|phrase|code)|(?:api|access|secret) key|token|secret)"
        r"(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,4}?)?"
        r"(?:(?: is| was|'s| will be| should be)(?: now| still| just| set to)?:? "
        rf"|(?<!token)(?<!secret)(?<!password): ){_SAID}",
        "The password for the staging db is «hunter2», thanks",
        spoken,
        needs=r"(?:pass(?:word|phrase|code)|key|token|secret)(?:[:']| [iwsfot])",
    ),
    Rule(
        "password passphrase",
        rf"(?i)\bpass(?:word|phrase) (?:to )?(?=[!-~]{{0,40}}\d)(?=[!-~]{{0,40}}[a-z]){_SAID}",
        "log in with password «hunter2».",
        spoken,
    ),
    Rule(
        "pass pw パス",
        r"(?i)(?:\b(?:pass|pwd?) is |\bpw |\buser(?:name)? \S{1,40}+ pass |\bpasscode "
        rf"|パス[は:：]{_GAP}(?=[A-Za-z0-9!#%&*@^]++(?![!-~]))){_SAID}",
        "user admin pass «hunter22», the pw is «hunter22» パス：«hunter22»",
        strong,
        needs=r"pass(?:code| is)? \S{0,40}\d|pwd? |パス[は:：]",
    ),
    Rule(
        "login cred",
        rf"(?i)\b(?:login|cred(?:ential)?s)(?::| is| are) [\w.@-]{{1,60}}+(?: / |:(?!/)){_SAID}",
        "login: admin / «hunter22», and the creds are me:«hunter22»",
        strong,
        needs=r"(?:login|cred(?:ential)?s)(?::| is| are) ",
    ),
    Rule(
        "password",
        r"(?i)(?<![!-~])([!-~]{6,64}+) (?:is|as) (?:the|my|your) password",
        "try «hunter22» as the password",
        strong,
        needs="s (?:the|my|your) password",
    ),
    Rule(
        "密码 密碼 口令 密钥 密鑰 秘钥 令牌",
        rf"(?:密[码碼]|口令|[密秘][钥鑰]|令牌){_GAP}"
        rf"(?:(?:就?是|[改设設]?[为為]|改成)[，:：]?|[:：=]|(?=[!-~]{{0,40}}\d)){_GAP}{_SAID}",
        "数据库密码是 «hunter2»，账号 admin 密碼 «hunter2»",
        spoken,
    ),
    Rule(
        "パス ﾊﾟｽ 暗証 合言葉 トークン キー シークレット 秘密鍵",
        r"(?:パス(?:ワード|フレーズ|コード|ワ)|ﾊﾟｽﾜｰﾄﾞ|暗証番号|合言葉|トークン|シークレット|秘密鍵"
        r"|(?:API|Api|api|アクセス|シークレット)[ 　]?キー)"
        rf"[」】]?{_GAP}(?:[はをが][、,:：]?|[:：=＝→]|(?=[「『]|(?<=[ 　】])[!-~])){_GAP}{_SAID}",
        "パスワードは «hunter2» です。APIキー：«c{20}»を使って",
        spoken,
    ),
    Rule(
        "は ： ＝ 是",
        r"(?i)(?:pass(?:word)?|(?<![a-z])pw|token|secret|api[_ ]?key)"
        rf"[ 　]?[は：＝是]、?{_GAP}{_SAID}",
        "DBのpasswordは«hunter2»、PW：«hunter2»",
        spoken,
        needs="pass|pw|token|secret|key",
    ),
)
