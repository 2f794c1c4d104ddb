import { spawnSync } from 'node:child_process';

/** Skips the test, visibly, on a machine that lacks something. In CI that is a failure. */
export function need(context, present, what) {
  if (present) return;
  if (process.env.CI) throw new Error(`This test needs ${what}, and CI may not skip it.`);
  context.skip(`needs ${what}`);
}

export function needSandbox(context) {
  const works = spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-net', 'socat', '-V']).status === 0;
  need(context, works, 'socat, and a bubblewrap that may create namespaces');
}
