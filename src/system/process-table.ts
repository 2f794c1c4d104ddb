import { readdirSync, readFileSync, statSync } from 'node:fs';

type ProcessTable = {
  /** When the process started, as text that is only good for comparing. Undefined for the dead and for zombies. */
  startOf(pid: number): string | undefined;
  commandOf(pid: number): string;
  /** The processes there are. One is marked if it is this user's and `variable` (NAME=value) is in its environment. */
  list(variable: string): { pid: number; parent: number; marked: boolean }[];
};

const procTable: ProcessTable = {
  startOf(pid) {
    const fields = statFields(pid);
    if (!fields[19] || fields[0] === 'Z' || fields[0] === 'X') return undefined;
    return `${readProc('sys/kernel/random/boot_id').trim()}/${fields[19]}`;
  },
  commandOf: (pid) => readProc(`${pid}/cmdline`).replaceAll('\0', ' '),
  list: (variable) =>
    readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .map((name) => ({
        pid: Number(name),
        parent: Number(statFields(Number(name))[1]),
        marked:
          statSync(`/proc/${name}`, { throwIfNoEntry: false })?.uid === process.getuid?.() &&
          readProc(`${name}/environ`).split('\0').includes(variable),
      })),
};

/** `withEnvironment` is the flag that makes this ps append the environment to the command. */
export function psTable(withEnvironment: string): ProcessTable {
  return {
    startOf: (pid) => /^\s*[^Z\s]\S*\s+(.*\S)/.exec(ps('-o', 'state=', '-o', 'lstart=', '-p', String(pid)))?.[1],
    commandOf: (pid) => ps('-ww', '-o', 'args=', '-p', String(pid)),
    list(variable) {
      const commands = new Map(psRows().map(({ pid, text }) => [pid, text]));
      return psRows(withEnvironment).map(({ pid, parent, uid, text }) => {
        // A process that only names the variable in its arguments, as grep would, is not marked.
        const command = commands.get(pid);
        const environment = command !== undefined && text.startsWith(command) ? text.slice(command.length) : '';
        return { pid, parent, marked: uid === process.getuid?.() && environment.split(' ').includes(variable) };
      });
    },
  };
}

export const processTable: ProcessTable = process.platform === 'linux' ? procTable : /* @__PURE__ */ psTable('-E');

/** The fields of /proc/PID/stat after the name, which may itself hold spaces and brackets. */
function statFields(pid: number): string[] {
  const stat = readProc(`${pid}/stat`);
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** Empty if the process has gone or is not ours to read. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function psRows(...flags: string[]): { pid: number; parent: number; uid: number; text: string }[] {
  const listing = ps('-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'uid=', '-o', 'args=', ...flags);
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(-?\d+) +(.*)$/gm)].map(([, pid, parent, uid, text = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    uid: Number(uid),
    text,
  }));
}

function ps(...args: string[]): string {
  // Loaded here, since hooks on Linux never need it. A start time must read the same from every zone and locale.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const env = { TZ: 'UTC', LC_ALL: 'C' };
  return spawnSync('/bin/ps', args, { env, encoding: 'utf8', maxBuffer: 2 ** 28 }).stdout ?? '';
}
