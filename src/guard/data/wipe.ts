import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import { shown } from '../shell/gaps.ts';
import type { Call, Shell } from '../shell/state.ts';
import { isAllowed } from './allowance.ts';
import { wipesThroughClient } from './clients.ts';
import { wipesOverHttp } from './http.ts';
import { wipesByVerb } from './verbs.ts';

/** Refuses to wipe a database, a volume, a bucket or a cloud resource: no snapshot holds those. */
export function checkData(call: Call): void {
  if (call.args.some((arg) => REHEARSAL.test(arg))) return;
  if (!(wipesThroughClient(call) ?? wipesOverHttp(call) ?? wipesByVerb(call))) return;
  checkWipe(`\`${shown([call.name, ...call.args].join(' '))}\``, call.shell);
}

/** `what` wipes data, and may only if the user has allowed it. */
export function checkWipe(what: string, shell: Shell): void {
  if (!isAllowed(shell)) refuseWipe(what);
}

export function refuseWipe(what: string): never {
  refuse(
    'data',
    `${what} would wipe data that no snapshot holds. Work on a new database or resource with "test" in its name instead. Only the user can permit this, with --allow. ${LEAVE_TO_USER}`,
  );
}

const REHEARSAL = /^(--help|--(dry-?run|dry_run|pretend|dump-sql|preview-only|what-if)(=(?!false|none).*)?)$/;
