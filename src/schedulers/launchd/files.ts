import { join } from 'node:path';
import { jobFile } from '../../state/paths.ts';
import { listDir, readText } from '../../system/files.ts';
import { homeDir } from '../../system/folders.ts';

/** The verbs of job.sh that launchd runs, each as an agent of its own. */
export type Agent = 'tick' | 'awake';

export function agentsFolder(): string {
  return join(homeDir(), 'Library/LaunchAgents');
}

export function agentLabel(id: string, agent: Agent): string {
  return agent === 'tick' ? `overtime.${id}` : `overtime.${id}.awake`;
}

export function agentFiles(id: string): Record<Agent, string> {
  const file = (agent: Agent): string => join(agentsFolder(), `${agentLabel(id, agent)}.plist`);
  return { tick: file('tick'), awake: file('awake') };
}

/** Ids of this state folder's jobs that have a plist. Searches the text, so that no command pays for an XML parser. */
export function installedAgents(): string[] {
  return listDir(agentsFolder()).flatMap((name) => {
    const id = /^overtime\.([^.]+)(\.awake)?\.plist$/.exec(name)?.[1];
    const text = id && readText(join(agentsFolder(), name));
    if (!id || !text) return [];
    const plain = text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
    return plain.includes(`<string>${jobFile(id, 'job.sh')}</string>`) ? [id] : [];
  });
}
