import type { Command } from 'commander';
import { bugReport } from '../../doctor/bug-report.ts';
import { type Diagnosis, diagnose, hasProblem } from '../../doctor/diagnose.ts';
import { count, printable } from '../../system/text.ts';
import { print, show } from '../output.ts';

type Options = { live?: boolean; json?: boolean };

const LABELS = { ok: 'ok', warning: 'warning', problem: 'PROBLEM' };

export function define(command: Command): void {
  command
    .option('--live', 'also send one tiny real request through the scheduler; on a Mac, try launchd, the lock and more')
    .option('--json', 'print JSON')
    .action(async ({ live = false, json }: Options) => {
      const findings: Diagnosis[] = [];
      for await (const finding of diagnose(process.cwd(), live)) {
        findings.push(finding);
        if (!json) print(printable(line(finding)));
      }
      const ok = !hasProblem(findings);
      const pasted = live && process.platform === 'darwin' ? `\n${printable(bugReport(findings.map(line)))}\n` : '';
      show({ ok, findings }, json, () => pasted + summary(findings, live));
      if (!ok) process.exitCode = 1;
    });
}

function line({ status, check, message }: Diagnosis): string {
  return `${LABELS[status].padEnd(9)}${check.padEnd(11)}${message}`;
}

function summary(findings: Diagnosis[], live: boolean): string {
  const problems = findings.filter(({ status }) => status === 'problem').length;
  if (problems > 0) return `\n${count(problems, 'problem')} to fix before you rely on a run.`;
  return `\nNothing would stop a run.${live ? '' : ' To try the login with one tiny real request: overtime-ctl doctor --live'}`;
}
