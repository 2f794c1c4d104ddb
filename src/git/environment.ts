/** These would aim git at another repository, index or set of paths than the one we name, or reshape a patch. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|DIFF_OPTS|\w+_PATHSPECS)$/;

export function gitEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name)));
}

/** The variables that add `settings` to the git configuration which `env` already carries. */
export function configEnv(env: NodeJS.ProcessEnv, settings: Record<string, string>): Record<string, string> {
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  const added: Record<string, string> = {};
  for (const [key, value] of Object.entries(settings)) {
    added[`GIT_CONFIG_KEY_${count}`] = key;
    added[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...added, GIT_CONFIG_COUNT: String(count) };
}

/** Git leaves new objects and refs to the page cache, so a power cut soon after a commit breaks the repository. */
export const DURABLE = { 'core.fsync': 'added,reference', 'core.fsyncMethod': 'batch' };
