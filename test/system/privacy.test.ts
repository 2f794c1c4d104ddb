import { expect, test } from 'vitest';
import { isPrivateOnMac, namesLocalNetwork } from '../../src/system/privacy.ts';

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

test.each([
  ['http://192.168.1.20:4000', true],
  ['postgres://app:secret@db.local/app', true],
  ['https://172.20.0.3', true],
  ['https://172.32.0.3', false],
  ['http://127.0.0.1:8080', false],
  ['https://10.1.2.3.example.com', false],
  ['/Users/dev/.local', false],
])('%s is on the local network: %s', (value, local) => {
  expect(namesLocalNetwork(value)).toBe(local);
});
