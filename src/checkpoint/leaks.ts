import { execa } from 'execa';
import type { Repository } from '../git/git.ts';
import { shown } from '../git/paths.ts';
import { hasSecretName } from '../secrets/files.ts';
import { holdsSecret } from '../secrets/text.ts';
import { Failure } from '../system/errors.ts';

export type Leak = { sha: string; path: string };

/** Of a merge, `--cc` shows what none of its parents had. */
const DIFF = ['diff-tree', '--stdin', '-r', '--root', '--find-renames', '-l1000', '--cc', '--unified=0'];
const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r' };

/** The files in which `commits` add a secret, even one that a later commit removes: history keeps it. */
export async function leaksIn(repo: Repository, commits: string[]): Promise<Leak[]> {
  if (commits.length === 0) return [];
  const child = execa('git', [...DIFF, '--no-prefix'], {
    cwd: repo.top,
    env: repo.env,
    extendEnv: false,
    input: commits.map((sha) => `${sha}\n`).join(''),
    buffer: { stdout: false },
    reject: false,
  });
  const leaks: Leak[] = [];
  let [sha, rest] = ['', ''];
  // Every line of a file's content has a mark in front, so none can pass for a commit's id or a header.
  const take = (part: string): void => {
    if (!part.startsWith('diff ')) sha = part.trim();
    else {
      const path = leakingPath(part);
      if (path) leaks.push({ sha, path });
    }
  };
  for await (const chunk of child.stdout.setEncoding('latin1') as AsyncIterable<string>) {
    // Only the end of what is waiting can hold the beginning of a header.
    const seen = Math.max(0, rest.length - 80);
    const parts = (rest.slice(seen) + chunk).split(/\n(?=diff --(?:git|cc) |[0-9a-f]{40,64}\n)/);
    parts[0] = rest.slice(0, seen) + parts[0];
    rest = parts.pop() ?? '';
    parts.forEach(take);
  }
  take(rest);
  const { failed, stderr } = await child;
  if (failed) throw new Failure(`git cannot show them in ${repo.top}: ${stderr}`);
  return leaks;
}

function leakingPath(diff: string): string | undefined {
  const start = diff.indexOf('\n@@');
  const header = start < 0 ? diff : diff.slice(0, start);
  const name = /^(?:diff --cc (.+)|\+\+\+ (.+?)\t?|Binary files \/dev\/null and (.+) differ)$/m
    .exec(header)
    ?.slice(1)
    .find(Boolean);
  if (!name || name === '/dev/null') return undefined;
  const path = shown(unquoted(name));
  if (header.includes('\nnew file mode') && hasSecretName(path)) return path;
  if (start < 0) return undefined;
  // A hunk opens with one @ more than there are parents, and each line has a mark for every parent.
  const parents = diff.indexOf(' ', start) - start - 2;
  const lines = diff.slice(start).matchAll(new RegExp(`\\n\\+{${parents}}([^\\n]*)`, 'g'));
  const added = Array.from(lines, ([, line]) => line);
  return holdsSecret(added.join('\n')) ? path : undefined;
}

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(/\\(\d{3}|.)/g, (_, code: string) => {
    return code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code);
  });
}
