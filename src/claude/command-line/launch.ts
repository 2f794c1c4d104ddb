import { resolve } from 'node:path';
import * as v from 'valibot';
import { readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { readFlags, takesValue, words } from './flags.ts';

const rules = v.optional(v.array(v.string()), []);
const Permissions = v.object({ allow: rules, deny: rules, ask: rules });
const FlagSettings = v.object({
  permissions: v.optional(Permissions, {}),
  sandbox: v.optional(v.record(v.string(), v.unknown())),
});

/** What a session's command line granted or forbade. `--resume` forgets it, which could widen a run's permissions. */
export const Launch = v.object({ flags: v.array(v.string()), ...FlagSettings.entries });
export type Launch = v.InferOutput<typeof Launch>;

const CARRIED = words(`--restricted --strict-mcp-config --disable-slash-commands --plugin-dir --setting-sources
  --fallback-model --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --mcp-config`);

export function launchIn(argv: string[], cwd: string): Launch {
  const { flags } = readFlags(argv);
  const isInline = (value: string): boolean => value.trimStart().startsWith('{');
  const carried = flags
    .filter(({ name }) => CARRIED.includes(name))
    .flatMap(({ name, values }) => {
      if (values.length === 0) return takesValue(name) ? [] : [name];
      // An inline MCP configuration may hold a secret.
      return values.filter((value) => !isInline(value)).map((value) => `${name}=${value}`);
    });
  const given = flags.findLast(({ name }) => name === '--settings')?.values[0];
  const settings = given && parseIfValid(FlagSettings, isInline(given) ? given : readText(resolve(cwd, given)));
  return { flags: carried, ...(settings || v.parse(FlagSettings, {})) };
}
