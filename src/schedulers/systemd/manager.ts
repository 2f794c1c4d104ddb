import { execa, type Result } from 'execa';
import { awakeTimeout } from '../../system/awake-clock.ts';
import { SECOND } from '../../system/clock.ts';
import { Failure } from '../../system/errors.ts';
import { configHome, homeDir } from '../../system/folders.ts';

const OPTIONS = { reject: false, stdin: 'ignore', cwd: '/' } as const;

export function trySystemctl(...args: string[]): Promise<Result<typeof OPTIONS>> {
  return execa('systemctl', ['--user', ...args], { ...OPTIONS, cancelSignal: awakeTimeout(60 * SECOND) });
}

export async function systemctl(...args: string[]): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await trySystemctl(...args);
  if (failed) throw new Failure(`systemctl --user ${args[0]} failed: ${stderr || shortMessage}`);
  return stdout;
}

/** Where the manager reads units. That follows its own environment, which may not be this shell's. */
export async function unitFolder(): Promise<string> {
  const listed = await systemctl('show', '--property=UnitPath', '--value');
  return pickUnitFolder(listed, [homeDir(), configHome()]);
}

/** A manager that knows none of `ownFolders` serves another home, and gets units that last only until it exits. */
export function pickUnitFolder(unitPath: string, ownFolders: string[]): string {
  const paths = (unitPath.match(/"(?:[^"\\]|\\.)*"|\S+/g) ?? []).map((word) =>
    word.startsWith('"') ? word.slice(1, -1).replace(/\\(.)/g, '$1') : word,
  );
  // The list begins with the two folders for `systemctl set-property`, each beside the one for ordinary units.
  const [lasting, runtime] = paths.filter((path) => path.endsWith('/systemd/user.control'));
  const isOurs = paths.some((path) => ownFolders.some((folder) => path.startsWith(`${folder.replace(/\/+$/, '')}/`)));
  const control = isOurs ? lasting : runtime;
  if (!control) throw new Failure('Cannot tell where systemd reads user units. Set the scheduler setting to portable.');
  return control.slice(0, -'.control'.length);
}

/** Undefined where there is no logind to ask. */
export async function lingers(): Promise<boolean | undefined> {
  const args = ['show-user', String(process.getuid?.()), '--property=Linger', '--value'];
  const { failed, stdout } = await execa('loginctl', args, { ...OPTIONS, cancelSignal: awakeTimeout(3 * SECOND) });
  return failed ? undefined : stdout === 'yes';
}
