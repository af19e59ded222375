"""Options that several commands share."""

import click

SCOPES = click.Choice(["project", "all-projects"])

tags = click.option(
    "-t",
    "--tag",
    "--tags",
    "tags",
    multiple=True,
    callback=lambda _, __, given: ",".join(given),
    help="Repeat it, or separate tags with commas.",
)
importance = click.option("-i", "--importance", type=click.FloatRange(0, 1), help="How much it matters.")
links = click.option(
    "--link", "links", multiple=True, metavar="ID", help="A note, message or session that it is about."
)
supersedes = click.option("--supersedes", multiple=True, metavar="ID", help="A note that it replaces.")
scope = click.option("--scope", type=SCOPES, default="project", show_default=True, help="Who sees it.")
