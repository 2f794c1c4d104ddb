import { inTestEnvironment } from '../data/names.ts';
import { wipesData, wipesInCode } from '../data/statements.ts';
import { checkWipe } from '../data/wipe.ts';
import { UNKNOWN } from '../shell/gaps.ts';
import { readLeadingOptions, readOptions } from '../shell/options.ts';
import { type Call, countWork, subshell } from '../shell/state.ts';
import { checkDeletion } from './deletion.ts';
import { checkFileDeletion } from './files.ts';

const TEXT = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
// Strings and comments are consumed whole, so a call that is only mentioned in one is not seen.
const SKIPPED = String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\`[^\`]*\`?|(?:#|//).*`;
const CALLED = String.raw`system|popen|execSync|(?:execFile|spawn)Sync|subprocess\.\w{1,20}|rmtree|rmSync|rm_rf|unlinkSync|os\.(?:remove|unlink)|execute|query|\$?executeRawUnsafe`;
const CALL = String.raw`\b(${CALLED})\(((?:[\s[,]|${TEXT}){1,200})(?=[\])\w{])`;

/** Judges the plain cases in `python -c` and its kin: a command, a deletion or a statement given as a literal. */
export function checkInlineCode(call: Call): void {
  const { shell } = call;
  const code = codeOf(call);
  if (!code) return;
  countWork(shell, code.length);
  const mayWipe = /sqlite|duckdb|:memory:|[_/]test(db)?\b["']/i.test(code) || inTestEnvironment(shell);
  if (!mayWipe && wipesInCode(code.replace(new RegExp(SKIPPED, 'g'), '""'))) checkWipe('This code', shell);
  for (const [, called, list = ''] of code.matchAll(new RegExp(`${CALL}|${SKIPPED}`, 'g'))) {
    const [first, ...rest] = (list.match(new RegExp(TEXT, 'g')) ?? []).map((literal) => literal.slice(1, -1));
    if (called === undefined || first === undefined) continue;
    const words = rest.length > 0 ? [first, ...rest] : ['eval', first.replace(/\\(["'])/g, '$1')];
    if (called.startsWith('rm')) checkDeletion(first, shell);
    else if (/^(unlink|os\.)/.test(called)) checkFileDeletion(first, shell);
    else if (/execute|query/.test(called)) {
      if (!mayWipe && wipesData(first, false)) checkWipe('This code', shell);
    } else shell.shared.run.command(words, subshell(shell), UNKNOWN);
  }
}

function codeOf({ name, args, stdin }: Call): string | undefined {
  if (name === 'rails') return /^(runner|r)$/.test(args[0] ?? '') ? args.slice(1).join('\n') : undefined;
  if (!/^(python[\d.]*|node|tsx|ts-node|bun|ruby|perl|php|manage\.py)$/.test(name)) return undefined;
  // Django's `shell` and Laravel's `tinker`.
  if (args.slice(0, 2).some((arg) => /^(shell|shell_plus|tinker)$/.test(arg))) {
    return readOptions(args, '-c --command --execute').values('-c --command --execute')[0] ?? stdin;
  }
  const { values, operands } = readLeadingOptions(args, '-c -e -p --eval');
  return values('-c -e -p --eval').find(Boolean) ?? ((operands[0] ?? '-') === '-' ? stdin : undefined);
}
