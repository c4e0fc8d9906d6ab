"""Whose login `claude-cli` uses, and with which provider.

A daemon lacks the variables of the person's shell. So `install` records, with each profile, those
that choose the login and the provider, and a call gets exactly those. The hook notes when a session
runs with a provider. If a call would not, it is refused, rather than made with another login.
"""

import os
import re
from collections.abc import Mapping, Sequence

from learnctl_learning.steps.steps import CLAUDE_CODE
from learnctl_protocol.errors import Refusal
from learnctl_protocol.paths import Paths
from learnctl_state.files import read_text
from learnctl_state.hosts import profiles
from learnctl_state.hosts.profiles import Profile
from learnctl_state.listing import read_json, table
from learnctl_state.settings import Model

CHOOSE = "Run `learnctl install --backend claude-cli` in the shell that you start Claude Code from."
_GATEWAY = "ANTHROPIC_AUTH_TOKEN"
_KEPT = re.compile(
    r"CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:USE_[A-Z_]+|SKIP_[A-Z_]+_AUTH)"
    r"|ANTHROPIC_(?:DEFAULT_[A-Z]+_MODEL"
    r"|[A-Z_]+_(?:BASE_URL|PROJECT|PROJECT_ID|LOCATION|RESOURCE|WORKSPACE_ID|REGION_PREFIX))"
    r"|AWS_(?:REGION|DEFAULT_REGION|PROFILE|CONFIG_FILE|SHARED_CREDENTIALS_FILE"
    r"|EC2_METADATA_DISABLED)|CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_APPLICATION_CREDENTIALS"
)


def variables_of(shell: Mapping[str, str]) -> dict[str, str]:
    """The variables that choose a login and a provider. None of them is a secret."""
    return {name: value for name, value in sorted(shell.items()) if value and _KEPT.fullmatch(name)}


def among(known: Sequence[Profile]) -> Profile | None:
    """The profile whose login is used: the chosen one, else the first. It may have been removed."""
    own = profiles.of_claude_code(known)
    return next((each for each in own if each.login), own[0] if own else None)


def profile_for(paths: Paths) -> Profile:
    """Raises ValueError."""
    if not paths.profiles.exists():
        return Profile(CLAUDE_CODE, str(paths.claude), variables=variables_of(os.environ))
    try:
        found = among(profiles.read(paths))
    except Refusal as refusal:
        raise ValueError(refusal.message) from None
    if found is None:
        raise ValueError(f"No profile of Claude Code is installed. {CHOOSE}")
    if not found.active:
        raise ValueError(f"claude-cli used the login of {found.title}, which was removed. {CHOOSE}")
    return found


def mismatch(paths: Paths, profile: Profile, settings: Model) -> str:
    """Why a call to Anthropic itself would not go where the profile's sessions go, or ""."""
    switch = read_text(paths.provider_of(profile.path)).strip()
    if not switch:
        return ""
    if switch != _GATEWAY:
        return f"{profile.title} runs with {switch}, and the daemon's would not. {CHOOSE}"
    file = profile.path / "settings.json"
    if settings.base_url or table(read_json(file), "env").get(_GATEWAY):
        return ""
    return (
        f"{profile.title} goes through a gateway, with {_GATEWAY} from your shell. "
        f"Put its variables in `env` in {file}, or choose another backend."
    )
