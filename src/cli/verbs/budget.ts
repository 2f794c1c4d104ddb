import { Argument, type Command } from 'commander';
import { budgetStatus, haltReason } from '../../budget/budget.ts';
import { ACTIONS, parseRequest, perform } from '../../budget/commands.ts';
import { findOpenSession, isOpen } from '../../claude/sessions/open-session.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { loadSettings } from '../../settings/load.ts';
import { show } from '../output.ts';

type Options = { session?: string; json?: boolean };

export function define(command: Command): void {
  // The actions are listed for help and completion only, since an amount alone arms.
  const action = Object.assign(new Argument('[action]', 'status unless given'), { argChoices: [...ACTIONS] });
  command
    .addArgument(action)
    .argument('[amount...]', "dollars as 5usd or '$5' (in quotes, or the shell takes it), tokens as 200k")
    .option('--session <id>', 'a session id or its beginning (default: the one open in this folder, else the latest)')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(word: string | undefined, words: string[], options: Options): Promise<void> {
  const { action, amount } = parseRequest([word ?? '', ...words].join(' '));
  let session: Session | undefined;
  const find = (): Session => (session ??= findOpenSession({ id: options.session, cwd: process.cwd() }));
  const message = await perform(action, amount, find, (next) => `overtime-ctl budget ${next}`);
  if (!session) {
    show({ defaultBudget: loadSettings().defaultBudget }, options.json, () => message);
    return;
  }
  const { id } = session;
  const record = { sessionId: id, budget: budgetStatus(session) ?? null, halted: haltReason(id) ?? null };
  show(record, options.json, () => `Session ${id.slice(0, 8)}${isOpen(id) ? '' : ' (not open)'}: ${message}`);
}
