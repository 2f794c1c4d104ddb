// Runs the packed product as an ordinary user in a Debian guest, through real suspends, reboots and power cuts.
// usage: [GUESTS=DIR] node scripts/vm/check.mjs trixie|bookworm [CHECK…]   Building the image, the first time, needs root.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { boot } from './guest.mjs';
import { BECOME_LAPTOP, CLOSE_LID, OPEN_LID, PLUG_IN, SUSPEND, sleepOnce, UNPLUG, WATCH_SLEEP } from './laptop.mjs';
import { asUser, INSTALL } from './user.mjs';

const HOUR = 3_600_000;

const CHECKS = {
  waitingJob,
  lockThroughout,
  wake,
  cancel,
  lid,
  bag,
  shutWake,
  queue,
  reboot,
  powerCut,
  longPowerCut,
  missingNode,
};

const [suite, ...chosen] = process.argv.slice(2);
if (!/^[a-z]+$/.test(suite ?? '') || chosen.some((name) => !Object.hasOwn(CHECKS, name))) {
  console.error(`Name a Debian release, such as trixie or bookworm, then any of: ${Object.keys(CHECKS).join(' ')}`);
  process.exit(2);
}
const image = join(process.env.GUESTS ?? join(tmpdir(), 'overtime-guests'), suite);
const work = mkdtempSync(join(tmpdir(), 'overtime-guest-'));
process.once('exit', () => rmSync(work, { recursive: true, force: true }));
process.once('SIGINT', () => process.exit(130));
process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

const machine = prepare();
let guest = await boot(machine);
const user = asUser(() => guest);
await guest.root('tar -xf /dev/vdb -C /opt; systemctl start getty@tty1');
await guest.root(WATCH_SLEEP);
await guest.user(INSTALL);
const versions = await guest.root('systemctl --version | head -1; node --version');
const wakes = Number(versions.split(' ')[1]) >= 254;
console.log(versions);

for (const name of chosen.length > 0 ? chosen : Object.keys(CHECKS)) {
  await guest.root('systemctl start getty@tty1');
  await CHECKS[name]();
}
await guest.cutPower();
console.log(process.exitCode ? '\nSome checks failed.' : '\nAll checks passed.');

async function waitingJob() {
  console.log('\n# A waiting job, without linger');
  await guest.root('loginctl disable-linger dev');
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
  const { id } = await user.schedule('lock', '60s');
  console.log(await guest.root('systemd-inhibit --list | cat'));
  // The verdict is looked for after the list, so a sample counts only if the job was live throughout it.
  const samples = await guest.root(`
    while list=$(systemd-inhibit --list --no-legend) && [ ! -e ${user.file(id, 'final')} ]; do
      echo "$list" | awk '/job ${id}/ { lock = $4 " " $6 } END { print lock ? lock : "none" }'
      sleep 0.5
    done`);
  const seen = [...new Set(samples.split('\n'))];
  const held = seen.length === 1 && seen[0].endsWith(' sleep');
  check(`one holder in all ${samples.split('\n').length} samples (pid and lock: ${seen})`, held);
  await checkEnd(id, 'done');
}

async function wake() {
  console.log('\n# Suspended by the user before the due time');
  const { id, awake, dueAt } = await dueIn(wakes ? 85 : 25, 'wake');
  check(`the reply says "${awake}"`, awake.includes('alarm is set') === wakes);
  const { slept, woke } = await sleepOnce(guest, SUSPEND, dueAt + 5000);
  const times = `suspended ${span(dueAt - slept)} before the due time`;
  if (wakes) check(`${times}, woken ${span(dueAt - woke)} before it`, woke - slept > 10_000 && woke < dueAt);
  else check(`${times}, asleep until the test woke it ${span(woke - dueAt)} after`, slept < dueAt && dueAt < woke);
  await checkEnd(id, 'done');
  const ran = (await user.record(id)).run.startedAt;
  check(`the run began ${span(ran - dueAt)} after the due time`, ran >= Math.max(dueAt, woke));
}

async function cancel() {
  console.log('\n# Suspended after a cancel');
  const { id, dueAt } = await user.schedule('cancel', '1h');
  await user.resting(id);
  await guest.user(`overtime-ctl cancel ${id}`);
  await checkEnd(id, 'cancelled');
  await setClock(dueAt - 78_000);
  const { slept, woke } = await sleepOnce(guest, SUSPEND, dueAt + 5000);
  check(
    `suspended ${span(dueAt - slept)} before the due time, asleep until the test woke it ${span(woke - dueAt)} after`,
    slept < dueAt - 60_000 && dueAt < woke,
  );
}

async function lid() {
  console.log('\n# The lid is closed under --lid');
  await guest.root(BECOME_LAPTOP);
  const { id, awake } = await dueIn(15, 'lid', '--lid');
  check(`the reply says "${awake}"`, awake.includes('leaves it working, for as long'));
  const closed = await guestTime();
  const { slept } = await sleepOnce(guest, CLOSE_LID, 0, OPEN_LID);
  const { at } = await checkEnd(id, 'done');
  check(`it stayed up for ${span(at - closed)}, and slept ${span(slept - at)} after the job's end`, slept > at);
}

async function bag() {
  console.log('\n# The plug is pulled under --lid, and the laptop stays shut across the due time');
  await guest.root(BECOME_LAPTOP);
  const { id, dueAt } = await dueIn(40, 'bag', '--lid');
  await guest.root(CLOSE_LID);
  const pulled = await guestTime();
  const first = await sleepOnce(guest, UNPLUG, dueAt + 5000);
  check(`it slept ${span(first.slept - pulled)} after the plug was pulled`, first.slept < dueAt);
  const second = await sleepOnce(guest, '');
  check(`woken, it slept again after ${span(second.slept - first.woke)}`, second.slept > dueAt);
  const locks = await guest.root(`systemd-inhibit --list --no-legend | sed -n '/job ${id}/p'`);
  const { phase, run } = await user.record(id);
  check(`it holds no lock and has started nothing, as ${phase.why}`, !locks && !run && phase.state === 'watching');
  await guest.root(OPEN_LID);
  await checkEnd(id, 'done');
  await guest.root(PLUG_IN);
}

async function shutWake() {
  console.log('\n# Asleep with the lid closed and no lock, then woken on mains under --lid');
  if (!wakes) return console.log('skipped: this systemd cannot wake the machine');
  await guest.root(BECOME_LAPTOP);
  await guest.root(UNPLUG);
  const { id, awake, dueAt } = await dueIn(90, 'shut-wake', '--lid');
  check(`the reply says "${awake}"`, awake.includes('--lid needs mains power'));
  const first = await sleepOnce(guest, CLOSE_LID, dueAt, PLUG_IN);
  check(`it slept, and was woken ${span(dueAt - first.woke)} before the due time`, first.woke < dueAt - 30_000);
  const { slept } = await sleepOnce(guest, '', 0, OPEN_LID);
  const { at } = await checkEnd(id, 'done');
  check(`it stayed up for ${span(at - first.woke)}, and slept ${span(slept - at)} after the job's end`, slept > at);
}

async function queue() {
  console.log('\n# Three tasks with the lid closed, of which only the second has --lid');
  await guest.root(BECOME_LAPTOP);
  await guest.user('git init -q queue 2>/dev/null; git -C queue commit -q --allow-empty -m Start');
  const tasks = [];
  for (const words of ['One --at 1h', 'Two --lid', 'Three']) tasks.push(await user.add('queue', words));
  for (const [index, { awake }] of tasks.entries()) {
    check(`reply ${index + 1} says "${awake}"`, awake.includes('leaves it working') === index > 0);
  }
  const { dueAt } = tasks[0];
  await setClock(dueAt - 15_000);
  const closed = await guestTime();
  const { slept } = await sleepOnce(guest, CLOSE_LID, 0, OPEN_LID);
  const ends = [];
  for (const { id } of tasks) ends.push((await checkEnd(id, 'done')).at);
  const at = Math.max(...ends);
  check(`it stayed up for ${span(at - closed)}, and slept ${span(slept - at)} after the last task's end`, slept > at);
}

async function reboot() {
  console.log('\n# A reboot, with linger and nobody logged in afterwards');
  await prepareRestart();
  const running = await user.startHanging('rebooted-run');
  const { id, reply, dueAt } = await user.schedule('rebooted-wait', '1h');
  check('the reply no longer mentions linger', !reply.includes('linger'));
  await guest.reboot();
  const booted = 1000 * Number(await guest.root("sed -n 's/^btime //p' /proc/stat"));
  await checkResumed(running);
  await setClock(dueAt);
  await checkEnd(id, 'done');
  const { run } = await user.record(id);
  check('the waiting job ran once, after the boot', run.attempts === 1 && run.startedAt > booted);
}

async function powerCut() {
  console.log('\n# A power cut of half an hour, in the middle of one run and across the due time of another');
  await prepareRestart();
  const { id } = await user.schedule('cut-wait', '20m');
  const running = await user.startHanging('cut-run');
  await guest.cutPower();
  guest = await boot(machine, HOUR / 2);
  await checkResumed(running);
  await checkEnd(id, 'done');
}

async function longPowerCut() {
  console.log('\n# A power cut of three hours');
  await prepareRestart();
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

/** A boot takes the time from the hardware clock, which earlier checks have left behind. */
async function prepareRestart() {
  await setClock(Date.now());
  await guest.user('loginctl enable-linger dev; sync');
}

async function checkResumed(id) {
  await checkEnd(id, 'done');
  check('the interrupted run resumed once', (await user.attempts(id)) === 2);
}

async function checkEnd(id, wanted) {
  const { state, at, reason, leftovers } = await user.ended(id);
  check(`job ${id} is ${state}: ${reason}`, state === wanted);
  check(
    `no lock, alarm, unit, permissions, rules or stored environment is left${leftovers && `:\n${leftovers}`}`,
    !leftovers,
  );
  return { at };
}

/** However long scheduling takes in a slow guest, the job is then that many seconds off. */
async function dueIn(seconds, project, flags = '') {
  const job = await user.schedule(project, `1h ${flags}`);
  await user.resting(job.id);
  await setClock(job.dueAt - seconds * 1000);
  return job;
}

function setClock(time) {
  return guest.root(`date --set @${Math.round(time / 1000)}`);
}

async function guestTime() {
  return Number(await guest.root('date +%s%3N'));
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
  if (!existsSync(join(image, 'root.img'))) run('unshare', '--mount', 'bash', 'scripts/vm/build.sh', suite, image);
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
