import { settingsFolder, surveySettings } from '../settings/load.ts';
import { type Settings, TABLE } from '../settings/table.ts';
import { Misuse, messageOf } from '../system/errors.ts';
import { printable } from '../system/text.ts';

export type WrapFlags = { resumeText?: string; resumeBuffer?: string; resumeDryRun?: true };

/** A bad flag or variable of the wrapper's own is an error. A fault elsewhere is told, and Claude Code starts, but is not resumed. */
export function wrapSettings(flags: WrapFlags): Settings & { unreadable: boolean } {
  const given = [
    ['--resume-text', TABLE.resumeText, flags.resumeText],
    ['--resume-buffer', TABLE.buffer, flags.resumeBuffer],
    ['--resume-dry-run', TABLE.resumeDryRun, flags.resumeDryRun && '1'],
  ] as const;
  for (const [flag, { kind, variable }, text] of given) {
    if (text === undefined || !variable) continue;
    try {
      kind.parse(text);
    } catch (error) {
      throw new Misuse(`${flag}: ${messageOf(error)}`);
    }
    // The session's hooks inherit it, so a job stands by for as long as the wrapper waits.
    process.env[variable] = text;
  }
  const { settings, errors } = surveySettings({ project: settingsFolder(process.cwd()) });
  const own = errors.find((error) => error.includes('in the variable CLAUDE_RESUME_'));
  if (own) throw new Misuse(own);
  for (const error of errors) console.error(`overtime: ${printable(error)}`);
  if (errors.length > 0) console.error('overtime: until that is mended, no session is resumed after a limit.');
  return { ...settings, unreadable: errors.length > 0 };
}
