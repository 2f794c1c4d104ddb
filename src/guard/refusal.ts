type Kind =
  | 'push'
  | 'publish'
  | 'discard'
  | 'delete'
  | 'data'
  | 'hooks'
  | 'system'
  | 'tamper'
  | 'outside'
  | 'schedule'
  | 'unreadable';

/** `reason` is addressed to the agent: why not, and what to do instead. */
export type Refusal = { kind: string; reason: string };

/** Ends the enclosing `judge` from any depth. */
export function refuse(kind: Kind, reason: string): never {
  throw new Refused(kind, reason);
}

/** The first refusal that `check` meets, if any. */
export function judge(check: () => void): Refusal | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (error instanceof Refused) return { kind: error.kind, reason: error.message };
    throw error;
  }
}

export const LEAVE_TO_USER = 'If the task needs it, say so in your final message and carry on with the rest.';

class Refused extends Error {
  readonly kind: Kind;

  constructor(kind: Kind, reason: string) {
    super(reason);
    this.kind = kind;
  }
}
