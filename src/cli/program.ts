import { Command } from 'commander';
import { description, version } from '../../package.json';
import { print } from './output.ts';

/** Each verb is the file of its name in verbs/. One with no summary is internal. */
const VERBS: Record<string, Record<string, string | undefined>> = {
  'Most nights:': {
    add: 'Queue a task for the night',
    status: 'Show the night so far, usage and budget (the default)',
    report: 'Show what a job did, or with --all the whole night',
    reply: 'Answer a job that has stopped, or steer one that waits or runs',
    undo: 'Take back what a job did',
  },
  'Jobs:': {
    schedule: 'Resume a session later, as /overtime does',
    list: 'List jobs',
    logs: 'Show what a run did, as text',
    start: 'Run a job now',
    cancel: 'Stop jobs and remove what they set up',
    restore: 'List snapshots, or bring one back',
  },
  'Sessions:': {
    budget: "Cap a session's spend",
    spend: 'Show tokens and dollars, by model and by subagent',
    wrap: 'Run claude, and type the resume when a limit lifts',
  },
  'Setting up:': {
    install: 'Add the commands, hooks and status line to Claude Code',
    uninstall: 'Remove them, and cancel live jobs',
    config: 'Show and change settings',
    completions: 'Print shell completions',
    doctor: 'Find what would stop a run, with the fix',
    'self-test': 'Rehearse a job in a scratch home, with no account',
    check: 'Explain how a limit message or a shell command is judged',
    cleanup: 'Sweep up leftovers and old jobs',
    step: undefined,
    'stand-in': undefined,
    wait: undefined,
  },
};

export type Verb = { define(command: Command): void };
export type LoadVerb = (name: string) => Promise<Verb> | undefined;

/** A verb that is not loaded has only its summary, so that no command pays for another's libraries. */
export async function buildProgram(load: LoadVerb): Promise<Command> {
  const program = new Command('overtime-ctl')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureOutput({ writeOut: (text) => print(text.replace(/\n$/, '')) })
    .exitOverride();
  for (const [heading, verbs] of Object.entries(VERBS)) {
    program.commandsGroup(heading);
    for (const [verb, summary] of Object.entries(verbs)) {
      const command = program.command(verb, { hidden: !summary }).description(summary ?? '');
      (await load(verb))?.define(command);
    }
  }
  return program.helpCommand(true);
}
