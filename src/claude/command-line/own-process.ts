/** The process id of the Claude Code that started this hook, or nothing if none did. */
export function claudePid(): string {
  return String(Number(process.env.CLAUDE_PID) || '');
}
