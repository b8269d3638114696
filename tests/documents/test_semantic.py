"""With the real model, fetched from the hub once for all these tests."""

import sys

import pytest

from benchmarks.claude_writer import ClaudeWriter
from knowledge_graph import documents
from knowledge_graph.core import user
from knowledge_graph.core.errors import UserError
from knowledge_graph.documents import semantic
from knowledge_graph.sessions import indexing
from tests.conftest import unavailable
from tests.server.support import call

QUESTION = "unable to sign in"


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        try:
            from knowledge_graph.documents import embedding

            return embedding._from_hub()[1].parent
        except (ImportError, UserError) as error:
            unavailable(f"the semantic extra and its model are needed: {error}")


@pytest.fixture
def embedded(model_folder, monkeypatch):
    """Every text that the model is given."""
    from knowledge_graph.documents import embedding

    monkeypatch.setenv("KG_SEMANTIC_MODEL", str(model_folder))
    embedding.load(str(model_folder))
    texts, embed = [], embedding.Model.embed
    monkeypatch.setattr(
        embedding.Model, "embed", lambda m, text: texts.append(text) or embed(m, text)
    )
    return texts


@pytest.fixture
def known(project):
    project.write(".knowledge/notes/Lockouts.md", "Login fails after three wrong passwords. #auth")
    project.write(".knowledge/notes/Charts.md", "The dashboard draws revenue by quarter. #web")
    return project


def titles(project, *options):
    return [hit["title"] for hit in project.json("query", QUESTION, *options)["hits"]]


def test_meaning_finds_what_shares_no_word(known, embedded):
    assert titles(known) == [] and embedded == []
    (hit,) = known.json("query", QUESTION, "--semantic", "--explain")["hits"]
    assert hit["excerpt"].startswith("Login fails") and hit["explain"]["sum"]["meaning"] > 0
    assert known.json("query", "sourdough recipe", "--semantic")["hits"] == []


def test_filters_hold_for_meaning_too(known, embedded):
    assert titles(known, "--semantic", "--tag", "auth") == ["Lockouts"]
    assert titles(known, "--semantic", "--tag", "web") == []


def test_a_text_is_embedded_once_for_each_model(known, embedded, model_folder, monkeypatch):
    from knowledge_graph.documents import embedding

    titles(known, "--semantic")
    embedded.clear()
    known.write(".knowledge/notes/Charts.md", known.read(".knowledge/notes/Charts.md") + "\n\nNew.")
    titles(known, "--semantic")
    assert embedded == ["Charts: New.", QUESTION]
    monkeypatch.setattr(embedding.load(str(model_folder)), "key", "another")
    titles(known, "--semantic")
    assert len(embedded) == 2 + 4


def test_the_setting_serves_agents_and_a_refresh_finishes_the_work(known, embedded, monkeypatch):
    user.config_file().parent.mkdir(parents=True)
    user.config_file().write_text("semantic: true\n")
    monkeypatch.setattr(semantic, "_WAIT_SECONDS", 0)
    assert "2 passages count by words alone" in known.run("query", QUESTION).stdout
    known.run("refresh")
    assert "Login fails" in call(known, "kg_query", question=QUESTION)
    assert titles(known, "--no-semantic") == []


def test_recall_uses_meaning_and_a_forgotten_session_leaves_no_vector(project, embedded):
    ClaudeWriter(project.root, "locked", 1.7e9).prompt("Login fails after three wrong passwords")
    ClaudeWriter(project.root, "charts", 1.7e9).prompt("Draw revenue by quarter")
    assert project.json("recall", QUESTION)["hits"] == []
    assert [h["session"] for h in project.json("recall", QUESTION, "--semantic")["hits"]] == [
        "locked"
    ]
    assert project.json("recall", QUESTION, "--semantic", "--since", "1d")["hits"] == []
    project.run("sessions", "forget", "locked")
    with indexing.opened(project.project) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone()[0] == 1


@pytest.mark.parametrize("command", ["query", "recall"])
def test_without_the_extra_it_says_so_and_uses_words(known, command, monkeypatch):
    ClaudeWriter(known.root, "locked", 1.7e9).prompt("Login fails")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, "knowledge_graph.documents.embedding", raising=False)
    monkeypatch.delattr(documents, "embedding", raising=False)
    said = known.run(command, "login", "--semantic").output
    assert "words alone" in said and "`semantic` extra" in said and "Login fails" in said


def test_a_damaged_model_is_named_and_words_still_work(known, embedded, tmp_path, monkeypatch):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("junk")
    monkeypatch.setenv("KG_SEMANTIC_MODEL", str(tmp_path))
    answer = known.json("query", "login", "--semantic")
    assert "model.onnx cannot be used" in answer["notices"][0] and len(answer["hits"]) == 1


def test_a_cloned_repository_cannot_start_a_download(known):
    known.write(".knowledge/config.yaml", "semantic: true\n")
    assert "can only be set in" in known.run("query", "login", status=1).output
