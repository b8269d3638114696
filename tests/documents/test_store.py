import os

import pytest

from knowledge_graph.core import index
from knowledge_graph.documents import store
from knowledge_graph.documents.excerpts import excerpt
from knowledge_graph.documents.store import Document, Passage
from knowledge_graph.runtime.search import postings, terms
from knowledge_graph.runtime.search.retrieval import find


@pytest.fixture
def db(tmp_path):
    with store.private(tmp_path / "data" / "store.sqlite") as opened:
        yield opened


def note(key, *texts, **more):
    return Document("note", key, [Passage(t, n) for n, t in enumerate(texts, 1)], **more)


def keys(db, question, **options):
    return [hit.key for hit in find([db], question, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("parseURL parse_url", "parse url parseurl parse url parseurl"),
        ("HTTPServer URLs", "http server httpserver urls"),
        ("don't use list[str] in a/b", "use list str"),
        ("禁止修改token。", "禁止 止修 修改 token"),
        ("Café ＡＰＩ “größe”", "cafe api grosse"),
        ('[ " * NEAR( _ \0 \udc80', "near"),
    ],
)
def test_terms(text, expected):
    assert terms.split(text) == expected.split()


def test_a_hit_is_a_document_with_its_best_passage(db):
    store.put(db, note("a", "Cookies are signed.", "A session cookie lasts a day."))
    store.put(db, note("b", "Sessions live in Redis."))
    best, second = find([db], "session cookies")
    assert (best.key, best.line, best.confidence) == ("a", 2, "high")
    assert (second.key, second.text) == ("b", "Sessions live in Redis.")


def test_two_forms_of_a_word_count_once(db):
    store.put(db, note("a", "session"))
    (once,), (twice,) = find([db], "session"), find([db], "session sessions")
    assert once.words.score == twice.words.score


def test_replacing_truncating_and_removing_leave_nothing_behind(db):
    store.put(db, note("a", "apple", title="fruit", files=["src/tree.py"]))
    store.put(db, note("a", "pear", "plum"))
    store.truncate(db, "note", "a", 1)
    store.extend(db, "note", "a", [Passage("cherry")])
    found = [
        word for word in ("apple", "fruit", "tree", "pear", "plum", "cherry") if keys(db, word)
    ]
    assert found == ["pear", "cherry"]
    store.remove(db, "note", "a")
    assert tuple(db.execute("SELECT * FROM document_totals").fetchone()) == (0, 0, 0, 0, 0)
    assert keys(db, "pear") == []


def test_filters_apply_before_the_limit(db):
    with index.writing(db):
        for number in range(900):
            labels = ["tag:Old stuff"] if number == 0 else []
            store.put(db, note(str(number), "retry", labels=labels, time=number))
    assert keys(db, "retry", labels=[["tag:old stuff", "tag:none"], ["kind:note"]]) == ["0"]
    assert keys(db, "retry", period=(5, 6)) == ["5", "6"]


@pytest.mark.parametrize("postings_per_seek", [0, 10**9], ids=["seeking", "scanning"])
def test_an_old_document_is_found_by_common_words_alone(db, monkeypatch, postings_per_seek):
    monkeypatch.setattr(postings, "_POSTINGS_PER_SEEK", postings_per_seek)
    with index.writing(db):
        store.put(db, note("both", "retry timeout"))
        for number in range(1400):
            store.put(db, note(str(number), "retry later" if number % 2 else "timeout soon"))
    assert keys(db, "retry timeout")[0] == "both"


def test_two_stores_rank_as_one(db, tmp_path):
    store.put(db, note("shared", "tabs"))
    with store.private(tmp_path / "other.sqlite") as other:
        store.put(other, note("personal", "tabs not spaces"))
        hits = find([db, other], "tabs spaces")
    assert [(h.key, h.text) for h in hits] == [("personal", "tabs not spaces"), ("shared", "tabs")]


def test_old_documents_fade_unless_evergreen_and_inferred_ones_rank_lower(db):
    store.put(db, note("old", "deploy", time=1, fades=True))
    store.put(db, Document("note", "inferred", [Passage("deploy", weight=0.9)]))
    store.put(db, note("evergreen", "deploy", time=1))
    assert keys(db, "deploy") == ["evergreen", "inferred", "old"]


def test_a_private_store_is_owner_only_and_survives_damage(tmp_path):
    path = tmp_path / "store.sqlite"
    path.write_bytes(b"junk" * 500)
    with store.private(path, "CREATE TABLE mine (x);") as db:
        store.put(db, note("a", "apple"))
        assert keys(db, "apple") == ["a"]
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_a_long_passage_is_cut_to_where_the_words_are():
    text, skipped = excerpt("Filler goes here.\n" * 90 + "Tokens expire hourly.", ["token"])
    assert (text, skipped) == ("…Tokens expire hourly.", 90)
