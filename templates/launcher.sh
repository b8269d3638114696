#!/bin/sh
# scripts/kg: runs this machine's knowledge-graph for the hooks, the MCP server and the skill.
# Commit it, but do not edit it: `kg install` replaces it.

found_in() {
    pointer=$1/.local/share/knowledge-graph/installation
    [ -r "$pointer" ] && { IFS= read -r python && IFS= read -r hook_entry; } <"$pointer" &&
        [ -x "$python" ] && [ -f "$hook_entry" ]
}

# On Windows, Python's home folder is USERPROFILE, and the shell's may be another.
installed() {
    found_in "$HOME" || { [ -n "$USERPROFILE" ] && found_in "$USERPROFILE"; }
}

on_path() {
    command -v knowledge-graph >/dev/null &&
        knowledge-graph install --no-project </dev/null >/dev/null 2>&1
}

if [ "$1" != idle-mcp ] && { installed || { on_path && installed; }; }; then
    if [ "$1" = hook ]; then
        shift
        # Hosts and git name files in UTF-8, whatever the locale says.
        exec "$python" -I -S -X utf8 "$hook_entry" "$@"
    fi
    exec "$python" -E -P -m knowledge_graph "$@"
fi

# The rest is for a teammate who has not installed it: one hint, and no errors.
hint="This project uses knowledge-graph (agent-knowledge-graph), which is not installed here. \
To get its rules and predictions, run its install.py on this folder. Nothing else depends on it."
hint=${kg_plugin_hint:-$hint}

# But someone whose installation has broken is told in every session.
broken=
if [ -s "$HOME/.local/share/knowledge-graph/installation" ] && ! installed; then
    broken=1
    hint="knowledge-graph has stopped: the Python that it was installed with, or the installation \
itself, is gone. Run its install.py again, or delete ~/.local/share/knowledge-graph/installation."
fi

is_first_hint() {
    (umask 077 && mkdir -p .knowledge-graph && cd .knowledge-graph && [ ! -e hinted ] &&
        echo '*' >.gitignore && : >hinted) 2>/dev/null
}

hint_at_start() {
    case $(cat) in *'"hook_event_name":"SessionStart"'* | *'"hook_event_name": "SessionStart"'*)
        { [ -n "$broken" ] || is_first_hint; } && printf '{"systemMessage": "%s"}\n' "$hint"
    esac
}

# A host reports a server that exits as a failure, so be one that offers nothing.
serve_nothing() {
    while IFS= read -r request; do
        case $request in
        *'"id":'*) id=${request##*'"id":'} ;;
        *) continue ;;
        esac
        case $request in
        *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},'\
'"serverInfo":{"name":"knowledge-graph","version":"not installed"}}' ;;
        *'"tools/list"'*) reply='"result":{"tools":[]}' ;;
        *'"ping"'*) reply='"result":{}' ;;
        *) reply='"error":{"code":-32601,"message":"Method not found"}' ;;
        esac
        printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%[,\}]*}" "$reply"
    done
}

case $1 in
hook) hint_at_start ;;
mcp | idle-mcp) serve_nothing ;;
*) echo "$hint" && [ -n "$broken" ] && exit 1 ;;
esac
exit 0
