"""The --since and --until options."""

from datetime import date, datetime, time, timedelta

import click


class Bound(click.ParamType[int]):
    """An ISO date or time, local unless it has a zone, as milliseconds. As an end, a date takes in its whole day."""

    name = "date"

    def __init__(self, *, end: bool = False) -> None:
        self.end = end

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            if len(value) <= len("2026-04-30"):
                moment = datetime.combine(date.fromisoformat(value) + timedelta(days=self.end), time())
            else:
                moment = datetime.fromisoformat(value)
            return round(moment.timestamp() * 1000)
        except (ValueError, OverflowError):
            self.fail(f"{value!r} is not a date such as 2026-04-30 or 2026-04-30T14:00.", param, ctx)
