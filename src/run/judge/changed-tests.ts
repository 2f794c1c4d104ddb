import { isAbsolute, join, relative } from 'node:path';
import { ask } from '../../git/git.ts';
import type { StartedJob } from '../../jobs/job.ts';
import { readText } from '../../system/files.ts';
import { scriptsIn } from '../briefing/test-command.ts';

const TEST_FILES = [
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata)\//i,
  /(^|\/)(test[_-][^/]*|conftest\.py|tests?\.\w+|pytest\.ini|tox\.ini|\.mocharc[^/]*|phpunit\.xml)$/,
  /([._-](test|spec|cy)s?|[a-z](Test|Spec)s?)(\.\w+)+$|\.(bats|feature)$/,
  /(^|\/)(jest|vitest|playwright|cypress|karma)\.conf(ig)?\.\w+$/,
];
/** What running tests rewrites. */
const BY_PRODUCTS = /(^|\/)(__pycache__|\.cache|coverage|tmp)\/|\.(pyc|log)$/;

/** Of the files that a job has changed or removed, those that decide whether its tests pass. */
export async function testsAmong(altered: string[], job: StartedJob, env: NodeJS.ProcessEnv): Promise<string[]> {
  const { project, tree, terms, run } = job;
  const fromTop = (path: string): string => relative(tree.top, isAbsolute(path) ? path : join(project, path));
  const named = terms.verify?.match(/[^\s"';&|]+/g)?.map(fromTop) ?? [];
  const tests = altered.filter(
    (path) => named.includes(path) || (TEST_FILES.some((pattern) => pattern.test(path)) && !BY_PRODUCTS.test(path)),
  );

  const manifest = fromTop('package.json');
  if (!run.base || !altered.includes(manifest) || tests.includes(manifest)) return tests;
  const before = scriptsIn(await ask({ top: tree.top, env }, ['cat-file', 'blob', `${run.base}:${manifest}`]));
  const now = scriptsIn(readText(join(tree.top, manifest)));
  const counts = (name: string): boolean => /^(pre)?test/.test(name) || named.includes(fromTop(name));
  return Object.keys(before).some((name) => counts(name) && before[name] !== now[name]) ? [manifest, ...tests] : tests;
}
