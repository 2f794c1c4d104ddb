/** For a run's hooks. Settings that an organisation pushes outrank the run's, and could put another prefix in. */
export function displacedPrefix({ OVERTIME_PREFIX, CLAUDE_CODE_SHELL_PREFIX }: NodeJS.ProcessEnv): string | undefined {
  if (!OVERTIME_PREFIX || OVERTIME_PREFIX === CLAUDE_CODE_SHELL_PREFIX) return undefined;
  return "Another setting has replaced the shell prefix that confines this run's writes. Schedule it with --no-confine.";
}
