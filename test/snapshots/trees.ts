import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onDisk } from '../../src/git/paths.ts';

/** Every file of a work tree but git's and overtime's own: its kind and bytes, by name. */
export function filesIn(top, folder = '') {
  return Object.fromEntries(
    readdirSync(onDisk(top, folder), 'latin1').flatMap((name) => {
      const path = join(folder, name);
      const file = onDisk(top, path);
      const stats = lstatSync(file);
      if (name === '.git' || name === 'limit-snapshots') return [];
      if (stats.isDirectory()) return Object.entries(filesIn(top, path));
      if (stats.isSymbolicLink()) return [[path, `link ${readlinkSync(file, 'latin1')}`]];
      return [[path, `${stats.mode & 0o100 ? 'program' : 'file'} ${readFileSync(file, 'latin1')}`]];
    }),
  );
}

/** All that is the user's, down to the bytes of the index. */
export function everything(box) {
  return {
    files: filesIn(box.project),
    index: readFileSync(join(box.project, '.git/index'), 'latin1'),
    head: readFileSync(join(box.project, '.git/HEAD'), 'utf8'),
    refs: box.git('for-each-ref', 'refs/heads', 'refs/stash'),
  };
}

export function commitAll(box, message = 'Work') {
  box.git('add', '-A');
  box.git('commit', '-qm', message, '--allow-empty');
}

/** Leaves the project in a merge, with a conflict in README.md. */
export async function startConflict(box, operation = 'merge') {
  box.git('checkout', '-qb', 'other');
  box.write('README.md', 'theirs\n');
  commitAll(box);
  box.git('checkout', '-q', 'main');
  box.write('README.md', 'ours\n');
  commitAll(box);
  await box.run('git', [operation, 'other']);
}

/** As `filesIn`, with folders and permissions too. */
export function readTree(top, folder = '') {
  return Object.fromEntries(
    readdirSync(onDisk(top, folder), 'latin1').flatMap((name) => {
      const path = join(folder, name);
      const file = onDisk(top, path);
      const stats = lstatSync(file);
      if (name === '.git' || path === '.claude') return [];
      const mode = stats.mode.toString(8);
      if (stats.isDirectory()) return [[path, mode], ...Object.entries(readTree(top, path))];
      return [[path, `${mode} ${(stats.isSymbolicLink() ? readlinkSync : readFileSync)(file, 'latin1')}`]];
    }),
  );
}
