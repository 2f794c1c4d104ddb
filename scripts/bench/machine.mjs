import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { waitFor } from '../../src/system/wait.ts';
import { realClaude } from '../../test/support/claude.ts';
import { sandbox } from '../../test/support/sandbox.ts';
import { fakeInhibitor, realSystemd } from '../../test/support/systemd.ts';
import { generateSession } from '../../test/support/transcripts.mjs';

const SIZES = { '0.1 MB': 1e5, '10 MB': 1e7, '100 MB': 1e8, '1 GB': 1e9 };

/** Makes the scratch homes that the suites measure in, with the package under `prefix` installed in each. */
export function workbench(prefix, { quick, seed }) {
  const cleanups = [];
  const context = {
    onTestFinished: (cleanup) => cleanups.unshift(cleanup),
    skip(reason) {
      throw new Error(`This suite ${reason}.`);
    },
  };
  const sized = new Map();
  const bench = {
    quick,
    seed,
    cli: join(prefix, 'node_modules/overtime-ctl/dist/cli.cjs'),
    /** How long a race may last. */
    seconds: (full) => (quick ? full / 4 : full),
    machine: (options) => machine(context, join(prefix, 'node_modules/.bin'), { seed, bytes: 1e5, ...options }),
    /** A machine for each size of transcript. They are shared, since the largest takes a while to write. */
    async *sizes(labels = Object.keys(SIZES)) {
      for (const label of labels.filter((name) => !quick || SIZES[name] < 1e9)) {
        if (!sized.has(label)) sized.set(label, await bench.machine({ bytes: SIZES[label] }));
        yield [label, sized.get(label)];
      }
    },
    run: () => {
      bench.captured ??= bench.machine().then(captureRun);
      return bench.captured;
    },
    async close() {
      for (const cleanup of cleanups.splice(0)) await cleanup();
    },
  };
  return bench;
}

async function machine(context, bin, { seed, bytes, systemd }) {
  const box = sandbox(context);
  Object.assign(box.env, { PATH: `${bin}:${box.env.PATH}`, TMPDIR: box.dir, NO_COLOR: '1' });
  const claude = await realClaude(context, box);
  fakeInhibitor(box);
  const manager = systemd && (await realSystemd(context, box));
  box.write(join(box.home, '.config/overtime/config.json'), '{ "notify": false }');
  const ctl = async (...args) => (await box.run('overtime-ctl', args, { reject: true })).stdout;
  await ctl('install');
  box.defer(() => ctl('cancel', '--all'));
  const settings = JSON.parse(readFileSync(join(box.claudeDir, 'settings.json'), 'utf8'));
  const session = generateSession(box.claudeDir, { bytes, seed, cwd: box.project });
  dateSubagents(session);

  /** A case that runs all of an event's hooks as Claude Code does. */
  const hook = (event, fields = {}, { hooks = settings.hooks, env } = {}) => {
    const [{ hooks: handlers }] = hooks[event];
    const payload = { session_id: session.id, transcript_path: session.transcript, cwd: box.project, ...fields };
    return {
      argv: ['sh', '-c', handlers[0].command],
      input: JSON.stringify({ hook_event_name: event, permission_mode: 'acceptEdits', ...payload }),
      env: { CLAUDE_CODE_SESSION_ID: payload.session_id, CLAUDE_CODE_SESSION_ATTENDED: '1', ...env },
      expect: /^$/,
    };
  };
  const slash = (typed, fields) => {
    const [name, ...args] = typed.slice(1).split(' ');
    const command = { command_name: name, command_args: args.join(' '), command_source: 'userSettings', prompt: typed };
    return { ...hook('UserPromptExpansion', { ...command, ...fields }), name: `\`${typed}\`` };
  };
  return {
    ...{ box, claude, manager, session, settings, ctl, hook, slash },
    verb: (line, expect) => ({ name: `\`${line}\``, argv: ['overtime-ctl', ...line.split(' ')], expect }),
    /** Runs a case without timing it. */
    perform: ({ argv: [file, ...args], input, env }) => box.run(file, args, { input, env, reject: true }),
    /** Writes a job's folder from a record. Returns a function that deletes it. */
    plantJob(job) {
      const own = { project: box.project, tree: { ...job.tree, top: box.project } };
      const path = box.write(join(box.state, 'jobs', job.id, 'job.json'), JSON.stringify({ ...job, ...own }, null, 2));
      return () => rmSync(dirname(path), { recursive: true });
    },
  };
}

/** Each subagent's file gets the time of its last row, as if it had been written then. */
function dateSubagents({ transcript, id }) {
  const folder = join(dirname(transcript), id, 'subagents');
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.jsonl'))) {
    const rows = readFileSync(join(folder, name), 'latin1');
    const at = new Date(/"timestamp":"([^"]+)"/.exec(rows.slice(rows.lastIndexOf('"timestamp":"')))[1]);
    utimesSync(join(folder, name), at, at);
  }
}

/** Starts a real run, and keeps its record and the hooks that it was given. */
async function captureRun({ box, claude, ctl }) {
  const { session_id: session } = await claude.print('Build the parser');
  const earlier = claude.api.requests.length;
  claude.api.answer = () => ({ hang: true });
  const { id } = JSON.parse(await ctl('schedule', 'now', '--session', session, '--budget', '1000000usd', '--json'));
  const file = (name) => join(box.state, 'jobs', id, name);
  await waitFor(() => claude.api.requests.length > earlier || existsSync(file('final')), 60_000);
  const [job, { hooks }] = ['job.json', 'permissions.json'].map((name) => JSON.parse(readFileSync(file(name), 'utf8')));
  await ctl('cancel', id);
  return { job, hooks };
}
