"""Every command in a line, grouped, so that help and completion need not import them all."""

GROUPS: dict[str, dict[str, str]] = {
    "Start here": {
        "install": "Set up the hooks, the MCP server and the skill in a project.",
        "status": "Show what the rules did, and whether the hooks are working.",
        "query": "Search rules, notes, commits, docs and past sessions.",
        "remember": "Save a rule in a module's node.",
        "check": "Check a change for broken rules and undone fixes.",
    },
    "Rules and notes": {
        "init": "Write the first rules that git history proves.",
        "update": "Learn from recent work.",
        "review": "List your local rules, and candidates that wait for a yes.",
        "admit": "Share local rules, and accept candidates.",
        "withdraw": "Take an entry out of use for good.",
        "enforce": "Give a rule a check, without rewording it.",
        "read": "Print a node, a rule or a note.",
        "why": "Explain a line, a symbol, a commit or an entry.",
        "note": "Keep what is too long for a rule.",
        "lint": "Find dead links, stale rules and secrets in nodes.",
        "relocate": "Move nodes out of folders that are built or shipped.",
        "confirm": "Say that a stale rule still holds.",
        "decay": "Show stale rules, and those whose failure came back.",
    },
    "What history shows": {
        "predict": "Say what is likely to change along with some files.",
        "cochange": "List what steadily changes together.",
        "sequences": "List what agents read before they edit something else.",
        "evidence": "Show a module's reverts, fixes, companions and failures.",
        "backtest": "Show how well prediction does on this repository.",
    },
    "The graph": {
        "dashboard": "See and review it all in a browser.",
        "graph": "Ask for neighbours, paths, impact, hubs and more.",
        "link": "State how two things relate.",
        "unlink": "End a stated link.",
    },
    "Sessions": {
        "recall": "Search past sessions.",
        "sessions": "List, show or forget past sessions.",
        "handoff": "Pass unfinished work to a later session.",
        "brief": "Show what an agent is told when a session starts.",
        "events": "List what agents read, wrote and broke.",
        "watch": "Record the edits of tools that have no hooks.",
    },
    "Sharing": {
        "sync": "Keep personal notes the same on your machines.",
        "pack": "Share signed sets of entries between repositories.",
        "export": "Write everything as JSON, or as an Obsidian vault.",
        "import": "Read an export, or another tool's memory.",
        "snapshot": "Save and restore what git does not hold.",
    },
    "Upkeep": {
        "doctor": "Check the install, and name the remedy for each fault.",
        "refresh": "Bring the index up to date.",
        "pause": "Stop logging, and stop telling agents anything.",
        "resume": "Carry on after a pause.",
        "uninstall": "Take our entries out of the project's files.",
        "completion": "Print the script that completes commands in a shell.",
        "mcp": "Serve this project over MCP. Hosts run this.",
    },
}

SUMMARIES = {name: summary for group in GROUPS.values() for name, summary in group.items()}
