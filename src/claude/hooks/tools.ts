/** The tools that change nothing. A subagent's own calls are judged like its parent's. */
export const READ_ONLY_TOOLS = ['Read', 'Grep', 'Glob', 'Agent', 'Task', 'WebFetch', 'WebSearch', 'ToolSearch'];

/** What a tool call is about, such as its command or its file. */
export function subjectOf(input: Record<string, unknown> | undefined): string {
  const fields = ['command', 'file_path', 'notebook_path', 'description', 'pattern', 'url', 'query'];
  const subject = fields.map((field) => input?.[field]).find((value) => typeof value === 'string');
  return subject ?? JSON.stringify(input ?? {});
}

/** The file to which Claude Code has moved a tool's output, if that was too long to hand back. */
export function savedOutputIn(response: unknown): string | undefined {
  if (typeof response !== 'string' || !response.startsWith('<persisted-output>')) return undefined;
  return /^.*\n.* saved to: (.*\/tool-results\/[\w.-]+)\n/.exec(response)?.[1];
}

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
