import click

from remora.api import Memory
from remora.cli import output


@click.command("sessions", epilog="Example: remora sessions --all-projects")
@click.option("--all-projects", is_flag=True, help="Not only this project's.")
@output.json_option
def command(all_projects: bool, as_json: bool) -> None:
    """List this project's sessions, newest first."""
    sessions = Memory().sessions(all_projects=all_projects)
    if as_json:
        output.as_json(sessions)
    elif sessions:
        rows = [(session.id, session.updated_at[:16], session.messages, session.title) for session in sessions]
        output.table(("Session", "Last message (UTC)", "Messages", "Title"), rows)
    else:
        output.say("No sessions yet.")
