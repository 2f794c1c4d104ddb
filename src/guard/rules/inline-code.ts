import { UNKNOWN } from '../shell/gaps.ts';
import { readLeadingOptions } from '../shell/options.ts';
import { type Call, spend, subshell } from '../shell/state.ts';
import { checkDeletion } from './deletion.ts';

const TEXT = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
// Strings and comments are consumed whole, so a call that is only mentioned in one is not seen.
const SKIPPED = String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\`[^\`]*\`?|(?:#|//).*`;
const CALLED = String.raw`system|popen|execSync|(?:execFile|spawn)Sync|subprocess\.\w{1,20}|rmtree|rmSync|rm_rf`;
const CALL = String.raw`\b(${CALLED})\(((?:[\s[,]|${TEXT}){1,200})(?=[\])\w{])`;

/** Judges the plain cases in `python -c` and its kin: running a command, or deleting a tree, given as a literal. */
export function checkInlineCode({ name, args, stdin, shell }: Call): void {
  if (!/^(python[\d.]*|node|ruby|perl)$/.test(name)) return;
  const { values, operands } = readLeadingOptions(args, '-c -e -p --eval');
  const code = values('-c -e -p --eval').find(Boolean) ?? ((operands[0] ?? '-') === '-' ? stdin : '');
  spend(shell, code.length);
  for (const [, called, list = ''] of code.matchAll(new RegExp(`${CALL}|${SKIPPED}`, 'g'))) {
    const [first, ...rest] = (list.match(new RegExp(TEXT, 'g')) ?? []).map((literal) => literal.slice(1, -1));
    if (called === undefined || first === undefined) continue;
    const words = rest.length > 0 ? [first, ...rest] : ['eval', first.replace(/\\(["'])/g, '$1')];
    if (called.startsWith('rm')) checkDeletion(first, shell);
    else shell.shared.run.command(words, subshell(shell), UNKNOWN);
  }
}
