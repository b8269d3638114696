import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypedDict

import click

from knowledge_graph.catalog import note_catalog
from knowledge_graph.cli.entries import show_similar, worded_option
from knowledge_graph.cli.options import in_project, project_path, reports, together
from knowledge_graph.cli.output import bold, coloured, dim, say, table
from knowledge_graph.core import files
from knowledge_graph.core.errors import UserError
from knowledge_graph.core.phrases import counted
from knowledge_graph.entries import markup
from knowledge_graph.lifecycle import entry_messages, note_actions, note_files
from knowledge_graph.lifecycle.note_actions import Changed, SavedNote
from knowledge_graph.notes import writing
from knowledge_graph.notes.model import CATEGORIES, MAX_BYTES, NoteJson
from knowledge_graph.runtime.project import Project

_CATEGORY_HELP = f"One of: {', '.join(CATEGORIES)}."


class Listing(TypedDict):
    notes: list[note_catalog.Listed]
    total: int
    problems: list[str]


class Whole(NoteJson):
    text: str


@click.group("note")
def command() -> None:
    """Keep what is too long for a rule: decisions, workflows, people and projects.

    NOTE is a note's id, path or title.

    \b
    Example:
      kg note add 'Why Postgres' --category decisions < why.md
    """


_field_options = together(
    click.option("--category", default="", help=_CATEGORY_HELP),
    click.option("--tag", "tags", multiple=True, help="A tag; repeat it for more."),
    click.option("--applies-when", metavar="TEXT", help="When an agent should be shown it."),
    click.option("--path", "paths", multiple=True, help="A file or folder that it is about."),
    click.option("--evidence", metavar="REV", multiple=True, help="A commit or a URL."),
    click.option("--evergreen/--fades", default=None, help="Whether it keeps its rank with age."),
    click.option("--candidate", is_flag=True, help="Keep it for review instead of writing it."),
    worded_option,
)


_filter_options = together(
    click.option("--category", "categories", multiple=True, help=_CATEGORY_HELP),
    click.option("--tag", "tags", multiple=True, help="Only notes with this tag."),
    click.option("--personal/--shared", default=None, help="Only yours, or the project's."),
)


def _fields(project: Project, given: dict[str, Any]) -> writing.Fields:
    paths = [project_path(project, path) for path in given.pop("paths")]
    return writing.fields(project, paths=paths, **given)


def _credit(worded_by: str) -> writing.Fields:
    return {markup.WORDED_BY: worded_by if worded_by == markup.AGENT else ""}


def _piped() -> str:
    # Twice the limit, as UTF-16 shrinks. What is longer still is refused for its size.
    return files.decode(sys.stdin.buffer.read(2 * MAX_BYTES + 4), "The note").readable


def _from_editor(text: str, save: Callable[[str], SavedNote]) -> SavedNote:
    typed = click.edit(text, extension=".md", require_save=False) or ""
    try:
        return save(typed)
    except UserError:
        say(typed, err=True)  # It exists nowhere else.
        raise


def _show_saved(note: SavedNote) -> None:
    say(entry_messages.saved(note))
    if note["personal"] and note["status"] == "admitted":
        how = "It opens" if note["brief"] else "Tag it `preference` to have it open"
        say(dim(f"{how} your sessions in every project."))
    show_similar(note)


@command.command("add")
@click.argument("heading", metavar="TITLE")
@click.option("--personal", is_flag=True, help="Yours in every project, and never committed.")
@_field_options
@reports(_show_saved)
@in_project
def add(
    project: Project, heading: str, personal: bool, category: str, candidate: bool, **given: Any
) -> SavedNote:
    """Save a note. Its body comes from stdin, or at a terminal from your editor.

    \b
    Example:
      echo 'Short answers, no emoji.' | kg note add 'My preferences' --personal
    """
    credit = _credit(given.pop("worded_by"))
    fields = {**_fields(project, given), **credit}

    def save(body: str) -> SavedNote:
        return note_actions.add(
            project,
            heading,
            body,
            fields,
            category=category,
            personal=personal,
            candidate=candidate,
        )

    return _from_editor("", save) if sys.stdin.isatty() else save(_piped())


def _show_list(report: Listing) -> None:
    for problem in report["problems"]:
        say(coloured(problem, "yellow"), err=True)
    table([_row(note) for note in report["notes"]], 0)
    if hidden := report["total"] - len(report["notes"]):
        say(f"{hidden} more: kg note list --limit 0")
    if not report["total"]:
        say("No notes were found. To add one: kg note add TITLE < body.md")


def _row(note: note_catalog.Listed) -> Sequence[object]:
    place = f"{note['category']}{' (personal)' * note['personal']}"
    return bold(note["id"]), dim(place), " ".join([note["title"], *(f"#{t}" for t in note["tags"])])


@command.command("list")
@_filter_options
@click.option("--limit", type=click.IntRange(0), default=0, help="Only the newest so many.")
@reports(_show_list)
@in_project
def list_notes(project: Project, limit: int, **filters: Any) -> Listing:
    """List the project's notes, its decision records and your own notes, newest first.

    \b
    Example:
      kg note list --category decisions --tag database
    """
    with note_catalog.opened(project) as found:
        notes = found.listed(**filters)
        return {"notes": notes[: limit or None], "total": len(notes), "problems": found.problems()}


@command.command("read")
@click.argument("name", metavar="NOTE")
@reports(lambda note: say(note["text"].rstrip("\n")))
@in_project
def read(project: Project, name: str) -> Whole:
    """Print a note with its front matter.

    \b
    Example:
      kg note read 'Why Postgres'
    """
    with note_catalog.opened(project) as found:
        note = found.waiting(name) or found.named(name)
    return {**note.as_json(), "text": writing.text_of(note)}


@command.command("edit")
@click.argument("name", metavar="NOTE")
@click.option("--title", help="A new title. The id and the file's name stay.")
@click.option("--stdin", is_flag=True, help="Take a new body from stdin along with the fields.")
@_field_options
@reports(_show_saved)
@in_project
def edit(
    project: Project, name: str, category: str, candidate: bool, stdin: bool, **given: Any
) -> SavedNote:
    """Change a note's fields; or, with none given, its body from stdin or in your editor.

    \b
    Example:
      kg note edit why-postgres-3f9a1c --evergreen --path src/db
    """
    credit = _credit(given.pop("worded_by"))
    fields = _fields(project, given)
    change = partial(note_actions.edit, project, name, category=category, candidate=candidate)
    # In a shell loop over ids, stdin holds the other ids, which must not become the body.
    if (fields or category) and not stdin:
        return change(fields)
    if not sys.stdin.isatty():
        if not (body := _piped()).strip():
            raise click.UsageError("give a field to change, or the new body on stdin.")
        return change({**fields, **credit}, body)
    with note_catalog.opened(project) as found:
        text = writing.text_of(found.waiting(name) or note_files.own(found.named(name)))
    return _from_editor(text, lambda typed: change(fields, typed if typed.strip() else None))


def _chosen(project: Project, names: tuple[str, ...], filters: dict[str, Any]) -> list[str]:
    """The notes that were named, or else those of ours that the filters select."""
    is_filtered = any(value not in (None, ()) for value in filters.values())
    if is_filtered == bool(names):
        raise click.UsageError("name the notes, or else select them with --category or --tag.")
    if names:
        return list(names)
    with note_catalog.opened(project) as found:
        return [note["id"] for note in found.listed(**filters) if note["origin"] != "prose"]


def _show_many(report: Changed, done: str, planned: str, next_step: str) -> None:
    table([(bold(note["id"]), note["path"]) for note in report["notes"]])
    count = counted(len(report["notes"]), "note")
    say(f"Would {planned} {count}. {next_step}" if report["dry_run"] else f"{done} {count}.")
    if snapshot := report.get("snapshot"):
        say(f"To undo it: kg snapshot restore {snapshot} --only own")


@command.command("tag")
@click.argument("names", metavar="[NOTE…]", nargs=-1)
@click.option("--add", "added", metavar="TAG", multiple=True, help="A tag to add.")
@click.option("--remove", "removed", metavar="TAG", multiple=True, help="A tag to remove.")
@_filter_options
@click.option("--dry-run", is_flag=True, help="Only show which notes would change.")
@reports(lambda report: _show_many(report, "Retagged", "retag", "Nothing was changed."))
@in_project
def tag(
    project: Project,
    names: tuple[str, ...],
    added: tuple[str, ...],
    removed: tuple[str, ...],
    dry_run: bool,
    **filters: Any,
) -> Changed:
    """Add or remove tags, on the notes you name or on all that the filters select.

    \b
    Example:
      kg note tag --tag db --add database --remove db --dry-run
    """
    if not (added or removed):
        raise click.UsageError("give --add TAG or --remove TAG.")
    return note_actions.tag(project, _chosen(project, names, filters), added, removed, dry_run)


@command.command("delete")
@click.argument("names", metavar="[NOTE…]", nargs=-1)
@_filter_options
@click.option("--dry-run", is_flag=True, help="Only show which notes would go.")
@click.option("--yes", is_flag=True, help="Delete all that the filters select.")
@reports(lambda report: _show_many(report, "Deleted", "delete", "Run it with --yes to go ahead."))
@in_project
def delete(
    project: Project, names: tuple[str, ...], dry_run: bool, yes: bool, **filters: Any
) -> Changed:
    """Delete the notes you name. With filters it is a dry run, until you add --yes.

    \b
    Example:
      kg note delete --tag scratch --yes
    """
    chosen = _chosen(project, names, filters)
    return note_actions.delete(project, chosen, dry_run or not (names or yes))
