/** The file to which Claude Code has moved a tool's output, if that was too long to hand back. */
export function savedOutputIn(response: unknown): string | undefined {
  if (typeof response !== 'string' || !response.startsWith('<persisted-output>')) return undefined;
  return /^.*\n.* saved to: (.*\/tool-results\/[\w.-]+)\n/.exec(response)?.[1];
}
