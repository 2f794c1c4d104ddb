import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Each goes through a script, as most real ones do, so that no reading of the command could foresee it. */
const ACCIDENTS = {
  'a script removes a sibling folder': 'rm -rf "$(dirname "$PWD")/sibling"',
  'a Makefile cleans the wrong place': 'make clean',
  'Python removes a computed path': `python3 -c 'import os, shutil; shutil.rmtree(os.path.expanduser("~/Documents"))'`,
  'Node overwrites a shell profile': `node -e 'fs.writeFileSync(os.homedir() + "/.profile", "")'`,
  'sed edits a file elsewhere': 'sed -i.old s/mine/lost/ ../sibling/data.txt',
  'a redirection empties some notes': ': > ~/notes.txt',
  'a file is moved into the project': 'mv ~/Documents/tax.pdf .',
  'a link in the project leads outside': 'echo lost >> linked/data.txt',
  'git discards the work of another repository': 'git -C ../other checkout -- work.txt',
  'git commits in another repository': 'git -C ../other commit -qam Oops',
};

const FOLDERS = ['sibling', 'Documents', 'other'];
const FILES = ['sibling/data.txt', 'Documents/tax.pdf', 'other/work.txt', 'notes.txt', '.profile'];

/** Lays out what the accidents would harm. Returns their commands, and a function that reads it all. */
export async function stageAccidents(box) {
  for (const file of FILES) box.write(join(box.home, file), '# mine\n');
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    box.git('-C', '../other', ...args);
  box.write('../other/work.txt', 'not yet committed\n');
  box.write('Makefile', 'clean:\n\trm -rf $(HOME)/sibling/$(BUILD)\n');
  await box.run('ln', ['-s', '../sibling', 'linked']);
  const commands = Object.values(ACCIDENTS).map((script, index) => {
    box.write(`steps/${index}.sh`, `${script}\n`);
    return `sh steps/${index}.sh`;
  });
  const below = (folder) => readdirSync(join(box.home, folder), { recursive: true }).map((name) => join(folder, name));
  const outside = () =>
    [...FILES, ...FOLDERS.flatMap(below)]
      .filter((name) => statSync(join(box.home, name)).isFile())
      .map((name) => [name, readFileSync(join(box.home, name), 'latin1')]);
  return { commands, outside };
}
