"""Ask the configured model, within the daily cap."""

from collections.abc import Callable
from typing import Literal

from remora import tokens
from remora.config.learning import LearningSettings
from remora.errors import RemoraError
from remora.harnesses.oneshot import Reply, Request
from remora.learning import budget
from remora.runtime import Runtime

Purpose = Literal["observe", "reflect", "consolidate", "summarize"]
Provider = Callable[[Request], Reply]


class BadReply(RemoraError):
    """This call's answer is of no use; other calls may fare better. The message holds none of the answer."""


class Unavailable(RemoraError):
    """No call will work for now."""

    def __init__(self, message: str, retry_after_seconds: int = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


def provider(settings: LearningSettings) -> Provider:
    """Makes no call. Raises `Unavailable` if the settings cannot work."""
    from remora.learning import endpoint, host

    try:
        return host.connect(settings) if settings.provider == "host" else endpoint.connect(settings)
    except RemoraError as error:
        raise Unavailable(str(error)) from None


class Model:
    def __init__(self, runtime: Runtime, call: Provider | None = None) -> None:
        self.runtime, self._call = runtime, call

    def room(self, system: str) -> int:
        """The tokens that are left for a prompt."""
        return self.runtime.settings.learning.call_tokens - tokens.estimate(system)

    def ask(self, purpose: Purpose, system: str, prompt: str) -> str:
        db, settings = self.runtime.db, self.runtime.settings.learning
        sent = tokens.estimate(system) + tokens.estimate(prompt)
        if sent > settings.call_tokens:
            raise BadReply(f"a call of {sent} tokens was not made; raise learning.call_tokens")
        call = self._call or provider(settings)
        name = settings.model if purpose in ("observe", "summarize") else settings.reflection_model or settings.model
        reservation = budget.reserve(db, settings, purpose, sent + settings.reply_tokens)
        reply = call(Request(system, prompt, name, settings.reply_tokens))
        budget.settle(db, reservation, reply.tokens or sent + tokens.estimate(reply.text))
        return reply.text
