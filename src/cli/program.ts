import { Command } from 'commander';
import { description, version } from '../../package.json';
import { print } from './output.ts';

/** Each verb is the file of its name in verbs/. One with no summary is internal. */
const VERBS = {
  install: 'Add the commands, hooks and status line to Claude Code',
  uninstall: 'Remove them, and cancel live jobs',
  status: 'Show usage, budget and the next job (the default)',
  schedule: 'Resume a session later, as /overtime does',
  add: 'Queue a new task for the night',
  list: 'List jobs',
  logs: 'Show what a run did, as text',
  report: 'Show the morning report',
  start: 'Run a job now',
  reply: 'Answer a job that has stopped, or steer one that waits or runs',
  cancel: 'Stop jobs and remove what they set up',
  cleanup: 'Sweep up leftovers and old jobs',
  undo: 'Take back what a job did',
  restore: 'List snapshots, or bring one back',
  budget: "Cap a session's spend",
  spend: 'Show tokens and dollars, by model and by subagent',
  wrap: 'Run claude, and type the resume when a limit lifts',
  check: 'Explain how a limit message or a shell command is judged',
  config: 'Show and change settings',
  completions: 'Print shell completions',
  doctor: 'Find what would stop a run, with the fix',
  'self-test': 'Rehearse a job in a scratch home, with no account',
  step: undefined,
  'stand-in': undefined,
  wait: undefined,
};

type VerbModule = { define(command: Command): void };

/** Loads only the wanted verbs, so that no command pays for another's libraries. */
export async function buildProgram(wanted: (verb: string) => boolean): Promise<Command> {
  const program = new Command('overtime-ctl')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureOutput({ writeOut: (text) => print(text.replace(/\n$/, '')) })
    .exitOverride();
  for (const [verb, summary] of Object.entries(VERBS)) {
    const command = program.command(verb, { hidden: !summary }).description(summary ?? '');
    if (wanted(verb)) ((await import(`./verbs/${verb}.ts`)) as VerbModule).define(command);
  }
  return program;
}
