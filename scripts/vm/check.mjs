// Runs the packed product as an ordinary user in a Debian guest, through real reboots, a suspend and power cuts.
// usage: node scripts/vm/check.mjs [IMAGE_FOLDER]   Building the image, the first time, needs root.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { boot } from './guest.mjs';
import { asUser, INSTALL } from './user.mjs';

const HOUR = 3_600_000;

const image = resolve(process.argv[2] ?? join(tmpdir(), 'overtime-vm'));
const work = mkdtempSync(join(tmpdir(), 'overtime-guest-'));
process.once('exit', () => rmSync(work, { recursive: true, force: true }));
process.once('SIGINT', () => process.exit(130));
process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

const machine = prepare();
let guest = await boot(machine);
const user = asUser(() => guest);
await guest.root('tar -xf /dev/vdb -C /opt; systemctl start getty@tty1');
await guest.user(INSTALL);
console.log(await guest.root('systemctl --version | head -1; node --version'));

await waitingJob();
await guest.user('loginctl enable-linger dev');
await reboot();
await powerCut();
await longPowerCut();
await guest.root('systemctl start getty@tty1');
await lockThroughout();
await suspend();
await missingNode();
await guest.cutPower();
console.log(process.exitCode ? '\nSome checks failed.' : '\nAll checks passed.');

async function waitingJob() {
  console.log('\n# A waiting job, without linger');
  const { id, reply } = await user.schedule('waiting', '3h');
  console.log(reply);
  check('the reply says that logging out pauses the job', reply.includes('loginctl enable-linger'));
  await user.resting(id);
  const processes = await guest.root(`
    for pid in $(find /sys/fs/cgroup -path '*overtime-${id}*' -name cgroup.procs -exec cat {} +); do
      echo "$(awk '/^Pss:/ { print $2 }' /proc/$pid/smaps_rollup) $(cat /proc/$pid/comm)"
    done`);
  const total = processes.split('\n').reduce((sum, line) => sum + Number.parseInt(line, 10), 0);
  check(
    `no Node waits; PSS is ${total} kB (${processes.replaceAll('\n', ', ')})`,
    total > 0 && !/node/.test(processes),
  );
  await guest.user(`overtime-ctl cancel ${id}`);
  await checkEnd(id, 'cancelled');
}

async function lockThroughout() {
  console.log('\n# The lock, from scheduling to the end');
  const { id } = await user.schedule('lock', '100s');
  console.log(await guest.root('systemd-inhibit --list | cat'));
  // The verdict is looked for after the list, so a sample counts only if the job was live throughout it.
  const samples = await guest.root(`
    while list=$(systemd-inhibit --list --no-legend) && [ ! -e ${user.file(id, 'final')} ]; do
      echo "$list" | awk '/job ${id}/ { lock = $4 " " $6 } END { print lock ? lock : "none" }'
      sleep 0.5
    done`);
  const seen = [...new Set(samples.split('\n'))];
  const held = seen.length === 1 && seen[0].endsWith(' sleep:idle');
  check(`one holder in all ${samples.split('\n').length} samples (pid and lock: ${seen})`, held);
  await checkEnd(id, 'done');
}

async function suspend() {
  console.log('\n# A suspend across the due time');
  const { id, dueAt } = await user.schedule('suspend', '100s');
  await user.resting(id);
  const times = await guest.root(`
    echo ${Math.ceil(dueAt / 1000) + 15} >/sys/class/rtc/rtc0/wakealarm
    date +%s%3N; systemctl suspend --check-inhibitors=no
    until [ "$(cat /sys/power/suspend_stats/success)" = 1 ]; do sleep 0.1; done; date +%s%3N
    until [ -e ${user.file(id, 'stepping')} ] || [ ! -e ${user.file(id, 'setup')} ]; do sleep 0.1; done; date +%s%3N`);
  const [slept, woke, stepped] = times.split('\n').map(Number);
  check(
    `suspended ${span(dueAt - slept)} before the due time, woke ${span(woke - dueAt)} after`,
    slept < dueAt && dueAt < woke,
  );
  await checkEnd(id, 'done');
  const ran = (await user.record(id)).run.startedAt;
  check(`the step began ${span(stepped - woke)} after waking, and the run ${span(ran - woke)}`, ran > dueAt + 10_000);
}

async function reboot() {
  console.log('\n# A reboot, with linger and nobody logged in afterwards');
  const running = await user.startHanging('rebooted-run');
  const { id, reply } = await user.schedule('rebooted-wait', '200s');
  check('the reply no longer mentions linger', !reply.includes('linger'));
  await guest.reboot();
  const booted = await guest.root('awk "/^btime/ { print \\$2 * 1000 }" /proc/stat');
  await checkResumed(running);
  await checkEnd(id, 'done');
  const { run } = await user.record(id);
  check('the waiting job ran once, after the boot', run.attempts === 1 && run.startedAt > Number(booted));
}

async function powerCut() {
  console.log('\n# A power cut of half an hour, in the middle of one run and across the due time of another');
  const { id } = await user.schedule('cut-wait', '20m');
  const running = await user.startHanging('cut-run');
  await guest.cutPower();
  guest = await boot(machine, HOUR / 2);
  await checkResumed(running);
  await checkEnd(id, 'done');
}

async function longPowerCut() {
  console.log('\n# A power cut of three hours');
  const { id } = await user.schedule('overdue-wait', '20m');
  const running = await user.startHanging('overdue-run');
  console.log(`Before the cut:\n${await user.leftovers(running)}`);
  await guest.cutPower();
  guest = await boot(machine, 3.5 * HOUR);
  await checkEnd(id, 'missed');
  await checkEnd(running, 'missed');
  check('neither ran after the boot', (await user.attempts(id)) === 0 && (await user.attempts(running)) === 1);
  const told = await guest.root('cat /home/dev/notifications');
  check('each was announced once', told.match(/^missed/gm)?.length === 2);
}

async function missingNode() {
  console.log('\n# Node is removed while a job waits');
  const { id } = await user.schedule('no-node', '1h');
  await user.resting(id);
  await guest.root('mv /usr/local/bin/node /opt/; date --set "1 hour"');
  await checkEnd(id, 'failed');
  await guest.root('mv /opt/node /usr/local/bin/');
  console.log(await guest.user('overtime-ctl list >/dev/null; overtime-ctl list --all'));
  const told = await guest.root('cat /home/dev/notifications');
  check('the next command announced it, once', told.match(/^failed/gm)?.length === 1);
}

async function checkResumed(id) {
  await checkEnd(id, 'done');
  check('the interrupted run resumed once', (await user.attempts(id)) === 2);
}

async function checkEnd(id, wanted) {
  const { state, reason, leftovers } = await user.ended(id);
  check(`job ${id} is ${state}: ${reason}`, state === wanted);
  check(`no lock, unit, permissions, rules or stored environment is left${leftovers && `:\n${leftovers}`}`, !leftovers);
}

function check(claim, holds) {
  console.log(`${holds ? 'ok    ' : 'FAILED'} ${claim}`);
  if (!holds) process.exitCode = 1;
}

function span(ms) {
  return `${Math.round(ms / 1000)} s`;
}

function prepare() {
  const run = (file, ...args) => execFileSync(file, args, { stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8' });
  if (!existsSync(join(image, 'root.img'))) run('unshare', '--mount', 'bash', 'scripts/vm/build.sh', image);
  run(process.execPath, 'scripts/build.mjs');
  const tarball = run('npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', work)
    .trim()
    .split('\n')
    .at(-1);
  const [disk, payload] = [join(work, 'root.img'), join(work, tarball).replace(/tgz$/, 'tar')];
  // A tar file is made of whole sectors, so it can be a disk.
  run('gunzip', join(work, tarball));
  run('cp', '--sparse=always', join(image, 'root.img'), disk);
  return { image, disk, payload };
}
