import { chmodSync, existsSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { claudeDir } from '../claude/folders.ts';
import { commandFile, commandOwner, commandPath, SLASH_COMMANDS } from '../claude/slash-commands.ts';
import { parseSettings, settingsPath, withOurs, withoutOurs } from '../claude/user-settings.ts';
import { fingerprint } from '../spend/fingerprint.ts';
import { linkTarget, listDir, readText, unlessMissing, writeAtomic } from '../system/files.ts';
import { packageFile, stateDir } from '../system/folders.ts';
import { parseIfValid } from '../system/json.ts';
import { withLock } from '../system/lock.ts';
import { shellQuote } from '../system/text.ts';

export type Changes = { changed: string[]; keptCommands: string[]; hooksDisabled: boolean; statusLineKept: boolean };

/** The backup: settings.json as it was before the first install. Null if there was none. */
const Receipt = v.object({ version: v.literal(1), before: v.nullable(v.string()), hadCommandsFolder: v.boolean() });

type Plan = Map<string, string | undefined>;

export function install(dryRun: boolean): Promise<Changes> {
  return apply(dryRun, (present, clean) => {
    const { bom, json } = split(clean);
    const launcher = { root: shellQuote(packageFile()), node: shellQuote(process.execPath) };
    const installed = bom + withOurs(json, launcher);
    // Someone may have put hooks of their own after ours; an install that would only reorder them is no change.
    const same = present !== undefined && isDeepStrictEqual(sortedLines(installed), sortedLines(present));
    const hadCommandsFolder = readReceipt()?.hadCommandsFolder ?? existsSync(dirname(commandPath('overtime')));
    const plan: Plan = new Map();
    if (!same) plan.set(receiptPath(), JSON.stringify({ version: 1, before: clean ?? null, hadCommandsFolder }));
    plan.set(settingsPath(), same ? present : installed);
    for (const name of Object.keys(SLASH_COMMANDS))
      if (commandOwner(name) !== 'user') plan.set(commandPath(name), commandFile(name));
    return plan;
  });
}

export async function uninstall(dryRun: boolean): Promise<Changes> {
  const receipt = readReceipt();
  const changes = await apply(dryRun, (_present, clean) => {
    const ours = Object.keys(SLASH_COMMANDS).filter((name) => commandOwner(name) === 'overtime');
    return new Map([
      [settingsPath(), clean],
      ...[...ours.map(commandPath), receiptPath()].map((path) => [path, undefined] as const),
    ]);
  });
  const commands = dirname(commandPath('overtime'));
  if (!dryRun && receipt?.hadCommandsFolder === false && listDir(commands).length === 0)
    unlessMissing(() => rmdirSync(commands));
  return changes;
}

/** `plan` gets settings.json as it is and as it would be without us, and says what each file should hold. */
async function apply(
  dryRun: boolean,
  plan: (present: string | undefined, clean: string | undefined) => Plan,
): Promise<Changes> {
  const work = (): Changes => {
    const present = readText(settingsPath());
    const clean = cleaned(present);
    const due = [...plan(present, clean)].filter(([path, text]) => readText(path) !== text);
    if (!dryRun) for (const [path, text] of due) put(path, text);
    const settings = parseSettings(split(clean).json);
    return {
      changed: due.map(([path]) => path).filter((path) => path !== receiptPath()),
      keptCommands: Object.keys(SLASH_COMMANDS).filter((name) => commandOwner(name) === 'user'),
      hooksDisabled: settings.disableAllHooks === true,
      statusLineKept: settings.statusLine !== undefined,
    };
  };
  return dryRun ? work() : withLock(join(stateDir(), 'install'), work);
}

/** The settings without our entries. Where nothing else has changed, that is the backup, to the byte. */
function cleaned(present: string | undefined): string | undefined {
  const { bom, json } = split(present);
  const backup = readReceipt()?.before;
  const before = split(backup ?? undefined).json;
  const rest = withoutOurs(json, parseSettings(before));
  if (rest === json) return present;
  const untouched = backup !== undefined && isDeepStrictEqual(JSON.parse(rest), JSON.parse(before));
  return untouched ? (backup ?? undefined) : bom + rest;
}

function split(text = ''): { bom: string; json: string } {
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  return { bom, json: text.trim() ? text.slice(bom.length) : '{}\n' };
}

function sortedLines(text: string): string[] {
  return JSON.stringify(JSON.parse(split(text).json), null, 1)
    .split(/,?\n/)
    .sort();
}

/** Writes through a link and keeps the file's mode, so that a dotfiles set-up stays as it is. */
function put(path: string, text: string | undefined): void {
  const target = linkTarget(path);
  if (text === undefined) {
    rmSync(target, { force: true });
    return;
  }
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  writeAtomic(target, text);
  if (mode !== undefined) chmodSync(target, mode);
}

function readReceipt(): v.InferOutput<typeof Receipt> | undefined {
  return parseIfValid(Receipt, readText(receiptPath()));
}

function receiptPath(): string {
  return join(stateDir(), 'installs', `${fingerprint(claudeDir()).toString(36)}.json`);
}
