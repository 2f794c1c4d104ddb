/** Claude Code frames some results with a paragraph of instructions for the model. */
const FRAMES: [RegExp, string][] = [
  [/^\[Subagent hand-back\].*The report follows:\n */, ''],
  [/\nagentId: \w+ \(use SendMessage .*\n<usage>[^<]*<\/usage>$/, ''],
  [/^Permission for this tool use was denied\. .*?What required approval: /, 'Denied, with nobody to ask: '],
  [/^PreToolUse:\S+ hook error: /, ''],
];

/** A tool's result as a person wants to read it. */
export function withoutFrame(result: string): string {
  return FRAMES.reduce((text, [frame, plain]) => text.replace(frame, plain), result);
}
