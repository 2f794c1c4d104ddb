import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { waitFor } from '../../../src/system/wait.ts';

/** Every process that scheduling leaves behind. The benchmark has a process table of its own, so none is a stranger. */
export async function measure(bench) {
  const cells = [];
  for (const scheduler of ['systemd', 'portable']) {
    const { ctl } = await bench.machine({ systemd: scheduler === 'systemd' });
    const earlier = new Set(processes().map(({ pid }) => pid));
    const job = JSON.parse(await ctl('schedule', '2h', '--task', 'Build the parser', '--json'));
    if (job.scheduler !== scheduler || !job.awake?.held) throw new Error(`Not armed as asked: ${JSON.stringify(job)}`);
    const left = () => processes().filter(({ pid }) => !earlier.has(pid));
    const nodes = () => left().filter(({ program }) => program === process.execPath).length;
    const native = scheduler === 'systemd';
    // The step that checks the job takes a moment to exit.
    await waitFor(() => nodes() <= (native ? 0 : 1), 5000);
    const pss = left().reduce((sum, { kilobytes }) => sum + kilobytes / 1024, 0);
    cells.push(
      { name: 'Node', column: scheduler, value: nodes(), unit: 'processes', limit: native ? '≤ 0' : undefined },
      { name: 'Memory (PSS)', column: scheduler, value: pss, unit: 'MB', limit: native ? '< 5' : undefined },
    );
    await ctl('cancel', job.id);
  }
  const note = 'The targets are for systemd. A shell script stands in for `systemd-inhibit`, which needs logind.';
  return { title: 'A waiting job', note, cells };
}

function processes() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const kilobytes = Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]);
      return [{ pid, kilobytes, program: readlinkSync(`/proc/${pid}/exe`) }];
    } catch {
      // Not a process, or one that has just ended.
      return [];
    }
  });
}
