"""The settings for learning with a model."""

from dataclasses import dataclass
from typing import Literal

from remora.config.section import Section, setting


@dataclass(frozen=True)
class LearningSettings(Section):
    provider: Literal["off", "host", "openai"] = setting(
        "off", "`host`: a harness's own login. `openai`: any OpenAI-compatible endpoint."
    )
    url: str = setting("", "For `openai`: the endpoint, such as `http://localhost:8000/v1`.")
    model: str = setting("", "The model that observes. With `host`, empty means the harness's default.")
    reflection_model: str = setting("", "The model that reflects and consolidates, if it is another.")
    api_key: str = setting("", "For `openai`: the key, or `env://NAME` or `file://PATH`.")
    harness: str = setting("", "For `host`: whose login to use. Empty means the first that is installed.")
    with_openviking: bool = setting(False, "Learn even with an OpenViking backend, which extracts for itself.")

    daily_calls: int = setting(50, "The most model calls in a local day, failed ones included.", ge=0)
    daily_tokens: int = setting(500_000, "The most tokens, sent and received, in a local day.", ge=0)
    call_tokens: int = setting(16_000, "The most that one call sends.", ge=2000, le=1_000_000)
    reply_tokens: int = setting(4000, "The most that one call asks for.", ge=100, le=100_000)
    timeout_seconds: float = setting(180, "How long one call may take.", gt=0, le=3600)

    observe_tokens: int = setting(10_000, "Observe a session once this much of it is unobserved.", ge=1)
    idle_seconds: float = setting(900, "Observe a session once it has been quiet this long.", ge=0, le=604_800)
    chunk_bytes: int = setting(40_000, "The most conversation in one call.", ge=1000)
    chunk_delay: int = setting(200, "Milliseconds between two calls.", ge=0, le=3_600_000)
    reflect_tokens: int = setting(60_000, "Compress a session's observations past this size.", ge=1)

    skip_external: bool = setting(False, "Do not learn from sessions that used web or MCP tools.")
    review: bool = setting(False, "New items wait for `remora review` before they are recalled.")
    summaries: bool = setting(True, "Have the model rewrite the summaries of observed sessions.")
