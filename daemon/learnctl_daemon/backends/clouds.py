"""The `bedrock` and `vertex` backends: the same SDK and worker, through its clients for those.

Credentials are found by the cloud's own library, in the worker, unless the config names a token.
Anthropic's API key is never read for them.
"""

import re
from importlib.util import find_spec

from learnctl_daemon.backends import credentials, models
from learnctl_daemon.backends.anthropic import AnthropicBackend
from learnctl_daemon.backends.worker import WorkerBackend
from learnctl_state.settings import Model

TITLES = {"bedrock": "Amazon Bedrock", "vertex": "Google Vertex AI"}
_LIBRARIES = {"bedrock": ("boto3",), "vertex": ("google", "google.auth")}
_GEOGRAPHY = re.compile(r"us-gov|us|eu")
_VERTEX_AREAS = ("global", "us", "eu")
_LAST_IN_ONE_REGION = (4, 6)
# Anthropic's API takes these names as they are. The clouds know them only with their dates.
_DATES = {
    "claude-haiku-4-5": "-20251001",
    "claude-sonnet-4-5": "-20250929",
    "claude-opus-4-5": "-20251101",
    "claude-opus-4-1": "-20250805",
}
_DATE = re.compile(r"-(\d{8})$")


class CloudBackend(WorkerBackend):
    module = AnthropicBackend.module

    def check(self, settings: Model) -> None:
        name = settings.backend
        if not has_library(name):
            raise ValueError(
                f"{name} needs the extra `learnctl[{name}]`. "
                f"`scripts/install --backend {name}` installs it."
            )
        for key in ("region", "gcp_project") if name == "vertex" else ("region",):
            if not (value := getattr(settings, key)):
                raise ValueError(
                    f"{name} needs model.{key}: `learnctl config set model.{key} VALUE`."
                )
            if not re.fullmatch(r"[a-z0-9-]+" if key == "region" else r"[a-z0-9.:-]+", value):
                raise ValueError(
                    f'model.{key} is "{value}"; it takes lower-case letters, digits and -.'
                )
        for model in (settings.fast, settings.deep):
            model_id(settings, model)
        self._key = credentials.configured(settings, "cloud_token")

    def markup(self, settings: Model, model: str) -> float:
        if settings.backend == "vertex":
            return 1 if settings.region == "global" else models.REGIONAL
        return 1 if model.startswith("global.") else models.REGIONAL


def model_id(settings: Model, model: str) -> str:
    """The provider's id for one of Anthropic's. Any other is the provider's already.

    On Bedrock the id decides where the text is processed. It is kept in the region's geography.
    """
    if not model.startswith("claude-"):
        return model
    if settings.backend == "vertex":
        if settings.region not in _VERTEX_AREAS and models.version_of(model) > _LAST_IN_ONE_REGION:
            raise ValueError(
                f"Vertex does not serve {model} in a single region such as {settings.region}. "
                "Set model.region to global, us or eu, or choose a model up to 4.6."
            )
        return _DATE.sub(r"@\1", model + _DATES.get(model, ""))
    if (geography := _GEOGRAPHY.match(settings.region)) is None:
        raise ValueError(
            f"In {settings.region}, set model.fast and model.deep to Bedrock's own ids, "
            f"such as global.anthropic.{model}."
        )
    model += _DATES.get(model, "")
    suffix = "-v1:0" if _DATE.search(model) else "-v1" if model == "claude-opus-4-6" else ""
    return f"{geography[0]}.anthropic.{model}{suffix}"


def has_library(cloud: str) -> bool:
    return all(map(find_spec, _LIBRARIES[cloud]))
