"""Whose login `claude-cli` uses, and with which provider.

A daemon has not the variables of the person's shell. So `install` records, with each profile, those
that choose the login and the provider, and a call gets exactly those.
"""

import re
from collections.abc import Mapping

_KEPT = re.compile(
    r"CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:USE_[A-Z_]+|SKIP_[A-Z_]+_AUTH)"
    r"|ANTHROPIC_(?:DEFAULT_[A-Z]+_MODEL|[A-Z_]+_(?:BASE_URL|PROJECT_ID|RESOURCE|WORKSPACE_ID))"
    r"|AWS_(?:REGION|DEFAULT_REGION|PROFILE|CONFIG_FILE|SHARED_CREDENTIALS_FILE"
    r"|EC2_METADATA_DISABLED)|CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_APPLICATION_CREDENTIALS"
)


def variables_of(shell: Mapping[str, str]) -> dict[str, str]:
    """None of them is a secret."""
    return {name: value for name, value in sorted(shell.items()) if value and _KEPT.fullmatch(name)}
