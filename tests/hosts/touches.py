"""The ways to get at a file. Each has a module and a rule of its own, so one run tries them all."""

READ, EDIT = "Rules after the read tool", "… an edit"
COMMANDS = {
    "… `cat`": "cat {module}/a.py",
    "… `sed -n`": "sed -n '1,20p' {module}/a.py",
    "… a search of a file": "rg -n value {module}/a.py",
    "… a search of a folder": "rg -n value {module}",
    "… `cd x && head`": "(cd {module} && head -n 3 a.py)",
    "… `sed -i`": "sed -i 's/value/value /' {module}/a.py",
    "… a redirect": "echo '# more' >> {module}/a.py",
}
MODULES = {way: f"src/m{number}" for number, way in enumerate([READ, *COMMANDS, EDIT])}


def add_modules(project):
    """In commits of their own, so that no module is given as another's companion."""
    for module in MODULES.values():
        project.commit("Add", {f"{module}/CLAUDE.md": f"- {rule(module)}\n"})
        project.commit("Add", {f"{module}/a.py": "value = 0\nstep0 = 0\nstep1 = 0\nstep2 = 0\n"})


def rule(module):
    return f"Never block inside {module}."


def giver(way, sent):
    """Who gave the rule in one request: a hook, which cites its source, or the host."""
    module = MODULES[way]
    ours = sent.count(f"{rule(module)} [{module}/CLAUDE.md:1]")
    assert ours <= 1, f"sent twice: {way}"
    givers = ["hook"] * ours + ["host"] * (sent.count(rule(module)) > ours)
    assert givers, f"missed: {way}"
    return " and ".join(givers)
