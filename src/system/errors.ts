/** A failure the user can act on. It is printed as it stands, with no stack trace, and exits 1. */
export class Failure extends Error {}

/** A mistake in what the user typed. Exits 2. */
export class Misuse extends Failure {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const { code, message = '' } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  // From Node 23, rmSync leaves this one's code empty.
  return code === '' && message.includes('Read-only file system') ? 'EROFS' : code;
}
