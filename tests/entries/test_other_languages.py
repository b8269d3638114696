import pytest

from knowledge_graph.entries import prose
from tests.hooks.support import fire

PROHIBITIONS = [
    "不能在这里直接访问数据库",
    "请勿修改生成的文件",
    "本番DBに直接接続しないこと",
    "トークンをログに書いてはいけない",
    "토큰을 로그에 남기지 마세요",
    "Niemals Tokens ins Log schreiben",
    "Keine Geheimnisse einchecken.",
    "Handler dürfen die Datenbank nicht direkt aufrufen",
    "Nunca escribas tokens en el registro",
    "No uses `eval` en las plantillas",
    "Não edite os arquivos gerados",
    "Ne jamais écrire de jeton dans le journal",
    "N'utilisez pas `eval`",
    "Non modificare i file generati",
    "Никогда не пишите токены в лог",
    "Jangan simpan token di log",
]
DESCRIPTIONS = [
    "这个模块负责访问数据库",
    "缓存不可用时会回退到数据库",
    "設定は不要です",
    "トークンが存在しないことを確認するテストです",
    "토큰은 로그에 남지 않습니다",
    "Der Cache läuft niemals ab",
    "Keine Konfiguration nötig",
    "El servidor nunca guarda tokens",
    "Nunca se guarda en disco",
    "No hay configuración. Todo es local",
    "O cache não expira",
    "Le cache n'expire jamais",
    "Non serve alcuna configurazione",
    "Кэш никогда не истекает",
    "No server in this folder is public",
]


@pytest.mark.parametrize("text", PROHIBITIONS)
def test_an_order_is_a_prohibition(text):
    assert prose.section_of(text) == "prohibition"


@pytest.mark.parametrize("text", DESCRIPTIONS)
def test_a_description_is_not(text):
    assert prose.section_of(text) == "convention"


def test_a_subagent_is_told_of_them(project):
    lines = [PROHIBITIONS[0], PROHIBITIONS[5], DESCRIPTIONS[0]]
    project.commit("Start", {"CLAUDE.md": "".join(f"- {line}\n" for line in lines)})
    project.run("refresh")
    said = fire(project, "SubagentStart", agent_id="child", agent_type="Explore")
    assert [line in said for line in lines] == [True, True, False]
