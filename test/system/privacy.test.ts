import { expect, test } from 'vitest';
import { isPrivateOnMac } from '../../src/system/privacy.ts';

test.each([
  ['/Users/dev/Documents/app', true],
  ['/Users/dev/desktop', true],
  ['/Users/dev/Library/Mobile Documents/com~apple~CloudDocs/app', true],
  ['/Volumes/Work/app', true],
  ['/Users/dev/Documents-old/app', false],
  ['/Users/dev/code/Documents', false],
])('macOS guards %s: %s', (path, guarded) => {
  expect(isPrivateOnMac(path, '/Users/dev')).toBe(guarded);
});
