import which from 'which';
import type { Settings } from '../../settings/load.ts';
import { desktopCommand } from '../../system/notify.ts';
import { type Finding, ok, warning } from './finding.ts';

/** Sends nothing: the user's command may ring a phone. */
export function checkNotifier({ notify, notifyCommand }: Settings): Finding[] {
  const [program = ''] = desktopCommand(process.platform, '', '');
  const desktop = notify && which.sync(program, { nothrow: true }) && program;
  const channels = [desktop, notifyCommand && 'your notifyCommand'].filter(Boolean);
  if (channels.length > 0) return [ok(`Notifications go through ${channels.join(' and ')}.`)];
  if (!notify) return [ok('Notifications are switched off.')];
  return [warning(`No notification will show. Install ${program} (libnotify), or set notifyCommand.`)];
}
