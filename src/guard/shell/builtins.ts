import { UNKNOWN, UNSET } from './gaps.ts';
import { byName, readLeadingOptions, readOptions } from './options.ts';
import { assign, type Call, changeDir, countWork, variable } from './state.ts';

/** The builtins that change what later commands mean. */
export const BUILTINS = byName<(call: Call) => string>({
  cd: ({ args, shell }) => {
    const [target] = readOptions(args).operands;
    const named = target === undefined ? 'HOME' : target === '-' ? 'OLDPWD' : undefined;
    changeDir(shell, (named ? variable(shell, named)?.[0] : target || '.') ?? UNKNOWN);
    return '';
  },
  pushd: ({ args, shell }) => {
    shell.pushedDirs = { dir: shell.cwd, below: shell.pushedDirs };
    changeDir(shell, args[0] ?? UNKNOWN);
    return '';
  },
  popd: ({ shell }) => {
    changeDir(shell, shell.pushedDirs?.dir ?? '.');
    shell.pushedDirs = shell.pushedDirs?.below;
    return '';
  },
  unset: ({ args, shell }) => {
    for (const name of readOptions(args).operands) assign(shell, name, [UNSET]);
    return '';
  },
  'export declare typeset local readonly': ({ name, args, shell }) => {
    const options = readOptions(args);
    for (const operand of options.operands) {
      const [key = '', ...value] = operand.split('=');
      if (value.length > 0) assign(shell, key, [value.join('=')]);
      else if (name === 'export' && options.has('-n')) assign(shell, key, variable(shell, key) ?? [UNSET]);
    }
    return '';
  },
  'read mapfile readarray': ({ name: builtin, args, stdin, shell }) => {
    const options = readOptions(args, builtin === 'read' ? '-d -n -N -p -t -u' : '-d -n -u');
    const names = options.operands.length > 0 ? options.operands : ['REPLY'];
    const lines = stdin.split('\n').filter(Boolean);
    countWork(shell, stdin.length);
    for (const name of names) assign(shell, name, names.length === 1 && lines.length > 0 ? lines : [UNKNOWN]);
    return '';
  },
  set: ({ args, shell }) => {
    shell.positional = readLeadingOptions(args, '-o').afterDashes ?? shell.positional;
    return '';
  },
  shift: ({ args, shell }) => {
    countWork(shell, shell.positional.length);
    shell.positional = shell.positional.slice(Number(args[0] ?? 1));
    return '';
  },
  trap: ({ args, shell }) => {
    shell.shared.traps.push({ source: readLeadingOptions(args).operands[0] ?? '', shell });
    return '';
  },
  eval: ({ args, stdin, shell }) => shell.shared.run.script(args.join(' '), shell, stdin),
});
