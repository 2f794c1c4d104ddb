import { isWithin } from '../../system/paths.ts';
import { holdsName, matchesName, mayContain, segments } from '../paths.ts';
import { tempFolders } from '../places.ts';
import { checkDeletion } from '../rules/deletion.ts';
import { SOME } from './gaps.ts';
import { runForEach } from './runners.ts';
import { type Call, countWork, locate } from './state.ts';

const NAME_TEST = /^-i?name$/;
const NARROWING_TEST = /^-(i?path|i?wholename|i?regex|[amc](time|min)|newer\w*|size|empty|user|perm|xtype|i?lname)$/;

/** Judges the actions of `find`, and returns paths that stand for what it would find. */
export function runFind({ args, shell }: Call): string {
  const words = args.filter((word, index) => index > 0 || !/^-[HLPEx]$/.test(word));
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const named = firstTest < 0 ? words : words.slice(0, firstTest);
  const roots = named.length > 0 ? named : ['.'];
  // `find /tmp -name x` also searches a project that lies under /tmp.
  const passedThrough = [shell.scope.project, shell.scope.home].filter((kept) => {
    const above = roots.map((root) => locate(shell, `${root}/`) ?? kept).filter((root) => root !== kept);
    return (
      !words.includes('-maxdepth') &&
      above.some((root) => isWithin(kept, root) && tempFolders(shell.scope).includes(root))
    );
  });
  let names: string[] = [];
  let narrowed = false;
  const unsavedFound = (): string[] =>
    (shell.scope.unsaved ?? []).flatMap((kept) => {
      const root = roots.map((word) => locate(shell, `${word}/`) ?? kept).find((path) => mayContain(path, kept));
      if (root === undefined || words.includes('-empty')) return [];
      if (names.length === 0) return words.some((word) => /^-i?(path|regex)$/.test(word)) ? [] : [kept];
      const passed = segments(kept).slice(segments(root).length);
      const wanted = (name: string): boolean => names.some((glob) => matchesName(glob, name));
      countWork(shell, 500);
      return passed.some(wanted) || holdsName(kept, wanted) ? [kept] : [];
    });
  const found = (): string[] => {
    const entries = names.length > 0 ? names : [narrowed ? SOME : '*'];
    countWork(shell, roots.length * entries.length * 100);
    return roots.flatMap((root) => entries.map((entry) => `${root}/${entry}`)).concat(passedThrough, unsavedFound());
  };

  for (let at = named.length; at < words.length; at++) {
    const word = words[at] ?? '';
    const negated = words[at - 1] === '!' || words[at - 1] === '-not';
    if (NAME_TEST.test(word) && !negated) names.push(words[++at] ?? '');
    else if (NARROWING_TEST.test(word) || (word === '-type' && words[at + 1] === 'l')) narrowed ||= !negated;
    else if (word === '-prune' && words[at + 1] === '-o') [names, narrowed] = [[], false];
    else if (word === '-delete') for (const path of found()) checkDeletion(path, shell);
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      const start = ++at;
      while (at < words.length && words[at] !== ';' && words[at] !== '+') at++;
      const action = words.slice(start, at);
      // `find -exec rm` walks the tree as `rm -r` does.
      runForEach(action[0] === 'rm' ? ['rm', '-r', ...action.slice(1)] : action, '{}', found(), shell);
    }
  }
  return `${found().join('\n')}\n`;
}
