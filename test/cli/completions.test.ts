import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { expect, test } from 'vitest';
import { loadVerb } from '../../src/cli/all-verbs.ts';
import { menusOf } from '../../src/cli/completion/menus.ts';
import { SCRIPTS } from '../../src/cli/completion/scripts.ts';
import { buildProgram } from '../../src/cli/program.ts';
import { need } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';
import { terminal } from '../support/terminal.ts';

const COMPLETED = [
  ['self-t', 'self-test'],
  ['stand-i', 'stand-i'],
  ['check limit --n', 'check limit --now'],
  ['config se', 'config set'],
  ['config set onF', 'config set onFailure'],
  ['config set onFailure w', 'config set onFailure warn-and-continue'],
  ['config get auto buf', 'config get auto buf'],
  ['config get auto --j', 'config get auto --json'],
  ['completions f', 'completions fish'],
  ['probe --mode s', 'probe --mode slow'],
  ['probe --mode slow --fi', 'probe --mode slow --file'],
  ['probe --file READ', 'probe --file README.md'],
];
const SHELLS = {
  bash: [['--norc'], 'source ./script'],
  zsh: [['-f'], 'autoload compinit; compinit -uD; source ./script'],
  fish: [['--no-config'], 'set fish_autosuggestion_enabled 0; source ./script'],
};

test.for(Object.keys(SHELLS))('Tab completes verbs, options and values in %s', async (shell, context) => {
  const file = ['/bin', '/usr/bin', '/opt/homebrew/bin'].map((folder) => `${folder}/${shell}`).find(existsSync);
  need(context, file, shell);
  const program = await buildProgram((verb) =>
    ['check', 'config', 'completions'].includes(verb) ? loadVerb(verb) : undefined,
  );
  program
    .command('probe')
    .description('It\'s "quoted": $(touch ran) `touch ran` \\')
    .addOption(new Option('--mode <mode>').choices(['fast', 'slow']))
    .option('--file <path>');
  const box = sandbox(context);
  box.write('script', SCRIPTS[shell](menusOf(program)));
  box.write(`${box.bin}/overtime-ctl`, '#!/bin/sh\necho "ran <$*>"\n', 0o755);

  const [args, load] = SHELLS[shell];
  const term = terminal(box, file, args);
  term.press(`${load}; overtime-ctl loaded\r`);
  await term.see('ran <loaded>');
  for (const [index, [typed, completed]] of COMPLETED.entries()) {
    term.press(`overtime-ctl ${typed}\t ${index}\r`);
    await term.see(` ${index}>`);
    expect(term.screen()).toContain(`ran <${completed} ${index}>`);
  }
  expect(existsSync(`${box.project}/ran`)).toBe(false);
});

test('the bash script that the command prints offers every verb of --help, and no other', async (context) => {
  const box = sandbox(context);
  const help = (await box.cli(['--help'])).stdout.split('Most nights:')[1];
  const verbs = Array.from(help.matchAll(/^ {2}([a-z-]+)/gm), (match) => match[1]).filter((verb) => verb !== 'help');
  expect(verbs).toEqual(expect.arrayContaining(['install', 'self-test']));

  const script = (await box.cli(['completions', 'bash'])).stdout;
  const tab = 'COMP_WORDS=(overtime-ctl ""); COMP_CWORD=1; _overtime_ctl; echo "${COMPREPLY[@]}"';
  const { stdout } = await box.run('bash', ['--norc'], { input: `${script}\n${tab}` });
  expect(stdout.split(' ')).toEqual(verbs);
});
