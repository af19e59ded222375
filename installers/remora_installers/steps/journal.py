"""Create or migrate the journal, so that the first prompt finds it ready."""

import click

from remora.config.loading import user_settings
from remora.runtime import Runtime
from remora_installers.steps import Setup

ORDER = 10
OPTIONS: list[click.Option] = []


def run(setup: Setup) -> None:
    if setup.dry_run:
        return
    setup.home.root.mkdir(0o700, parents=True, exist_ok=True)
    user_settings(setup.home)
    with Runtime(setup.home) as runtime:
        runtime.db.execute("SELECT 1")
