/** The tools that change nothing. A subagent's own calls are judged like its parent's. */
export const READ_ONLY_TOOLS = ['Read', 'Grep', 'Glob', 'Agent', 'Task', 'WebFetch', 'WebSearch', 'ToolSearch'];

/** What a tool call is about, such as its command or its file. */
export function subjectOf(input: Record<string, unknown> | undefined): string {
  const fields = ['command', 'file_path', 'notebook_path', 'description', 'pattern', 'url', 'query'];
  const subject = fields.map((field) => input?.[field]).find((value) => typeof value === 'string');
  return subject ?? JSON.stringify(input ?? {});
}
