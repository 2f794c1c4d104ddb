import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../src/system/files.ts';
import { processTable } from '../../src/system/process-table.ts';
import { identify, signal } from '../../src/system/processes.ts';
import { waitFor } from '../../src/system/wait.ts';
import { launchdStandIn } from './launchd.ts';
import { bash } from './mock-api.ts';
import { need } from './needs.ts';
import { DONE, isRun, night } from './night.ts';

export const SCHEDULERS = ['systemd', 'launchd', 'portable'];

/** What every run does. It shares a lock on its work tree with a daemon, so whatever survives it meets the next run. */
const work = (dir) => `exec 9>>"${dir}/\${PWD##*/}.lock"
flock -n 9 || echo "overlap $OVERTIME_JOB" >>${dir}/runs
[ ! -e ${dir}/stubborn ] || trap '' TERM
setsid sleep 600 </dev/null >/dev/null 2>&1 &
echo "start $OVERTIME_JOB" >>${dir}/runs
while [ -e ${dir}/hold ]; do sleep 0.1; done
sleep 0.4
echo "end $OVERTIME_JOB" >>${dir}/runs
`;

/** A check takes long enough to be killed in, and passes only after a run that came to its end. */
const check = (dir) =>
  `echo "check $OVERTIME_JOB" >>${dir}/runs; sleep 0.3; grep -q "end $OVERTIME_JOB" ${dir}/runs && echo "passed $OVERTIME_JOB" >>${dir}/runs`;

/** Costs next to nothing, and is silent while it works, so that it outlives a killed step. */
const standIn = (dir) => `#!/bin/sh
case " $* " in *' auth '*) echo '{"loggedIn":true,"authMethod":"claude.ai"}'; exit ;; esac
until [ "$1" = --settings ]; do shift; done
sed -n 's/.*"OVERTIME_NONCE": \\("[^"]*"\\).*/{"type":"system","subtype":"hook_response","stderr":\\1}/p' "$2"
read -r _
echo '{"type":"system","subtype":"init","apiKeySource":"none"}'
. ${dir}/work.sh
printf '%s\\n' '{"type":"result","subtype":"success","result":"All finished.\\nOVERTIME: done"}'
`;

/** A `night` on any scheduler, with the means to break things. `real` runs Claude Code instead of a shell script. */
export async function mishaps(context, scheduler, { real = false, checked = false, config = {}, ...options } = {}) {
  const marks = realpathSync(mkdtempSync('/tmp/ot-marks-'));
  context.onTestFinished(() => rmSync(marks, { recursive: true, force: true }));
  const world = await night(context, {
    systemd: scheduler === 'systemd',
    config: { scheduler, writable: [marks], verify: checked ? check(marks) : undefined, ...config },
    ...options,
  });
  const { box, jobFile } = world;
  const manager = scheduler === 'launchd' ? await launchdStandIn(context, box) : world.manager;
  box.write(join(box.dir, 'work.sh'), work(marks));
  world.api.answer = (request) => (isRun(request) ? (request.afterTool ? DONE : bash(`sh ${box.dir}/work.sh`)) : {});
  if (!real) {
    rmSync(world.claude.file);
    box.write(world.claude.file, standIn(box.dir), 0o755);
  }

  const processes = (id) =>
    processTable
      .list(`OVERTIME_JOB=${id}`)
      .map((row) => ({ ...row, command: processTable.commandOf(row.pid) }))
      .filter(({ pid, marked, command }) => identify(pid) && (marked || command.includes(id)));
  const find = (id, pattern) => processes(id).filter(({ command }) => pattern.test(command));
  const has = (id, name) => existsSync(jobFile(id, name));
  const switchFile = (name) => (on) =>
    on ? box.write(join(marks, name), '') : rmSync(join(marks, name), { force: true });

  const tools = {
    manager,
    has,
    processes,
    find,
    /** Keeps runs from finishing, and makes them deaf to SIGTERM. */
    hold: switchFile('hold'),
    stubborn: switchFile('stubborn'),
    /** The jobs of the runs that have noted `start`, `end`, `overlap`, `check` or `passed`. */
    noted: (word) =>
      [...(readText(join(marks, 'runs')) ?? '').matchAll(new RegExp(`^${word} (.*)`, 'gm'))].map(([, id]) => id),
    async until(what, ask, timeout = 60_000) {
      if (!(await waitFor(ask, timeout, 20))) throw new Error(`Waited in vain for ${what}.`);
    },
    started: (times = 1) => tools.until(`run ${times}`, () => tools.noted('start').length >= times),

    async session(project = box.project) {
      if (real) return (await world.claude.print('Build the parser', [], { cwd: project })).session_id;
      const id = randomUUID();
      const message = { role: 'user', content: 'Build the parser' };
      const row = { type: 'user', message, cwd: project, timestamp: new Date().toISOString() };
      box.write(
        join(box.claudeDir, 'projects', project.replace(/\W/g, '-'), `${id}.jsonl`),
        `${JSON.stringify(row)}\n`,
      );
      return id;
    },
    async schedule(when, project = box.project) {
      return (await box.json(['schedule', when, '--session', await tools.session(project)], { cwd: project })).id;
    },

    /** False if there was no such process. The manager takes with it what a crash of that manager would. */
    async kill(id, victim, name = 'SIGKILL') {
      if (victim === 'manager' && manager) {
        await manager.crash();
        return true;
      }
      const pattern = {
        step: /cli\.cjs step /,
        child: /\/claude .*--resume /,
        manager: /cli\.cjs wait |job\.sh (tick|awake)/,
      };
      return find(id, pattern[victim]).filter(({ pid }) => signal(pid, name)).length > 0;
    },
    /** What a user does to bring the manager back: log in, or run any command. */
    revive: () => (manager ? manager.up() : box.cli(['list'])),

    /** Moves the state folder to a small disk of its own, and returns the function that fills that. */
    async smallDisk() {
      mkdirSync(box.state, { recursive: true });
      const mount = () => box.run('mount', ['-t', 'tmpfs', '-o', 'size=1m,mode=700', 'tmpfs', box.state]);
      need(context, process.getuid() === 0 && !(await mount()).failed, 'root, to mount a small disk');
      box.defer(() => box.run('sh', ['-c', 'rm "$0/filler"; umount --lazy "$0"', box.state]));
      // With a second link to every file, deleting one makes no room.
      return () => box.run('sh', ['-c', 'cp -al jobs links; cat /dev/zero >filler'], { cwd: box.state });
    },

    async leftovers(id) {
      const names = (folder, pattern) =>
        (existsSync(folder) ? readdirSync(folder) : []).filter((name) => pattern.test(name));
      return [
        ...names(jobFile(id, ''), /env\.json|permissions\.json|rules-path/),
        ...names(join(box.project, '.git'), /^overtime/),
        ...names(join(box.project, '.claude'), /overtime-rules/),
        ...((await manager?.leftovers()) ?? []).filter((name) => name.includes(id)),
        ...processes(id).map(({ command }) => command),
      ];
    },
    /** Waits for the verdict and the clean-up without running a command, since every command would sweep. */
    async ended(id, timeout = 80_000) {
      await tools.until(`job ${id} to end`, () => has(id, 'final'), timeout);
      await waitFor(async () => (await tools.leftovers(id)).length === 0, 40_000, 200);
      context.expect(await tools.leftovers(id)).toEqual([]);
      const [state, , reason] = readText(jobFile(id, 'final')).split('\n');
      return { state, reason };
    },
  };
  return { ...world, ...tools };
}
