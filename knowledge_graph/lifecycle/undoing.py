"""Taking a decision back, by putting the files that it changed as they were."""

from knowledge_graph.core.changes import Change
from knowledge_graph.core.errors import UserError
from knowledge_graph.entries import past
from knowledge_graph.lifecycle import ledger
from knowledge_graph.lifecycle.receipts import Receipt, contents
from knowledge_graph.runtime.project import Project


def undo(project: Project, receipt: Receipt) -> None:
    """Raises UserError if one of the files has changed since."""
    with ledger.opened(project) as book:
        for change in receipt.changes:
            if contents(project, change.path) != change.after:
                raise UserError(f"{change.path} has changed since, so nothing was undone.")
            book.draft.stage(Change(change.path, change.after, change.before))
        for entry in receipt.decided:
            book.record(past.UNDONE, entry)
        book.save()
