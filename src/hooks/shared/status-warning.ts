import { surveySettings } from '../../settings/load.ts';
import { notify } from '../../system/notify.ts';

export async function sendWarning(body: string): Promise<void> {
  const { settings } = surveySettings();
  const channels = { desktop: settings.notify, command: settings.notifyCommand };
  await notify({ event: 'warning', title: 'Claude Code is near its usage limit', body }, channels);
}
