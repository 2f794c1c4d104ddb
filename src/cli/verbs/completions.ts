import { Argument, type Command } from 'commander';
import { loadVerb } from '../all-verbs.ts';
import { menusOf } from '../completion/menus.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { print } from '../output.ts';
import { buildProgram } from '../program.ts';

export function define(command: Command): void {
  command
    .addArgument(new Argument('<shell>', 'the script says how to load it').choices(Object.keys(SCRIPTS)))
    .action(async (shell: keyof typeof SCRIPTS) => {
      print(SCRIPTS[shell](menusOf(await buildProgram(loadVerb))));
    });
}
