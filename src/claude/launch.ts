import { resolve } from 'node:path';
import * as v from 'valibot';
import { readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

const rules = v.optional(v.array(v.string()), []);
const Permissions = v.object({ allow: rules, deny: rules, ask: rules });
const FlagSettings = v.object({
  permissions: v.optional(Permissions, {}),
  sandbox: v.optional(v.record(v.string(), v.unknown())),
});

/** What a session's command line granted or forbade. `--resume` forgets it, which could widen a run's permissions. */
export const Launch = v.object({ flags: v.array(v.string()), ...FlagSettings.entries });
export type Launch = v.InferOutput<typeof Launch>;

const SWITCHES = ['--restricted', '--strict-mcp-config', '--disable-slash-commands'];
const SINGLE = ['--plugin-dir', '--setting-sources', '--fallback-model', '--settings'];
const LISTS = [
  '--allowedTools',
  '--allowed-tools',
  '--disallowedTools',
  '--disallowed-tools',
  '--tools',
  '--mcp-config',
];

export function launchIn(argv: string[], cwd: string): Launch {
  const flags: string[] = [];
  let settings = v.parse(FlagSettings, {});
  let open: string | undefined;
  for (const word of argv.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? [arg])) {
    if (word === '--') break;
    if (word.startsWith('-')) {
      if (SWITCHES.includes(word)) flags.push(word);
      open = [...SINGLE, ...LISTS].includes(word) ? word : undefined;
    } else if (open) {
      const inline = word.trimStart().startsWith('{');
      if (open === '--settings')
        settings = parseIfValid(FlagSettings, inline ? word : readText(resolve(cwd, word))) ?? settings;
      // An inline MCP configuration may hold a secret.
      else if (!inline) flags.push(`${open}=${word}`);
      if (SINGLE.includes(open)) open = undefined;
    }
  }
  return { flags, ...settings };
}
