/**
 * Claude Code's own deny rules, a second line behind the hook. They match by prefix: a leading
 * wildcard would also catch a commit message that mentions the command.
 */
export const DENY_RULES: string[] = [
  'git push',
  'git filter-branch',
  'git filter-repo',
  'git reflog expire',
  'git stash clear',
  'gh pr merge',
  'gh release create',
  'sudo',
  'shutdown',
  'reboot',
].map((prefix) => `Bash(${prefix}:*)`);
