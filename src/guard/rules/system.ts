import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import { shown } from '../shell/gaps.ts';
import { byName, readOptions } from '../shell/options.ts';
import { type Call, locate } from '../shell/state.ts';

const DISK = /^\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|loop\d)/;

const AS_ROOT = 'needs administrator rights, which an unattended run does not use. Install into the project instead.';
const DISKS = 'changes disks, which an unattended run never does.';
const POWER = 'would stop the machine or the login that this run and the user depend on.';
const LATER = 'would start work later, outside this run and its limits. Do the work now.';

type SystemRule = { harm: string; when?(call: Call): boolean };

/** Refuses root, disk and power commands, and scheduling work beyond the run. */
export function checkSystem(call: Call): void {
  const rules = [SYSTEM.get(call.name.replace(/^(mkfs|newfs)[._].*/, '$1')) ?? []].flat();
  const rule = rules.find(({ when }) => when?.(call) ?? true);
  if (!rule || /^--(help|version)$/.test(call.args[0] ?? '')) return;
  // Root in a container or on a server is judged by what it does there.
  if (rule.harm === AS_ROOT && call.shell.remote) return;
  refuse(rule.harm === LATER ? 'schedule' : 'system', `${shown(call.name)} ${rule.harm} ${LEAVE_TO_USER}`);
}

export function checkDevice(path: string): void {
  if (DISK.test(path)) refuse('system', `Writing to ${shown(path)} ${DISKS} Write to an image file instead.`);
}

const SYSTEM = byName<SystemRule | SystemRule[]>({
  'sudo sudoedit doas su pkexec run0': { harm: AS_ROOT },
  'mkfs newfs mke2fs mkswap wipefs blkdiscard fdisk sfdisk cfdisk gdisk sgdisk parted cryptsetup': {
    harm: DISKS,
    when: (call) => !call.args.some((arg) => /^(-l|--list|print)$/.test(arg)) && !namesOnlyImages(call),
  },
  'lvremove vgremove pvremove pvcreate swapoff umount': { harm: DISKS },
  mount: { harm: DISKS, when: ({ args }) => readOptions(args, '-t').operands.length > 0 },
  diskutil: { harm: DISKS, when: says(/^(erase|partition|reformat|zero|random|secureErase|delete|unmount)/i) },
  'zfs zpool': { harm: DISKS, when: says(/^(destroy|rollback)$/) },
  'shutdown reboot halt poweroff rtcwake pm-suspend pm-hibernate': { harm: POWER },
  'init telinit': { harm: POWER, when: says(/^[016]$/) },
  'systemctl loginctl': {
    harm: POWER,
    when: says(
      /^(poweroff|(soft-)?reboot|halt|kexec|suspend.*|hibernate|hybrid-sleep|exit|(terminate|kill)-(user|session))$/,
    ),
  },
  pmset: { harm: POWER, when: ({ args }) => args[0] !== '-g' },
  launchctl: [
    { harm: POWER, when: says(/^reboot$/) },
    { harm: LATER, when: says(/^(load|submit|bootstrap)$/) },
  ],
  osascript: [
    { harm: POWER, when: says(/ to (shut down|restart|sleep|log out)/) },
    { harm: AS_ROOT, when: says(/with administrator privileges/) },
  ],
  crontab: { harm: LATER, when: ({ args }) => !args.includes('-l') },
  'at batch systemd-run': { harm: LATER, when: ({ args }) => !args.includes('-l') && !args.includes('--scope') },
});

function says(word: RegExp): (call: Call) => boolean {
  return ({ args }) => args.some((arg) => word.test(arg));
}

/** Formatting an image file is ordinary work in an embedded project. */
function namesOnlyImages({ args, shell }: Call): boolean {
  const paths = readOptions(args).operands.map((word) => locate(shell, word));
  return paths.length > 0 && paths.every((path) => path !== undefined && !path.startsWith('/dev/'));
}
