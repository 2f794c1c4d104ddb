import type { Command } from 'commander';
import { findSession, latestSession } from '../../claude/sessions/find-session.ts';
import { describeStatus, statusOf } from '../../report/status.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .option('--session <id>', 'the session whose budget and job to show; by default the latest of this folder')
    .option('--json', 'print JSON')
    .action(({ session: id, json }: { session?: string; json?: boolean }) => {
      const [cwd, now] = [process.cwd(), Date.now()];
      const session = id === undefined ? latestSession(cwd) : findSession({ id, cwd });
      show(statusOf(session, now), json, (status) => describeStatus(status, now, process.stdout.columns));
    });
}
