import which from 'which';
import type { Settings } from '../settings/table.ts';
import { desktopCommand } from '../system/notify.ts';
import { type Finding, ok, warning } from './finding.ts';

/** macOS drops them without an error until then, and does not tell whether that has been done. */
const ON_A_MAC = ' macOS shows them only once Script Editor may notify: run `display notification "test"` in that app.';

/** Sends nothing: the user's command may ring a phone. */
export function checkNotifier({ notify, notifyCommand }: Settings, platform = process.platform): Finding[] {
  const [program = ''] = desktopCommand(platform, '', '');
  const desktop = notify && which.sync(program, { nothrow: true }) && program;
  const channels = [desktop, notifyCommand && 'your notifyCommand'].filter(Boolean);
  const note = desktop && platform === 'darwin' ? ON_A_MAC : '';
  if (channels.length > 0) return [ok(`Notifications go through ${channels.join(' and ')}.${note}`)];
  if (!notify) return [ok('Notifications are switched off.')];
  return [warning(`No notification will show. Install ${program} (libnotify), or set notifyCommand.`)];
}
