"""The wordings by which people give an instruction that outlasts the task.

English phrases are matched as whole words, in lower case. Chinese ones are matched anywhere.
"""


def _phrases(text: str) -> tuple[str, ...]:
    found = (" ".join(each.split()) for each in text.split(","))
    return tuple(f" {each} " if each.isascii() else each for each in found)


POLITE = _phrases("please, pls, just, and, also, so, but, ok, okay, oh, btw, again, important, 请")
VERDICTS = _phrases("""
    wrong, incorrect, not right, not correct, not how we do it, 不对, 错了, 又错了, 不是这样
""")
OBJECTIONS = _phrases("no, nope, stop, wait, actually, 不, 不是")

# A request to write something down has one of each.
RECORDING = _phrases("""
    add, adding, put, write, save, record, note, document, update, updating, capture, create, make,
    amend, codify, encode, append, mention, include, change, modify, revise, improve, strengthen,
    store, commit, ensure, 写, 加, 记, 更新, 保存, 补充
""")
RULE_FILES = _phrases("""
    claude.md, agents.md, agent.md, gemini.md, copilot-instructions.md, cursorrules, cursor rule,
    agents md, claude md, cursor rules, a rule, new rule, this rule, that rule, the rule,
    your rule, our rule, my rule,
    the rules, your rules, our rules, my rules, project rules, project rule, rule file, rules file,
    relevant rule, relevant rules, appropriate rule, rule to, rule that, to memory, your memory,
    a memory, your memories, your instructions, your guidelines,
    规则文件, 项目规则, 规则里, 规则中, 到规则, 记忆里, 记忆中, 到记忆, 开发规范
""")
# Rules for a program, and not for the agent.
OTHER_RULES = _phrases("""
    eslint, lint, linter, css, firewall, validation, security, business, rewrite, routing, alert,
    makefile, grammar, leak, cache
""")
REMEMBERING = _phrases("""
    remember, make a note, take note, note to self, don't forget, dont forget, do not forget,
    for future reference, for the record, reminder, new rule
""")
LASTING = _phrases("""
    from now on, from here on, going forward, moving forward, henceforth, next time you, ever again,
    never again, happen again, do that again, do this again, mistake again, as a rule, general rule,
    rule of thumb, every time you, each time you, whenever you, any time you, anytime you,
    future sessions, remember this, remember that, you to remember, memorize, memorise,
    never repeats, never happens,
    记住, 牢记, 记一下, 记下来, 从现在开始, 从现在起, 今后, 以后都, 以后不, 以后别, 以后请, 以后要,
    以后每, 以后所有, 以后用, 以后你, 下次不要, 下次别, 下次记得, 每次都要, 一律, 永远不要, 永远别,
    不要再, 别再, 严禁
""")
# These speak of the product's future as often, so they count only beside an order.
LATER = _phrases("""
    in the future, in future, next time, in general, in this project, in this repo,
    in this repository, in this codebase, 这个项目, 本项目中, 每次修改, 每次改完, 每次提交
""")
LATER_OPENINGS = _phrases("in future, in the future please, in the future use, next time")
ORDERS = _phrases("""
    always, never, don't, do not, should, shouldn't, must, be sure, avoid,
    prefer, we use, 都要, 必须, 统一, 只用, 记得
""")
REPEATING = _phrases("""
    told you, i already said, i've said, i have said, i keep telling, i keep saying, as i said,
    like i said, i asked you not, i said not, i said no, i said don't, how many times, you keep,
    you forgot, you've forgotten, you always, you never, you're supposed to, you are supposed to,
    you were supposed to, you're not supposed, you are not supposed, you ignored, you violated,
    you're violating, you are violating, follow the rule, follow the rules, follow your rules,
    against the rules,
    我说过, 跟你说过, 和你说过, 告诉过你, 不是说了, 都说了, 多少次, 多少遍, 你又, 又忘, 你忘了,
    你总是, 你老是
""")
ABSOLUTE = _phrases("""
    should always, should never, must always, must never, always should, we always, we never,
    sure to always, you to always, you to never, under no circumstances,
    not allowed to, i always want, i never want, you must, you should not, you shouldn't,
    our convention, the convention is, our policy, our standard, our practice,
    我们用, 我们使用, 我们不用, 我们只用, 统一用, 统一使用
""")
# With "ever" anywhere in the sentence.
REFUSING = _phrases("don't, do not, should not, shouldn't, must not")
# Only where a clause opens with them.
ABSOLUTE_OPENINGS = _phrases("""
    always, never, don't use, do not use, dont use, only ever, we use, we only use, we don't use,
    we do not use, we're not using, we prefer, i prefer, 以后, 始终, 总是用, 禁止使用, 不要用,
    不要使用, 不许, 不准
""")
# After "never" or "always", these describe or dismiss.
NO_ORDERS = _phrases("mind, seen, heard, been, get, gets, fail, fails, the, a, on, true, false")
DIRECTIVES = _phrases("""
    use, prefer, put, keep, avoid, don't, dont, do not, we use, we don't, we should, we must,
    you should, you must, it should, it must, 应该, 要用, 用, 不要, 别
""")
ALTERNATIVES = _phrases("instead of, rather than, 而不是")
EXPLAINING = _phrases("should, must, belong, belongs, live, lives, not, instead")
PASSING = _phrases("""
    yet, for now, right now, this time, this once, today, don't worry, don't bother, don't know,
    don't think, don't need, don't care, don't remember, 暂时, 先不, 这次
""")
POINTING = _phrases("it, that, this, them, those, one")
REQUESTS = _phrases("can you, could you, would you, will you, can we, could we, 帮我, 能不能")

# With one of these, an order to stop is meant for the agent and not for the program.
OF_THE_AGENT = _phrases("""
    you, your, me, my, stop using, stop adding, stop running, stop asking, stop making, stop doing,
    stop creating, stop writing, stop trying, stop putting, stop committing, stop pushing,
    stop changing, stop editing, stop saying, stop being, stop guessing, stop assuming
""")
