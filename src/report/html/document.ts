import { createHash } from 'node:crypto';
import { writeAtomic } from '../../system/files.ts';
import { type Content, html } from './markup.ts';
import { STYLE } from './style.ts';

/** Writes a page that runs no script and can make no request, and returns its path. */
export function writeDocument(path: string, title: string, body: Content, asOf: number): string {
  const hash = createHash('sha256').update(STYLE.source).digest('base64');
  const { source } = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · overtime</title>
<style>${STYLE}</style>
</head>
<body>
${body}
<footer>overtime · as of ${new Date(asOf).toString().replace(/:\d\d (\S+).*/, ' $1')} · Click a command, or Tab to it, to select it for copying.</footer>
</body>
</html>
`;
  writeAtomic(path, source, { durable: false });
  return path;
}
