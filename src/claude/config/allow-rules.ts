import * as v from 'valibot';
import { readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import type { Launch } from '../command-line/launch.ts';
import { settingsLayers, splitBom } from './settings-file.ts';

const Allowing = v.object({ permissions: v.object({ allow: v.array(v.string()) }) });

/** The session's allow rules for commands and MCP tools. Claude Code ignores a file that it cannot read, too. */
export function allowRulesOf(project: string, launch?: Launch): string[] {
  const saved = settingsLayers(project).flatMap(
    (file) => parseIfValid(Allowing, splitBom(readText(file)).json)?.permissions.allow ?? [],
  );
  const flagged = (launch?.flags ?? [])
    .filter((flag) => /^--allowed-?tools=/i.test(flag))
    .flatMap((flag) => flag.match(/Bash\([^)]*\)|mcp__[\w-]+/g) ?? []);
  return [...new Set([...saved, ...(launch?.permissions.allow ?? []), ...flagged])].filter((rule) =>
    /^(Bash\(|mcp__)/.test(rule),
  );
}
