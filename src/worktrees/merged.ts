import { ask, git, type Repository } from '../git/git.ts';
import { shown } from '../git/paths.ts';

/** Each branch's commit, by name. With `into`, only the branches that are merged into that commit. */
export async function branchTips(repo: Repository, into?: string): Promise<Map<string, string>> {
  const filter = into ? [`--merged=${into}`] : [];
  const lines = await git(repo, [
    'for-each-ref',
    '--format=%(refname:lstrip=2) %(objectname)',
    ...filter,
    'refs/heads',
  ]);
  return new Map(Array.from(shown(lines).matchAll(/^(.+) (\w+)$/gm), ([, name = '', sha = '']) => [name, sha]));
}

/**
 * Whether the commit `into` has all that changed from `base` to `head`, as after a squash or a rebase. Always false
 * before git 2.38, which cannot try a merge without a work tree.
 */
export async function holdsCopy(repo: Repository, into: string, base: string, head: string): Promise<boolean> {
  if (into === base) return false;
  const merged = await ask(repo, ['merge-tree', '--write-tree', '--no-messages', into, head]);
  if (!merged) return false;
  const trees = await ask(repo, ['rev-parse', ...[into, base, head].map((sha) => `${sha}^{tree}`)]);
  const [theirs, before, after] = trees?.split('\n') ?? [];
  return merged === theirs && before !== after;
}
