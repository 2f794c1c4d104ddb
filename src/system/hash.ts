/** A 53-bit hash. Loading node:crypto would take most of the time that a hook has. */
export function hash(text: string): number {
  let low = 0x811c9dc5 | 0;
  let high = text.length;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ low, 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** The hash as at most eleven letters and digits, fit for a file name. */
export function hashName(text: string): string {
  return hash(text).toString(36);
}
