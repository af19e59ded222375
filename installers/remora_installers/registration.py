"""Carry out what the harnesses' installers plan, and tell the user."""

from collections.abc import Sequence

import remora_installers
from remora import harnesses
from remora.cli import output
from remora_installers import changes
from remora_installers.program import Program


def update(names: Sequence[str], program: Program | None, *, dry_run: bool) -> None:
    """Install `program`, or with None uninstall. If one harness's file is refused, none is changed."""
    plans = {name: changes.needed(remora_installers.get(name).changes(program)) for name in names}
    if not dry_run:
        changes.apply(change for plan in plans.values() for change in plan)
    for name, plan in plans.items():
        title = harnesses.get(name).TITLE
        if not plan:
            output.say(f"{title}: {'up to date' if program else 'nothing to remove'}")
        elif dry_run:
            output.say("\n".join(change.diff() for change in plan if not change.is_backup))
        else:
            output.say(f"{title}: {'installed' if program else 'removed'}; this takes effect at its next start")
        if program and not dry_run:
            for warning in remora_installers.get(name).warnings():
                output.say(f"{title}: {warning}")
