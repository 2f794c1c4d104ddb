import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ParseErrorCode, printParseErrorCode, visit } from 'jsonc-parser';
import * as v from 'valibot';
import { Failure, messageOf } from '../../system/errors.ts';
import { unlessMissing } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { claudeDir } from './folders.ts';

const notList = <S extends v.GenericSchema>(schema: S): v.GenericSchema<unknown, v.InferOutput<S>> =>
  v.pipe(
    v.unknown(),
    v.check((value) => !Array.isArray(value), 'Expected an object, not a list'),
    schema as v.GenericSchema<unknown, v.InferOutput<S>>,
  );
const Group = v.looseObject({ hooks: v.optional(v.array(v.looseObject({ command: v.optional(v.unknown()) })), []) });
const ClaudeSettings = notList(
  v.looseObject({
    hooks: v.optional(notList(v.record(v.string(), v.array(Group)))),
    statusLine: v.optional(v.looseObject({ command: v.string(), refreshInterval: v.optional(v.number()) })),
    enabledPlugins: v.fallback(v.record(v.string(), v.unknown()), {}),
  }),
);
export type ClaudeSettings = v.InferOutput<typeof ClaudeSettings>;

const LARGEST = 2 ** 21;
const DEEPEST = 64;

export function settingsPath(): string {
  return join(claudeDir(), 'settings.json');
}

export function managedFolder(): string {
  return process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
}

/** The settings files that apply in a project, strongest first. */
export function settingsLayers(project: string): string[] {
  const projects = ['settings.local.json', 'settings.json'].map((name) => join(project, '.claude', name));
  return [join(managedFolder(), 'managed-settings.json'), ...projects, settingsPath()];
}

/** A settings file, whole. Refuses one that Claude Code would ignore, or that could not be written back unharmed. */
export function readSettingsText(path: string): string | undefined {
  try {
    const bytes = unlessMissing(() => readFileSync(path));
    if (!bytes) return undefined;
    if (bytes.length > LARGEST) throw new Error('it is larger than 2 MB');
    if (!isUtf8(bytes)) {
      const lines = bytes.toString('latin1').split('\n');
      throw new Error(
        `line ${lines.findIndex((line) => !isUtf8(Buffer.from(line, 'latin1'))) + 1}: not saved as UTF-8`,
      );
    }
    const text = bytes.toString();
    checkSyntax(splitBom(text).json);
    parseSettings(text);
    return text;
  } catch (error) {
    throw new Failure(`Cannot read ${path}: ${messageOf(error)}. Correct it and try again.`);
  }
}

/** For text that `readSettingsText` has accepted. */
export function parseSettings(text: string | undefined): ClaudeSettings {
  const result = v.safeParse(ClaudeSettings, JSON.parse(splitBom(text).json));
  if (result.success) return result.output;
  throw new Error(`${v.getDotPath(result.issues[0]) ?? 'top level'}: ${result.issues[0].message}`);
}

/** A missing or blank file counts as an empty object. */
export function splitBom(text = ''): { bom: string; json: string } {
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  return { bom, json: text.trim() ? text.slice(bom.length) : '{}\n' };
}

function checkSyntax(json: string): void {
  const refuse = (line: number, problem: string): never => {
    throw new Error(`line ${line + 1}: ${problem}`);
  };
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number): void => {
    if (++depth > DEEPEST) refuse(line, `nested more than ${DEEPEST} deep`);
  };
  const leave = (): void => void depth--;
  const seen = new Set<string>();
  visit(json, {
    ...{ onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave },
    onComment: (_offset, _length, line) => refuse(line, 'a comment'),
    onError: (code, offset, length, line) => refuse(line, describeError(code, json, offset, length)),
    // Claude Code reads the last of two equal keys, and an edit would go to the first.
    onObjectProperty(key, _offset, _length, line, _column, parent) {
      const path = [...parent(), key];
      if (path[0] !== 'hooks' && path[0] !== 'statusLine') return;
      if (seen.has(path.join('.'))) refuse(line, `"${key}" is given twice`);
      seen.add(path.join('.'));
    },
  });
}

function describeError(code: ParseErrorCode, json: string, offset: number, length: number): string {
  const found = json.charAt(offset);
  if (/[}\]]/.test(found) && json.slice(0, offset).trimEnd().endsWith(',')) return `a comma before "${found}"`;
  if (/['“”‘’]/.test(found)) return `${found} in place of a plain double quote`;
  const name = printParseErrorCode(code);
  if (name === 'InvalidSymbol') return `"${oneLine(json.slice(offset, offset + length), 30)}" is not JSON`;
  return name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}
