import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { realClaude } from './claude.ts';
import { sandbox } from './sandbox.ts';
import { fakeInhibitor, realSystemd } from './systemd.ts';

export const DONE = { text: 'All finished.\nOVERTIME: done' };
export const isRun = (request) => request.system.includes('# Unattended run');

/** An `answer` that is a usage limit until `resetsAt` (epoch seconds), and `then` afterwards. */
export function limitedUntil(resetsAt, then, kind = 'five_hour') {
  return (request) => (Date.now() < resetsAt * 1000 ? { kind, resetsAt } : then(request));
}

/** A user's machine: overtime installed, the real Claude Code against the mock, and a real systemd user manager. */
export async function night(context, { config = {}, login, systemd = true, claudeDirName, ...options } = {}) {
  const box = sandbox(context, options);
  const { expect } = box;
  if (claudeDirName) box.claudeDir = box.env.CLAUDE_CONFIG_DIR = join(box.home, claudeDirName);
  const claude = await realClaude(context, box, { login });
  const inhibitor = fakeInhibitor(box);
  const manager = systemd ? await realSystemd(context, box) : undefined;
  const notes = join(box.dir, 'notifications');
  const notifyCommand = `printf '%s: %s\\n' "$OVERTIME_EVENT" "$OVERTIME_BODY" >>${notes}`;
  const settings = { buffer: '1s', retryDelay: '1s', notify: false, notifyCommand, ...config };
  box.write(join(box.home, '.config/overtime/config.json'), JSON.stringify(settings));
  await box.cli(['install'], { reject: true });
  box.defer(() => box.cli(['cancel', '--all'], { cwd: '/' }));

  const jobFile = (id, name) => join(box.state, 'jobs', id, name);
  const world = {
    box,
    claude,
    api: claude.api,
    inhibitor,
    manager,
    jobFile,
    notifications: () => (existsSync(notes) ? readFileSync(notes, 'utf8') : ''),
    /** Requests made by unattended runs. */
    runs: () => claude.api.requests.filter(isRun),
    jobs: () => box.json(['list', '--all']),
    record: (id) => JSON.parse(readFileSync(jobFile(id, 'job.json'), 'utf8')),
    events: (id) =>
      readFileSync(jobFile(id, 'events.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    /** The first job that has been armed and checked. */
    async armed() {
      const ids = () => (existsSync(join(box.state, 'jobs')) ? readdirSync(join(box.state, 'jobs')) : []);
      const isChecked = (id) => existsSync(jobFile(id, 'job.json')) && world.record(id).arming !== 'checking';
      await expect.poll(() => ids().some(isChecked)).toBe(true);
      return (await world.jobs())[0];
    },
    /** Until the hooks' detached work for this home is over. */
    async quiet() {
      const workers = async () => {
        const { stdout } = await box.run('pgrep', ['-f', 'hook-limit-struck']);
        const cwds = await Promise.all(stdout.split('\n').map((pid) => readlink(`/proc/${pid}/cwd`).catch(() => '')));
        return cwds.filter((cwd) => cwd.startsWith(box.dir));
      };
      await expect.poll(workers).toEqual([]);
    },
    /** Waits without running a command, since every command would sweep. */
    async ended(id, timeout = 60_000) {
      await expect.poll(() => existsSync(jobFile(id, 'final')), { timeout }).toBe(true);
      await expect.poll(() => world.leftovers(id)).toEqual([]);
      return (await world.jobs()).find((job) => job.id === id);
    },
    async leftovers(id) {
      const files = [jobFile(id, 'env.json'), jobFile(id, 'permissions.json'), jobFile(id, 'setup')];
      const rules = join(box.project, '.claude/overtime-rules.md');
      const units = ((await manager?.leftovers()) ?? []).filter((name) => name.includes(id));
      const own = existsSync(jobFile(id, 'rules-path')) ? [rules] : [];
      return [...files.filter((path) => existsSync(path)), ...own, ...units];
    },
    /** Has a short session, then schedules it for now with the mock answering as given. */
    async start(answer, flags = [], { prompt = 'Build the parser', args = [], env } = {}) {
      claude.api.answer = () => ({});
      const { session_id: session } = await claude.print(prompt, args);
      claude.api.answer = answer;
      return box.json(['schedule', 'now', '--session', session, ...flags], { env });
    },
    /** The same, through to the job's end. */
    run: async (...given) => world.ended((await world.start(...given)).id),
  };
  return world;
}

/** The command lines of the processes whose arguments hold `text`. */
export async function processesWith(box, text) {
  const { stdout } = await box.run('ps', ['-eww', '-o', 'args='], { cwd: '/' });
  return stdout.split('\n').filter((line) => line.includes(text));
}
