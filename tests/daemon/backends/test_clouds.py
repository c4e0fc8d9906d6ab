"""Bedrock and Vertex, through the real SDK and the real Claude Code.

Every request goes to loopback with dummy credentials, and no metadata service is asked.
"""

import json

import pytest

from learnctl_daemon.backends import clouds
from learnctl_daemon.backends.choice import Backends
from learnctl_state.settings import Model
from tests.support.mock_api import ARN, Reply, say
from tests.support.model import fact
from tests.support.sandbox import write
from tests.support.service import sign_in
from tests.support.transcripts import Session

OFFLINE = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "GOOGLE_APPLICATION_CREDENTIALS": "/nonexistent/dummy.json",
}
REGIONS = {"bedrock": "eu-west-1", "vertex": "global"}
PATHS = {
    "bedrock": "/model/eu.anthropic.claude-sonnet-5-5/invoke-with-response-stream",
    "vertex": "/projects/acme/locations/global/publishers/anthropic/models/"
    "claude-sonnet-5-5:streamRawPredict",
}
each_cloud = pytest.mark.parametrize("cloud", REGIONS)


@pytest.fixture(scope="module")
def backends():
    """Workers of their own, as they keep the variables that they started with."""
    own = Backends()
    yield own
    own.close()


@pytest.fixture
def h(h, monkeypatch):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)
    only_distill(h)
    return h


def only_distill(box):
    others = ("observe", "scout", "propose", "consolidate", "curate")
    box.configure(passes=dict.fromkeys(others, False), reflect="off")
    box.session().chat("one", "use pnpm here")


def use(h, cloud, **more):
    token = str(write(h.root / "token", "dummy-cloud\n"))
    model = {"region": REGIONS[cloud], "gcp_project": "acme", "cloud_token_file": token}
    h.configure(model={"backend": cloud, **model} | more)


@each_cloud
async def test_it_learns_with_the_providers_id_price_and_token(h, cloud):
    use(h, cloud, api_key_file=str(write(h.root / "key", "anthropic-key")))
    reply = json.dumps({"facts": [fact("Use pnpm", "use pnpm here")]})
    h.model.answer("facts", say(f"```json\n{reply}\n```"))
    assert (await h.run_pass("distill")).outcome == "done"
    assert "Use pnpm" in await h.briefing()
    [request] = h.model.requests
    assert (request.path, request.headers["authorization"]) == (PATHS[cloud], "Bearer dummy-cloud")
    assert "x-api-key" not in request.headers
    assert request.body["output_config"] == {"effort": "medium"}
    assert h.spent().usd == pytest.approx({"bedrock": 0.00044, "vertex": 0.0004}[cloud])


async def test_bedrock_signs_with_the_named_profile(h, backends):
    backends.close()  # for a worker in this home folder
    keys = "[work]\naws_access_key_id = DUMMYID\naws_secret_access_key = dummy\n"
    write(h.home / ".aws/credentials", keys)
    use(h, "bedrock", cloud_token_file=None, aws_profile="work")
    assert (await h.run_pass("distill")).outcome == "done"
    signed = h.model.requests[0].headers["authorization"]
    assert "Credential=DUMMYID/" in signed and "/eu-west-1/bedrock/" in signed


@each_cloud
async def test_without_credentials_nothing_is_sent_or_spent(h, cloud):
    use(h, cloud, cloud_token_file=None)
    result = await h.run_pass("distill")
    assert (result.reason, h.model.requests, h.spent().usd) == ("auth", [], 0)
    assert "model.cloud_token" in result.detail


@each_cloud
async def test_each_error_is_told_apart_in_the_providers_words(h, cloud):
    use(h, cloud)
    for status, message, reason in [
        (400, "Input is too long for requested model.", "too_long"),
        (400, "The provided model identifier is invalid.", "bad_request"),
        (404, "Publisher Model was not found", "bad_request"),
        (429, "Too many requests", "rate_limit"),
        (429, "Too many tokens per day", "quota"),
        (503, "Bedrock is unable to process your request", "unavailable"),
        (403, "The security token is expired", "auth"),
    ]:
        h.model.answer("facts", Reply(status=status, error=("error", message)))
        result = await h.run_pass("distill", force=True)
        assert result.reason == reason
        assert result.detail.startswith(f"HTTP {status}: {message} (")
    assert (len(h.model.requests), h.spent().usd) == (7, 0)


@each_cloud
async def test_the_budget_is_reserved_before_the_call(h, cloud):
    use(h, cloud)
    h.spend_elsewhere(1.99)
    assert ((await h.run_pass("distill", force=True)).reason, h.model.requests) == ("budget", [])


@pytest.mark.parametrize(
    ("cloud", "wrong", "words"),
    [
        ("bedrock", {"region": ""}, "needs model.region"),
        ("bedrock", {"region": "ap-south-1"}, "global.anthropic.claude-"),
        ("bedrock", {"region": "eu.example.com/"}, "lower-case letters"),
        ("vertex", {"gcp_project": ""}, "needs model.gcp_project"),
    ],
)
async def test_what_is_missing_is_named(h, cloud, wrong, words):
    use(h, cloud, **wrong)
    result = await h.run_pass("distill")
    assert (result.reason, h.model.requests) == ("no_backend", [])
    assert words in result.detail


@pytest.mark.parametrize(
    ("cloud", "region", "model", "theirs"),
    [
        ("bedrock", "us-gov-west-1", "claude-opus-5-5", "us-gov.anthropic.claude-opus-5-5"),
        ("bedrock", "us-east-1", "claude-x-20251001", "us.anthropic.claude-x-20251001-v1:0"),
        ("bedrock", "ap-south-1", "global.anthropic.claude-x", "global.anthropic.claude-x"),
        ("bedrock", "us-east-1", "claude-haiku-4-5", "us.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("bedrock", "us-east-1", "claude-opus-4-6", "us.anthropic.claude-opus-4-6-v1"),
        ("vertex", "us-east5", "claude-sonnet-4-5", "claude-sonnet-4-5@20250929"),
        ("vertex", "eu", "claude-haiku-4-5-20251001", "claude-haiku-4-5@20251001"),
    ],
)
def test_a_model_gets_the_providers_id(cloud, region, model, theirs):
    assert clouds.model_id(Model(backend=cloud, region=region), model) == theirs


async def test_a_single_region_of_vertex_is_refused_for_the_default_models(h):
    use(h, "vertex", region="us-east5")
    run = await h.run_pass("distill")
    assert (run.reason, "global, us or eu" in run.detail, h.model.requests) == (
        "no_backend",
        True,
        [],
    )


async def test_an_arn_is_priced_as_the_model_that_answers_to_it(h):
    h.configure(model={"deep": ARN})
    first = await h.run_pass("distill")
    h.configure(model={"deep": "claude-sonnet-5-5"})
    h.session().chat("two", "three")
    assert first.usd == (await h.run_pass("distill")).usd
    h.configure(model={"deep": ARN}, limits={"daily_usd": 0.2})
    h.session().chat("four", "five")
    assert (await h.run_pass("distill")).outcome == "done"


def test_install_takes_the_region_from_the_shell(box):
    box.env |= OFFLINE
    box.configure(model={"cloud_token_command": "echo dummy-cloud"})
    shell = {"AWS_REGION": "eu-west-1", "AWS_PROFILE": "work"}
    said = box.run("install", "--yes", "--no-service", "--backend", "bedrock", env=shell).stdout
    assert "its text goes to bedrock" in said
    assert 'region = "eu-west-1"\naws_profile = "work"' in box.paths.config.read_text()
    assert not box.paths.api_key.exists()


def shell_for(box, cloud):
    return {
        f"CLAUDE_CODE_USE_{cloud.upper()}": "1",
        f"CLAUDE_CODE_SKIP_{cloud.upper()}_AUTH": "1",
        f"ANTHROPIC_{cloud.upper()}_BASE_URL": box.model.url,
        "AWS_REGION": REGIONS["bedrock"],
        "CLOUD_ML_REGION": REGIONS["vertex"],
        "ANTHROPIC_VERTEX_PROJECT_ID": "acme",
    }


@pytest.fixture
def signed_in(box, claude_binary):
    """With a subscription, which a call for a cloud must never fall back to."""
    box.env |= OFFLINE | sign_in(box)
    del box.env["ANTHROPIC_API_KEY"]
    box.configure(model={"backend": "claude-cli", "claude_path": str(claude_binary)})
    only_distill(box)
    return box


def install(box, *words, **options):
    return box.run("install", "--yes", "--no-service", *words, **options).stdout


def distill(box):
    return box.json("run-now", "distill", "--force", code=None)["runs"][0]


@each_cloud
@pytest.mark.parametrize("where", ["shell", "settings"])
def test_claude_cli_goes_where_the_persons_claude_code_goes(signed_in, cloud, where):
    box, variables = signed_in, shell_for(signed_in, cloud)
    if where == "settings":
        write(box.claude / "settings.json", {"env": variables})
    install(box, env=variables if where == "shell" else {})
    assert distill(box)["outcome"] == "done"
    assert {request.path for request in box.model.requests} == {PATHS[cloud]}
    assert "dummy-login" not in repr(box.model.requests)


def test_claude_cli_refuses_once_a_session_shows_another_provider(signed_in, claude):
    box, shell = signed_in, shell_for(signed_in, "bedrock")
    install(box)
    sent = len(claude.ask("hello", env=shell))
    install(box)
    refused = distill(box)
    assert (refused["reason"], len(box.model.requests)) == ("no_backend", sent)
    assert "runs with CLAUDE_CODE_USE_BEDROCK" in refused["detail"]
    install(box, "--backend", "claude-cli", env=shell)
    assert distill(box)["outcome"] == "done"
    assert box.model.requests[-1].path == PATHS["bedrock"]


def test_another_profile_does_not_take_over_the_login(signed_in):
    box = signed_in
    work = shell_for(box, "bedrock") | {"CLAUDE_CONFIG_DIR": str(box.home / ".claude-work")}
    install(box)
    assert "with the login of Claude Code (~/.claude)" in install(box, env=work)
    assert distill(box)["outcome"] == "done"
    assert box.model.requests[-1].headers["authorization"] == "Bearer dummy-login"
    box.run("uninstall", "--yes", "--profile", "~/.claude")
    Session(box.home / ".claude-work", box.project).chat("one", "two")
    assert "which was removed" in distill(box)["detail"]
