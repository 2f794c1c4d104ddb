import { execa } from 'execa';
import { redact } from '../secrets/redact.ts';
import type { Repository } from './git.ts';
import { type Commit, DIFF_TREE, sparingly } from './history.ts';

const MOST_BYTES = 16 * 1024 * 1024;
/** A commit of vendored code would use up the bytes of all that follow it. */
const MOST_LINES = 50_000;

/** For each commit, the hunks of its `files`, in their order. What lies past the limits above is missing. */
export async function readDiffs(repo: Repository, commits: Commit[]): Promise<Map<string, string[]>> {
  const wanted = commits.filter(
    ({ files }) => files.reduce((sum, { added = 0, removed = 0 }) => sum + added + removed, 0) <= MOST_LINES,
  );
  const { stdout, failed } = await execa('git', [...DIFF_TREE, '--patch', '--stdin'], {
    cwd: repo.top,
    env: sparingly(repo).env,
    extendEnv: false,
    input: wanted.map(({ sha }) => `${sha}\n`).join(''),
    maxBuffer: MOST_BYTES,
    reject: false,
  });

  // Every line of a file's content has a mark in front, so none can pass for a commit's id or a header.
  const parts = (stdout ?? '').split(/\n(?=diff --git |[0-9a-f]{40,64}\n)/).slice(0, failed ? -1 : undefined);
  const diffs = new Map<string, string[]>();
  let [files, previous]: [string[], string] = [[], ''];
  for (const part of parts) {
    const [header = ''] = part.split('\n', 1);
    const start = part.indexOf('\n@@ ');
    const hunks = start < 0 ? '' : redact(part.slice(start + 1));
    if (!header.startsWith('diff ')) {
      files = [];
      diffs.set(header, files);
      // A file that became a link is printed twice: deleted, then added.
    } else files.push(header === previous ? `${files.pop()}\n${hunks}`.trim() : hunks);
    previous = header;
  }
  return diffs;
}
