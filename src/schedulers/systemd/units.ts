import { SECOND } from '../../system/clock.ts';

// Healthy starts count too, so this only ends the restarts of a job whose folder is gone. job.sh counts failures.
const START_LIMIT = 'StartLimitIntervalSec=5min\nStartLimitBurst=15';

export function unitNames(id: string): Record<'awake' | 'service' | 'timer', string> {
  return { awake: `overtime-${id}-awake.service`, service: `overtime-${id}.service`, timer: `overtime-${id}.timer` };
}

/** OnStartupSec fires at arming and at each login or boot. Unlike Persistent, it also finds an interrupted run. */
export function timerUnit(id: string, dueAt: number): string {
  const due = new Date(Math.ceil(dueAt / SECOND) * SECOND).toISOString();
  return `[Unit]
Description=overtime: timer of job ${id}
Wants=${unitNames(id).awake}

[Timer]
OnCalendar=${due.slice(0, 10)} ${due.slice(11, 19)} UTC
OnStartupSec=1s
AccuracySec=1s

[Install]
WantedBy=timers.target
`;
}

/** KillMode lets the step stop its own child. OOMPolicy keeps the run going when one of its commands is killed. */
export function serviceUnit(id: string, script: string): string {
  return `[Unit]
Description=overtime: job ${id}
Wants=${unitNames(id).awake}
${START_LIMIT}

[Service]
Type=exec
ExecStart=/bin/sh ${quoteArgument(script)} step
ExecStopPost=-/bin/sh ${quoteArgument(script)} post
Restart=on-failure
RestartSec=5
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=30
`;
}

/** 143 is the script's answer to SIGTERM: no failure when systemd stops it, but a stray kill is undone. */
export function awakeUnit(id: string, script: string): string {
  return `[Unit]
Description=overtime: keep awake for job ${id}
${START_LIMIT}

[Service]
Type=exec
ExecStart=/bin/sh ${quoteArgument(script)} awake
Restart=on-failure
RestartSec=5
SuccessExitStatus=143
RestartForceExitStatus=143
`;
}

export function quoteArgument(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replace(/[%$]/g, '$&$&')}"`;
}
