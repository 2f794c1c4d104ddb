/** A project that does not exist, so that verdicts depend on the text alone. */
export function imagined(changes = {}) {
  const project = changes.project ?? '/home/ada/shop';
  return {
    project,
    addedDirs: [],
    cwd: project,
    home: '/home/ada',
    env: {},
    protectedPaths: [
      '/home/ada/.local/state/overtime',
      '/home/ada/.claude/settings.json',
      '/home/ada/.config/overtime',
    ],
    ...changes,
  };
}
