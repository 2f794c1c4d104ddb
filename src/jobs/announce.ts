import { basename } from 'node:path';
import { redact } from '../secrets/redact.ts';
import { surveySettings } from '../settings/load.ts';
import { notify } from '../system/notify.ts';

const TITLES = {
  warning: 'Claude Code is near its usage limit',
  scheduled: 'Resume scheduled',
  resumed: 'Resumed',
  finished: 'Finished',
  'needs-you': 'Needs you',
  missed: 'Missed',
  failed: 'Failed',
};

export type News = keyof typeof TITLES;

export function announce(event: News, project: string | undefined, body: string): Promise<void> {
  const { notify: desktop, notifyCommand: command } = surveySettings().settings;
  const title = `overtime: ${TITLES[event]}${project ? ` (${basename(project)})` : ''}`;
  return notify({ event, title, body: redact(body) }, { desktop, command });
}
