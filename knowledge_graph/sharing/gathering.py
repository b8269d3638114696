"""Reading what a project knows into the form in which it travels."""

from knowledge_graph.catalog import rule_index
from knowledge_graph.catalog.shelf import Shelf
from knowledge_graph.entries import candidates, withdrawals
from knowledge_graph.graph import stated
from knowledge_graph.lifecycle.ledger import Ledger
from knowledge_graph.sharing.bundle import Bundle
from knowledge_graph.sharing.portable import NoteFile, Rule, Stated, Waiting, Withdrawal


def gather(book: Ledger, private: bool = True) -> Bundle:
    """Without `private`, only what git would hold. The user's own prose and records stay put."""
    links, problems = stated.read(book.project)
    bundle = Bundle(
        rules=rules_of(book, private), refused=[*rule_index.problems(book.db), *problems]
    )
    bundle.links = [Stated(link) for link in sorted(links)]
    records = withdrawals.records(book.project)
    bundle.withdrawals = sorted(map(Withdrawal, records), key=lambda e: str(e.as_json()))
    for shelf in book.notes.shelves:
        if private or not shelf.personal:
            _add_notes(bundle, shelf)
    if private:
        bundle.candidates = list(map(Waiting, candidates.load_all(book.project)))
    return bundle


def rules_of(book: Ledger, private: bool = True) -> list[Rule]:
    """The admitted rules of ours, in an order that does not depend on which file holds them."""
    texts = dict(book.db.execute("SELECT path, text FROM nodes").fetchall())
    ours = rule_index.select(book.db, "origin != 'prose' AND status = 'admitted'")
    rules = {
        entry.id: Rule.of(entry, texts[entry.path])
        for entry in ours
        if private or not entry.is_local
    }
    return sorted(rules.values(), key=_order)


def _order(rule: Rule) -> tuple[object, ...]:
    """A node's rules keep their order. Other rules have a file each, named by their id."""
    has_own_file = len(rule.modules) > 1
    return rule.modules, rule.name if has_own_file else rule.entry.section


def _add_notes(bundle: Bundle, shelf: Shelf) -> None:
    query = "SELECT path FROM notes WHERE origin IS NOT 'prose' ORDER BY path"
    for (path,) in shelf.db.execute(query).fetchall():
        if (name := shelf.name_of(path)) != path:
            with bundle.trying(path):
                bundle.notes.append(NoteFile(name, shelf.file(path).readable, shelf.personal))
