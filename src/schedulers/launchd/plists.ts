import { build } from 'plist';
import { type Agent, agentLabel } from './files.ts';

/**
 * launchd's calendar has no year, second or time zone, and a loaded plist cannot be changed. So the plist holds no
 * due time: it fires on every minute, which is the same in all zones, and job.sh compares epoch seconds before it
 * starts Node. A calendar, unlike StartInterval, also fires on waking. It restarts `awake` too, should that die.
 */
export function agentPlist(id: string, agent: Agent, script: string): string {
  const plist = build({
    Label: agentLabel(id, agent),
    ProgramArguments: ['/bin/sh', script, agent],
    RunAtLoad: true,
    StartCalendarInterval: Array.from({ length: 60 }, (_, Minute) => ({ Minute })),
    // The default of ten seconds would hold back a job that is started by hand.
    ThrottleInterval: 1,
    // Otherwise launchd throttles the run's CPU and disk.
    ProcessType: 'Interactive',
    ExitTimeOut: 30,
  });
  return `${plist}\n`;
}
