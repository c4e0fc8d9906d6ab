"""Every config key, with its type and default."""

from ipaddress import ip_address
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from learnctl_learning.proposals.policy import Autonomy

Count = Annotated[int, Meta(ge=0, le=10**12)]
Positive = Annotated[int, Meta(ge=1, le=10**9)]
Amount = Annotated[float, Meta(ge=0, le=10**9)]
Preset = Literal["gentle", "standard", "aggressive"]


class Pace(Struct, frozen=True):
    distill_hours: int
    deep_runs: int
    observe_runs: int


PRESETS: dict[Preset, Pace] = {
    "gentle": Pace(4, 6, 24),
    "standard": Pace(2, 12, 48),
    "aggressive": Pace(1, 24, 96),
}


class Price(Struct, frozen=True):
    """Dollars per million tokens."""

    input: Amount
    output: Amount


class Model(Struct, frozen=True):
    backend: Literal["anthropic", "claude-cli", "bedrock", "vertex", "openai", "none"] = "none"
    base_url: str = ""
    api_key_file: str = ""
    api_key_command: str = ""
    claude_path: str = ""
    claude_token_file: str = ""
    claude_token_command: str = ""
    region: str = ""
    aws_profile: str = ""
    gcp_project: str = ""
    cloud_token_file: str = ""
    cloud_token_command: str = ""
    openai_key_file: str = ""
    openai_key_command: str = ""
    context_tokens: Count = 0
    fast: str = "claude-haiku-5-5"
    deep: str = "claude-sonnet-5-5"
    prices: dict[str, Price] = {}

    @property
    def is_local(self) -> bool:
        """Whether the model runs on this machine, where it costs CPU and no money."""
        try:
            host = urlsplit(self.base_url).hostname or ""
            if host != "localhost":
                address = ip_address(host)
                host = "localhost" if address.is_loopback or address.is_unspecified else ""
        except ValueError:
            return False
        return self.backend == "openai" and host == "localhost"


class Limits(Struct, frozen=True):
    cooldown_seconds: Amount = 60
    deep_runs_per_day: Count | None = None
    observe_runs_per_day: Count | None = None
    daily_usd: Amount = 2.0
    daily_tokens: Count = 2_000_000
    trial_usd: Amount = 1.0
    cli_calls_per_five_hours: Count = 20
    fast_timeout_seconds: Amount = 120
    deep_timeout_seconds: Amount = 600


class Passes(Struct, frozen=True):
    observe: bool = True
    distill: bool = True
    diagnose: bool = True
    guard: bool = True
    scout: bool = True
    propose: bool = True
    consolidate: bool = True
    curate: bool = True
    tidy: bool = False
    trial: bool = False


class Delivery(Struct, frozen=True):
    briefing_characters: Annotated[int, Meta(ge=0, le=9000)] = 6000
    recall_lessons: Count = 3


class Review(Struct, frozen=True):
    max_waiting: Positive = 50
    expire_days: Positive = 30


class Retention(Struct, frozen=True):
    read_days: Positive = 30
    stored_days: Positive = 90
    history_days: Positive = 180


class Tidy(Struct, frozen=True):
    paths: tuple[str, ...] = ()


class SkillSettings(Struct, frozen=True):
    autonomy: Autonomy | None = None


class Settings(Struct, frozen=True):
    enabled: bool = True
    schedule: Literal["auto", "manual"] = "auto"
    preset: Preset = "standard"
    autonomy: Autonomy = "assisted"
    include_automated: bool = False
    backfill_days: Count = 14
    reflect: Literal["background", "inline", "off"] = "background"
    reflect_tool_calls: Positive = 15
    idle_minutes: Count = 30
    exclude: tuple[str, ...] = ()
    excluded: bool = False
    allow_instruction_edits: bool = False
    model: Model = Model()
    limits: Limits = Limits()
    passes: Passes = Passes()
    delivery: Delivery = Delivery()
    review: Review = Review()
    retention: Retention = Retention()
    tidy: Tidy = Tidy()
    skills: dict[str, SkillSettings] = {}

    @property
    def pace(self) -> Pace:
        """The preset, with any limits that override it."""
        preset = PRESETS[self.preset]
        deep, observe = self.limits.deep_runs_per_day, self.limits.observe_runs_per_day
        return Pace(
            preset.distill_hours,
            preset.deep_runs if deep is None else deep,
            preset.observe_runs if observe is None else observe,
        )


PROJECT_ONLY = ("excluded", "allow_instruction_edits")
GLOBAL_ONLY = (
    "include_automated",
    "exclude",
    "model",
    "review",
    "retention",
    "limits.daily_usd",
    "limits.daily_tokens",
    "limits.cli_calls_per_five_hours",
)
