import { join } from 'node:path';
import * as v from 'valibot';
import { readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import type { Launch } from '../command-line/launch.ts';
import { splitBom } from './settings-file.ts';

const rules = v.optional(v.array(v.string()), []);
const Limiting = v.object({ permissions: v.object({ deny: rules, ask: rules }) });

/**
 * Adds the project's deny and ask rules, for a run in `copy`, its folder in another work tree. Claude Code reads
 * `.claude/settings.json` there, where it lacks whatever is not committed.
 */
export function withLimitsOf(project: string, copy: string, launch: Launch): Launch {
  const text = readText(join(project, '.claude/settings.json'));
  const theirs = parseIfValid(Limiting, splitBom(text).json)?.permissions;
  if (!theirs) return launch;
  // A path with one slash in front starts at the project, but in `--settings` at that file's folder.
  const anchored = (rule: string): string =>
    rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool) => `${tool}(/${copy.replace(/[\\*?[\]()]/g, '\\$&')}/`);
  const joined = (kind: 'deny' | 'ask'): string[] => [
    ...new Set([...launch.permissions[kind], ...theirs[kind].map(anchored)]),
  ];
  return { ...launch, permissions: { ...launch.permissions, deny: joined('deny'), ask: joined('ask') } };
}
