import { release, userInfo } from 'node:os';
import { version } from '../../package.json';
import { redact } from '../secrets/redact.ts';
import { homeDir } from '../system/folders.ts';

/** doctor's lines as a Markdown block, without secrets, the home folder or the user's name. */
export function bugReport(lines: string[]): string {
  const head = `overtime ${version} on ${process.platform} ${release()} ${process.arch}`;
  const text = redact([head, ...lines].join('\n'))
    .replaceAll(homeDir(), '~')
    .replaceAll(`\n${userInfo().username} ALL=`, '\nUSER ALL=');
  return `For a bug report, paste this:\n\n\`\`\`\n${text}\n\`\`\``;
}
