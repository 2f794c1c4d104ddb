// Writes the plugin's generated files. A test fails while the committed ones are out of date.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

process.chdir(dirname(import.meta.dirname));
await import('./build.mjs');

const { outputFiles } = await build({
  entryPoints: ['scripts/plugin-files.ts'],
  bundle: true,
  platform: 'node',
  format: 'esm',
  write: false,
});
const { pluginFiles } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

rmSync('plugin/commands', { recursive: true, force: true });
for (const [path, text] of Object.entries(pluginFiles())) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
