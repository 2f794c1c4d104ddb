const TEMPLATE = /^[$%<{[(#]|\$\{|\{\{|\*{3}|\.{3}|…/;
const MADE_UP = /example|placeholder|change[_-]?me|redacted|dummy|(?<![a-z])(your|fake|sample)(?![a-z])|x{6}/i;
const FOR_TESTS = /^(test|dev|local|mock|demo)(?![a-z])|^(my)?(password|passw0rd|pass|secret|token|admin)[\d!]*$/i;

/** Whether a value stands where a secret would: `${TOKEN}`, `<your key>`, `changeme`, `test-123`. */
export function isPlaceholder(value: string): boolean {
  return (
    (TEMPLATE.test(value) && !/^[$%#].*\d.*[!@#%&*]/.test(value.slice(0, 100))) ||
    isMadeUp(value) ||
    FOR_TESTS.test(value)
  );
}

/** Whether a value in an issuer's format is one from a manual. */
export function isMadeUp(value: string): boolean {
  return MADE_UP.test(value);
}

/** Whether a value is more than words: it has letters and digits. */
export function isMixed(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}

/** Whether a value looks generated. Names such as `base64Encoded` change between kinds of character less often. */
export function isOpaque(value: string): boolean {
  if (value.length < 12) return false;
  const start = value.slice(0, 64);
  const digitChanges = start.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  const caseChanges = start.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
  return digitChanges >= 3 || (digitChanges + caseChanges) * 5 > start.length;
}

/** Whether trying likely passwords could find a value from its hash. Most of an address is no secret. */
export function isGuessable(value: string): boolean {
  return value.includes('://') || !(hasRandomPart(value) || (value.length >= 24 && isOpaque(value)));
}

/** Whether a value holds a stretch that nobody would have typed. Unlike a name, a date or a UUID, it is long and unbroken. */
export function hasRandomPart(value: string): boolean {
  return value.match(/[A-Za-z0-9]{16,}/g)?.some(isOpaque) ?? false;
}
