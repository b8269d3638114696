import pytest

from knowledge_graph.runtime import settings
from knowledge_graph.runtime.session import signals
from tests.hooks.support import edit, prompt, read

UPDATE, REMEMBER = "/knowledge-graph update", "/knowledge-graph remember"

COMPLETIONS = [
    "整理一下",
    "清理下",
    "确认",
    "ok了",
    "可以了",
    "搞定了",
    "行了",
    "没问题了",
    "完成了",
    *[
        "OK了，谢谢",
        "帮我整理一下吧",
        "好的，可以了",
        "这样就行了",
        "测试都过了，搞定了！",
        "现在没问题了",
    ],
    "that works",
    "That works, thanks!",
    "Looks good to me.",
    "great, ship it",
    "ok it works now 🎉",
    "LGTM",
    "That works. Now add the docs.",
    "Perfect, that fixed it",
    "nice, that works for me",
    "looks good, let's commit",
]
FAILURES = [
    "还不行",
    "还是不行",
    "不对",
    "又错了",
    "又报错了",
    "仍然不行",
    "没解决",
    "不对，应该用另一个接口",
    "这个还是不行啊",
    "问题还没解决",
    "你改得不对",
    "still failing",
    "The tests are still failing",
    "that's wrong, use X",
    "That’s wrong.",
    "No, that's wrong",
    "no that's wrong",
    "same error as before",
    "I get the same error",
    "I still see the same error",
    "still failing: TypeError: x is undefined",
    "Still failing\n```\nAssertionError\n```",
    "looks good but it is still failing on CI",
    "It's still failing. Can you look again?",
]
NEITHER = [
    *[
        "可以了吗？",
        "还没完成了",
        "这样对不对",
        "运行了测试",
        "确认一下这个函数的返回值",
        "没有搞定了",
        "好的",
        "不对称加密",
    ],
    "ok",
    "what's wrong with X?",
    "is it still failing?",
    "does that work",
    "do you think that works?",
    "I don't think that works",
    "not sure it works",
    "don't ship it",
    "Do not ship it yet",
    "nothing looks good",
    "it is no longer the same error",
    "it's not still failing",
    "make sure it works",
    "tell me if the tests are still failing",
    "Write a parser that works with UTF-16",
    "explain how it works",
    "use the same error type as the other handlers",
    'change the label to "looks good"',
    "looks good but rename the flag",
    "/review looks good",
    "<task-notification>still failing</task-notification>",
    "<system-reminder>that works</system-reminder>",
    "2026-01-02 10:00:01 ERROR job still failing",
    "Traceback (most recent call last):\n  File x\nRuntimeError: still failing",
    "here is the log\n```\nsame error\n```",
]


@pytest.mark.parametrize(
    ("prompts", "expected"),
    [(COMPLETIONS, signals.COMPLETION), (FAILURES, signals.FAILURE), (NEITHER, None)],
)
def test_prompts_are_classified(prompts, expected):
    assert [p for p in prompts if signals.classify(p, settings.DEFAULTS) != expected] == []


def work(project, count=3):
    for number in range(count):
        edit(project, f"src/{number}.py")


def test_a_signal_needs_three_events_in_this_session(project):
    work(project, 2)
    assert prompt(project, "that works") == ""
    work(project, 1)
    assert prompt(project, "that works", session_id="other") == ""
    assert UPDATE in prompt(project, "that works")


def test_the_users_task_comes_first(project):
    work(project)
    said = prompt(project, "还是不行")
    assert said.index("first") < said.index("cause is known") < said.index(REMEMBER)


def test_a_signal_is_not_answered_twice_without_new_work(project):
    project.write("a.py", "")
    work(project)
    assert UPDATE in prompt(project, "looks good")
    read(project, "a.py")
    assert prompt(project, "ship it") == ""
    work(project, 1)
    assert UPDATE in prompt(project, "ship it")


def test_an_update_is_suggested_after_enough_writes_if_there_is_something_to_review(project):
    env = {"KG_UPDATE_THRESHOLD": "4"}
    project.commit("Start", {"src/a.py": ""})
    work(project, 4)
    assert prompt(project, "carry on", env=env) == ""
    project.run("remember", "Never cache a session", "--in", "src", "--candidate")
    assert prompt(project, "carry on") == ""
    assert UPDATE in prompt(project, "carry on", env=env)
    assert prompt(project, "carry on", env=env) == ""


def test_phrases_and_thresholds_come_from_the_config(project):
    project.write(settings.CONFIG_FILE, "completion_phrases: [parfait]\nsignal_min_events: 1\n")
    project.run("refresh")
    work(project, 1)
    assert prompt(project, "looks good") == ""
    assert UPDATE in prompt(project, "Parfait !")


def test_a_bad_value_names_its_key(project, monkeypatch):
    project.write(settings.CONFIG_FILE, "update_threshold: often\n")
    assert "update_threshold" in project.run("refresh", status=1).output
    project.write(settings.CONFIG_FILE, "")
    monkeypatch.setenv("KG_UPDATE_THRESHOLD", "-3")
    assert "KG_UPDATE_THRESHOLD" in project.run("refresh", status=1).output


def test_codex_is_asked_for_the_skill_by_the_name_it_has_there(project):
    work(project)
    assert "`$knowledge-graph remember`" in prompt(project, "still failing", host="codex")
