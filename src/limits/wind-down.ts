const NOTICE =
  /^(?:<system-reminder> ?)?\[?(?:approaching your [\w -]{0,30}limit\W{1,5}claude will wrap up|usage limit (?:reached|approaching)\W{1,5}(?:grace window active|a short grace allowance|wrap(?:ping)? up|brief included wrap-up|checkpoint now))/i;

/** The wordings shown to the user, and those sent to the model. */
export function opensWindDown(text: string): boolean {
  return NOTICE.test(text);
}
