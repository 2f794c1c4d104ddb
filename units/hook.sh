# shellcheck shell=sh disable=SC2154
# Sourced for every hook, with overtime_root, overtime_node and overtime_hook set. It starts Node only when the
# hook has something to do, and returns quietly when it cannot: a missing program must never block the user.
case $XDG_STATE_HOME in /*) overtime_state=$XDG_STATE_HOME/overtime ;; *) overtime_state=$HOME/.local/state/overtime ;; esac
overtime_session=$overtime_state/sessions/$CLAUDE_CODE_SESSION_ID

# A run brings hooks of its own.
[ -z "$OVERTIME_JOB" ] || return 0

# While the module's helper lives, it has just answered this step. Claude Code ends it with the module.
overtime_helper=$overtime_state/sessions/process-$CLAUDE_PID/module-helper
if [ "$overtime_hook" = post-tool-batch ] && [ -r "$overtime_helper" ] &&
  read -r overtime_helper <"$overtime_helper" && kill -0 "$overtime_helper" 2>/dev/null; then
  [ -e "$overtime_session/near-limit" ] || return 0
  export OVERTIME_STEP_ANSWERED=1
fi

[ "$overtime_hook" = post-tool-batch ] && [ -e "$overtime_session/near-limit" ] && overtime_hook=near-limit
case $overtime_hook in
pre-tool-use) [ -e "$overtime_session/handover.json" ] || [ -e "$overtime_session/halted" ] || return 0 ;;
post-tool-batch) [ -e "$overtime_session/budget.json" ] || [ -e "$overtime_session/banner.json" ] || [ -n "$BURNSTOP_BUDGET" ] || return 0 ;;
esac

# These can triple Node's start. The other hooks hand their environment on, to a job or to the user's own commands.
case $overtime_hook in pre-tool-use | post-tool-batch | module-greet | module-helper) unset NODE_EXTRA_CA_CERTS NODE_OPTIONS ;; esac

[ -x "$overtime_node" ] || overtime_node=$(command -v node) || return 0
[ -r "$overtime_root/dist/hook-$overtime_hook.cjs" ] || return 0
exec "$overtime_node" "$overtime_root/dist/hook-$overtime_hook.cjs"
