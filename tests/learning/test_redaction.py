import base64
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.redaction import REDACTED, redact
from learnctl_learning.redaction.rules import CONTEXTS, NAMELESS, TOKENS

BEGIN, END = (f"-----{edge} OPENSSH PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
RULES = (*TOKENS, NAMELESS, *CONTEXTS)
EXAMPLES = [rule.example for rule in RULES]
SECRETS = [
    "キーは«ghp_c{36}»です",
    r"one\n«sk-c{48}»\ntwo",
    f"a\n«{BEGIN}\r\nc{{64}}\r\nc{{4}}\r\n{END}»\nb",
    f"«{BEGIN}\nc{{64}}\nc{{5}}»",
    f"«c{{5}}\\nc{{64}}\\n{END}»\\n",
    f"«c{{64}}\n    13\tc{{64}}\n    14\tc{{8}}\n    15\t{END}»",
    "export AWS_SECRET_ACCESS_KEY=«c{20}/c{19}»",
    "POSTGRES_PASSWORD=«password» PGPASSWORD='«two words»' STRIPE_KEY=«c{12}»",
    "db:\r\n  password: «swordfish»\r\n  port: 5432",
    'api_key = "«c{20}»"',
    r"{\"password\": \"«hunter2»\"}",
    '{"password":"«a\\"b c»","user":"me"}',
    'password: "«clipped he»',
    "Server=db;Pwd=«hunter2»;Database=app",
    "https://example.com/?access_token=«c{20}»&page=2",
    "redis://:«hunter2»@cache",
    "-H 'X-Api-Key: «c{20}»' -H 'Cookie: a=«c{9}; b=c{9}»'",
    "mysql \\\n  -p'«two words»'",
    "the password is «hunter2»",
    "My password is «swordfish».",
    "the password is `«two words»`",
    "change the password to «Tr0ub4dor&3» please",
    "password=«supersecret» pw: «hunter2» dbPass: '«abc12345»'",
    "my password is «correcthorse» and it fails",
    "«ghp_" + "a" * 36 + "»",
    "API key: «c{24}»",
    "**Password:** «hunter2»",
    "パスワード：«hunter2»",
    "パスワードは«swordfish»です",
    "パスワードは「«ひらけごま»」です",
    "パスワードを　«ｈｕｎｔｅｒ２»　に変更",
    "DBのpasswordは«hunter2»、暗証番号は«4821»。",
    "密码：«swordfish»，密碼改成«hunter2» 令牌：«c{32}» api key是 «c{24}»",
    "API Key:\n«c{32}»\nPassword:\n«hunter22»",
    "use the token «c{32}» or api key = «c{32}» ＡＰＩキーはこれです: «c{32}»",
    "the key is «123e4567-e89b-12d3-a456-426614174000»",
    "set -x API_KEY «c{32}»; gh secret set DB_PASSWORD --body «hunter22»; GH_PAT=«c{32}»",
    "curl -H 'X-Auth-Key: «c{32}»' -b 'sid=«c{24}»' localhost",
    '{"name": "DB_PASSWORD", "value": "«hunter22»"} <add key="ApiKey" value="«c{32}»"/>',
    "define('DB_PASSWORD', '«hunter22»'); const apiKey = `«c{32}»`",
    "**Password**: `«hunter22»`",
    "client-key-data: «c{80}==»",
    "echo «hunter2» | sudo -S make install",
    "htpasswd -b .htpasswd admin «Tr0ub4dorHorse»",
    "I ran htpasswd -b .htpasswd admin «Tr0ub4dorHorse» and it failed",
    "try «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY» instead",
    "sudo htpasswd -c -b -C 10 /etc/nginx/users me '«two words»' && nginx -s reload",
    "use «wJalrXUtnFEMI/K7MDENG/bPxRfiCYzQ3vTk81Lm» for the bucket、鍵は«c{40}»です",
    r"one\n«c{40}»\ntwo «re_c{32}» «C{32}»",
    "gh secret set DEPLOY --body «3f786850e387550fdab836ed7e6dc881» --repo acme/app2go",
    "I ran gh secret set X -b '«two words»' and it failed",
    "echo «3f786850e387550fdab836ed7e6dc881» | npx wrangler secret put X",
    'echo -n "«swordfish»" | tr -d x | gcloud secrets versions add db --data-file=-',
    "vercel env add X production <<< «3f786850e387550fdab836ed7e6dc881»",
    "kubectl create secret generic db \\\n  --from-literal=db='«two words»' -n prod",
    "fly secrets set A=«one» B=«two» C=«c» D=«d» E=«e» F=«f» G=«g» H=«h» && make X=1",
    "heroku config:set DSN=«swordfish» -a app; vault kv put app/db url=«swordfish»",
    "aws ssm put-parameter --name db --value «swordfish» --type SecureString",
    "dotnet user-secrets set Db «3f786850-e387-550f-dab8-36ed7e6dc881»",
    "cat <<EOF | wrangler secret put X\n«swordfish»\nEOF",
    "tool login <<< «swordfish»; tool auth --key «3f786850e387»",
    "localhost:3000/callback?code=«3f786850e387550f»&state=1 or ?code=«482913»",
]
CLEAN = [
    "12345 input tokens; token: 12345678 input tokens. The token is 12,345,678 tokens",
    "入力トークンは12345678トークン",
    "gh secret set S3_BUCKET2NAME --body $VALUE; gh secret list; git show 3f786850e387",
    "kubectl create secret generic postgres16 --from-file=a.txt --dry-run=client -n app2prod3",
    "fix the login bug in 3f786850e387 with A=1; echo done | tee login.txt; env A=1 make",
    "docker login -u deploy2prod registry1a.example.com; sudo -S make X=1",
    "/callback?code=invalid_grant or ?code=404",
    'TOKEN=$TOKEN API_KEY="${API_KEY}" --token "$(gh auth token)" password: ${{ secrets.PW }}',
    "max_tokens=100 token_count: 12345678 PWD=/home/dev tokenizer=cl100k_base",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b 123e4567-e89b-12d3-a456-426614174000",
    "the password is wrong. The password is stored in the vault. The token is expired.",
    "mkdir -p a/b && docker run -p 80:80 -u 1000:1000 app && ssh -p 22 host && mysql -p app",
    "def login(password: str, token: Optional[str] = None): f(password=password, token=self.token)",
    "const token = await getToken(); secret = os.environ['SECRET']",
    "docker login --password-stdin; use the --token flag; --password PASSWORD",
    "http://localhost:3000/@scope/pkg ssh://git@example.com:22/a https://me:$PW@example.com",
    "--- PASS: TestLogin2 (0.00s)\nPASS: 12 pass: 3",
    "Authorization: Bearer $TOKEN or Bearer <token>; risk-assessment-for-the-quarter",
    "パスワードは8文字以上です。パスワードは bcrypt でハッシュ化。パスワードは .env にあります",
    "MAX_TOKEN=100 SORT_KEY=name. The password is case-sensitive.",
    "トークンは 100000 まで。パスワードが違います",
    "パスは src/app2/main.py です。密码是错的，密码是 bcrypt 加密的，密码至少8位",
    'fields = ["password", "password2"]; primary key: user_id_2024; pass base64url to it',
    "cat keys/3f786850e387550fdab836ed7e6dc881de23001b; git checkout -b a=b; login: see app2.py",
    f'grep "password=" file; grep -- "{BEGIN}" *.pem',
    "htpasswd -c .htpasswd admin; htpasswd -b is unsafe in scripts; vault login -method=oidc",
    "htpasswd -b users me $PW; zip -r a.zip src; cat /etc/passwd file2; vault login fails for me",
    "toolu_01Xq8ZkP3mVn7RtYw2LbHc9D srvtoolu_01Xq8ZkP3mVn7RtYw2LbHc9D 01ARZ3NDEKTSV4RRFFQ69G5FAV",
    "sha512-Xq8ZkP3mVn7RtYw2LbHc9DfJ4sGa6Ue1NoKi5yWv== h1:Xq8ZkP3mVn7RtYw2LbHc9DfJ4sGa6Ue1NoKi5yW=",
    "/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/Xq8ZkP3m TestAddsTwoToAnIDOfTheNewHTTPAPIv2",
    "https://docs.google.com/document/d/1Xq8ZkP3mVn7RtYw2LbHc9DfJ4sGa6Ue1NoKi5yWv/edit",
]


def spelled(example):
    """The example with its made-up characters written out, and what should become of it."""
    alphabets = {"c": "aB3dE6gH9" * 10, "C": "AB3DE6GH7" * 10}
    text = re.sub(r"([cC])\{(\d+)\}", lambda m: alphabets[m[1]][: int(m[2])], example)
    return re.sub("[«»]", "", text), re.sub("«[^»]*»", REDACTED, text)


@pytest.mark.parametrize("example", EXAMPLES + SECRETS)
def test_only_the_secret_is_replaced(example):
    text, expected = spelled(example)
    assert redact(text) == expected != text


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.hints)
def test_each_example_is_found_by_its_own_rule(rule):
    assert re.search(rule.pattern, spelled(rule.example)[0], re.ASCII)


@pytest.mark.parametrize("text", CLEAN)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


WORDS = sorted({word for example in EXAMPLES + SECRETS for word in spelled(example)[0].split()})


@given(st.lists(st.sampled_from([*WORDS, *" \n\"'=:\ud800", REDACTED]) | st.text(max_size=3)))
def test_a_second_pass_changes_nothing(pieces):
    for joint in ("", " "):
        once = redact(joint.join(pieces))
        assert redact(once) == once


@pytest.mark.parametrize(
    "unit",
    [
        *["a", " ", "\\n", "a" * 20 + "\n", "a" * 20 + "\\n", BEGIN, END, "eyJ-", "sk-", "SG.-"],
        *["password=", 'token="', "://a:", "mysql ", "curl -u ", "password is ", "パスワードは「"],
        *["cookie:a=", "--token ", "/a", "key", "1", "-a", "密码是", "key is ", "a1", "login: a:"],
        *["password | ", "curl -b ", ":a@tcp", "user a ", "a is the password "],
        *["htpasswd -b ", "aB3", "zip ", "x-passwd ", "vault login ", "mysqladmin "],
        *["a secret set b=c ", "a secret set <<E\n", "echo a | a login -", "a secret set 1a-"],
    ],
)
@pytest.mark.slow
def test_hostile_repeats_finish(unit):
    """A quadratic rule would take many minutes over this."""
    text = f"{END} auth password={unit * (150_000 // len(unit))}!\n\nsk-ant-" + "a1" * 10
    assert "a1a1" not in redact(text)


def test_nearly_every_random_key_is_found_with_no_name_beside_it():
    source = random.Random(0)
    keys = [base64.b64encode(source.randbytes(30)).decode() for _ in range(2000)]
    assert sum(redact(f"use {key} there") == f"use {REDACTED} there" for key in keys) >= 0.98 * len(
        keys
    )
