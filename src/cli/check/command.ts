import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { allowRulesOf } from '../../claude/config/allow-rules.ts';
import { checkCommand } from '../../guard/command.ts';
import { scopeFor } from '../../guard/scope.ts';
import { surveySettings } from '../../settings/load.ts';
import { Misuse } from '../../system/errors.ts';
import { readStdin } from '../../system/stdio.ts';
import { show } from '../output.ts';

const EXAMPLE = "echo 'git push' | overtime-ctl check command";

export function defineCheckCommand(command: Command): void {
  command
    .description('Explain whether the guard would let the shell command on stdin run. Nothing is executed')
    .option('--project <dir>', 'the project it would run in, which need not exist', '.')
    .option(
      '--allow <command>',
      'as for a job: let this command wipe data; may be repeated',
      (command, earlier: string[] = []) => [...earlier, command],
    )
    .option('--json', 'print JSON')
    .addHelpText('after', `\nExample:\n  ${EXAMPLE}`)
    .action((options: { project: string; allow?: string[]; json?: boolean }) => {
      if (process.stdin.isTTY) throw new Misuse(`Give the command on stdin: ${EXAMPLE}`);
      const project = resolve(options.project);
      // An imagined project in someone's home is judged as theirs, so that ~ means what it would to them.
      const ownersHome = /^\/(home|Users)\/[^/]+/.exec(project)?.[0];
      if (ownersHome && !existsSync(project)) process.env.HOME = ownersHome;
      const source = readStdin(16).replaceAll('\r\n', '\n');
      const { allow, writable } = surveySettings({ project }).settings;
      const given = { allow: [...allow, ...(options.allow ?? [])], allowRules: allowRulesOf(project) };
      const refusal = checkCommand(source, scopeFor(project, project, writable, given));
      const answer = {
        block: refusal !== undefined,
        kind: refusal?.kind ?? null,
        reason: refusal?.reason ?? 'Nothing in it is against the rules of an unattended run.',
      };
      show(answer, options.json, ({ block, kind, reason }) => `${block ? `Blocked (${kind})` : 'Allowed'}: ${reason}`);
    });
}
