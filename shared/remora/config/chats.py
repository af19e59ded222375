"""The settings for chat sources."""

from dataclasses import dataclass

from remora.config.section import Section, setting


@dataclass(frozen=True)
class ChatSettings(Section):
    """The [chats] table."""

    telegram_url: str = setting(
        "https://api.telegram.org", "The Bot API's server, for `tg-poll`.", pattern=r"^https?://[^\s/]+(/\S*)?$"
    )
    time_zone: str = setting(
        "", "The zone of the times in Alma's logs, such as `Asia/Shanghai`. Empty: this machine's."
    )
