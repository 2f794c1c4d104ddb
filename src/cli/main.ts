#!/usr/bin/env node
import { useCompileCache } from '../state/compile-cache.ts';
import type { Verb } from './program.ts';
import { runCommand, verbIn } from './run-command.ts';

/** The verbs that people and scripts repeat, and that need no heavy library. They start without reading the rest. */
const QUICK: Record<string, () => Promise<Verb>> = {
  budget: () => import('./verbs/budget.ts'),
  config: () => import('./verbs/config.ts'),
  list: () => import('./verbs/list.ts'),
  logs: () => import('./verbs/logs.ts'),
  spend: () => import('./verbs/spend.ts'),
  status: () => import('./verbs/status.ts'),
};

const typed = process.argv.slice(2);
const args = typed.every((arg) => arg === '--json') ? ['status', ...typed] : typed;
const verb = verbIn(args);
if (verb === undefined || verb.startsWith('-') || Object.hasOwn(QUICK, verb)) {
  runCommand(args, (name) => QUICK[name]?.());
} else {
  useCompileCache();
  import('./all-verbs.ts').then(({ runAnyVerb }) => runAnyVerb(args));
}
