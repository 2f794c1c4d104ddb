// Nothing is executed, so some text cannot be known. A private-use character stands in for each kind of gap.

/** Any text at all, such as the output of an unfamiliar program. */
export const UNKNOWN = '\ue000';
/** A variable that has no value here. It is most likely empty, but the user's shell profile may set it. */
export const UNSET = '\ue001';
/** A relative name that was picked by some filter. */
export const SOME = '\ue002';
/** The id of a process that the run depends on. */
export const OWN_PROCESS = '\ue003';
/** The patch that holds every uncommitted change. */
export const WHOLE_DIFF = `${UNKNOWN} diff\n`;

export function startsUnknown(text: string): boolean {
  return text.startsWith(UNKNOWN) || text.startsWith(UNSET);
}

/** Whether a path names one known place: it has no gap and no wildcard. */
export function isPlain(path: string): boolean {
  return !/[\ue000-\ue003*?[]/.test(path);
}

/** Text fit for a reason: short, and with its gaps visible. */
export function shown(text: string): string {
  return (text.length > 200 ? `${text.slice(0, 200)}…` : text).replace(/[\ue000-\ue003]/g, '…');
}
