"""Hooks and the index read a file alike, and no file ends up in two encodings."""

import json

import pytest

from knowledge_graph.core import files
from knowledge_graph.runtime import localfiles
from knowledge_graph.runtime.text import decoding
from tests.hooks.support import API_RULE, read

NODE = "api/CLAUDE.md"
LEGACY = {
    "gbk": "禁止直接修改数据库",
    "shift_jis": "データベースを直接変更しない",
    "cp1252": "Café déjà vu",
}
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["", "a", "# é\n", "编 x\n"])
def test_the_shortcut_gives_the_librarys_answer(encoding, text):
    data = text.encode(encoding)
    assert decoding.encoding_of(data) == json.detect_encoding(data)


@pytest.mark.parametrize("encoding", [*UNICODE, *LEGACY])
def test_hooks_and_the_index_read_the_same_text_and_save_the_same_bytes(tmp_path, encoding):
    data = f"- {LEGACY.get(encoding, '禁止 → é')}\n".encode(encoding)
    (tmp_path / "node").write_bytes(data)
    file = files.read_text(tmp_path / "node")
    assert localfiles.read_text(str(tmp_path / "node")) == file.readable
    assert file.encode(file.text) == data


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_rule_still_arrives_after_a_line_is_appended_to_its_node(taught, encoding):
    saved = taught.write(NODE, f"- {API_RULE} {LEGACY[encoding]}\n".encode(encoding))
    taught.run("refresh")
    taught.write(NODE, saved + b"\nMore.\n")
    assert API_RULE in read(taught, "auth/login.py")


@pytest.mark.parametrize("encoding", LEGACY)
@pytest.mark.parametrize("command", ["lint", "status", "doctor"])
def test_a_node_in_another_encoding_is_named(project, encoding, command):
    project.commit("Start", {NODE: f"- Never: {LEGACY[encoding]}\n".encode(encoding)})
    said = project.run(command, status=int(command == "doctor")).output
    assert f"{NODE}: its encoding is not UTF-8" in said


@pytest.mark.parametrize("encoding", LEGACY)
def test_only_ascii_is_added_to_a_node_in_another_encoding(project, encoding):
    saved = f"# {LEGACY[encoding]}\n".encode(encoding)
    project.commit("Start", {NODE: saved})
    refusal = project.run("remember", "Never retry → duplicates", "--in", "api", status=1).stderr
    assert NODE in refusal and "save it as UTF-8" in refusal
    assert (project.root / NODE).read_bytes() == saved
    project.run("remember", "Never retry a payment", "--in", "api")
    after = (project.root / NODE).read_bytes().decode(encoding)
    assert LEGACY[encoding] in after and "Never retry a payment" in after


def test_init_leaves_a_node_in_one_encoding(taught):
    saved = f"# {LEGACY['gbk']}\n".encode("gbk")
    taught.commit("Nodes", {"auth/CLAUDE.md": saved, NODE: saved})
    taught.run("init")
    text = (taught.root / NODE).read_bytes().decode("gbk")
    assert LEGACY["gbk"] in text and "auth/login.py" in text
