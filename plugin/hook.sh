# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# Sourced by each of the plugin's hooks, with overtime_hook set. The plugin ships source code, and builds it into its
# data folder, whose path stays the same through updates.
[ -z "$OVERTIME_JOB" ] || return 0

# If `overtime-ctl install` has added this hook too, and its package is still there, that one answers.
overtime_config=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
if [ -r "$overtime_config/overtime-hook.sh" ] &&
  grep -qsF "overtime_hook=$overtime_hook;" "$overtime_config/settings.json" &&
  (overtime_hook= && . "$overtime_config/overtime-hook.sh"); then
  return 0
fi

overtime_root=$CLAUDE_PLUGIN_DATA/package overtime_node=
if [ -e "$overtime_root/built-from" ]; then
  # After an update the old build serves until the new one is ready.
  [ "$overtime_hook" != session-start ] || node "$CLAUDE_PLUGIN_ROOT/ensure-build.mjs" refresh </dev/null >/dev/null 2>&1
  . "$overtime_root/units/hook.sh"
  return 0
fi

case $overtime_hook in session-start | user-prompt-submit | user-prompt-expansion) ;; *) return 0 ;; esac
node -e 'process.getBuiltinModule("fs")' 2>/dev/null && exec node "$CLAUDE_PLUGIN_ROOT/ensure-build.mjs" "$overtime_hook"
[ "$overtime_hook" = user-prompt-submit ] ||
  echo '{"systemMessage":"overtime is off: the plugin needs Node 20.17 or later, with npm, on PATH."}'
