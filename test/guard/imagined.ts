/** A project that does not exist, so that verdicts depend on the text alone. */
export function imagined(changes = {}) {
  const project = changes.project ?? '/home/dev/shop';
  return {
    project,
    addedDirs: [],
    cwd: project,
    home: '/home/dev',
    env: {},
    protectedPaths: [
      '/home/dev/.local/state/overtime',
      '/home/dev/.claude/settings.json',
      '/home/dev/.config/overtime',
    ],
    ...changes,
  };
}
