"""The names of a pack's files, and where a project keeps them."""

import os
import re
from urllib.parse import quote, unquote

from knowledge_graph.core.errors import UserError
from knowledge_graph.runtime.knowledge import pack_skills
from knowledge_graph.runtime.project import ROOT_MODULE, Project, lineage

FOLDER = pack_skills.FOLDER
SKILLS_FOLDER = pack_skills.SKILLS_FOLDER
MANIFEST = pack_skills.MANIFEST
SIGNATURE = "kg-pack.json.sig"
PIN = pack_skills.PIN
SKILL = pack_skills.SKILL
SKILL_FILE = "SKILL.md"

NAME_FORM = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
# The double endings keep a pack from holding a CLAUDE.md, which hosts would load unverified.
RULES_FORM = re.compile(r"rules\.md|rules/([\w.%~-]+)\.rules\.md", re.A)
NOTE_FORM = re.compile(r"notes/([a-z]+/[a-z0-9-]+)\.note\.md")


def rules_name(module: str) -> str:
    return "rules.md" if module == ROOT_MODULE else f"rules/{quote(module, safe='')}.rules.md"


def note_name(category: str, note_id: str) -> str:
    return f"notes/{category}/{note_id}.note.md"


def stated_module(name: str) -> str:
    found = RULES_FORM.fullmatch(name)
    return unquote(found[1]) if found and found[1] else ROOT_MODULE


def module_here(project: Project, name: str) -> str:
    """The module of a file of rules if this project has it, and else the nearest above."""
    modules = lineage(stated_module(name))
    return next((each for each in modules if os.path.isdir(project.path(each))), ROOT_MODULE)


def split(path: str) -> tuple[str, str]:
    """The pack that a project's file belongs to, and its name there; both empty for any other."""
    if not path.startswith(f"{FOLDER}/"):
        return "", ""
    pack, _, name = path.removeprefix(f"{FOLDER}/").partition("/")
    return pack, name


def refuse_change(entry_id: str, path: str) -> None:
    if pack := split(path)[0]:
        raise UserError(
            f"{entry_id} is signed by the author of the pack {pack}, so it was left alone. "
            "Withdraw it, and state your own."
        )


def names(project: Project) -> list[str]:
    """The packs that were added."""
    folder = project.path(FOLDER)
    found = filter(NAME_FORM.fullmatch, os.listdir(folder) if os.path.isdir(folder) else ())
    return sorted(name for name in found if os.path.lexists(os.path.join(folder, name, PIN)))
