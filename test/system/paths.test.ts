import { expect, test } from 'vitest';
import { isInTree } from '../../src/system/paths.ts';

test("a session's folder is found in a work tree with a decomposed name, on macOS alone", () => {
  const [cwd, top] = ['/café 한글/src'.normalize('NFC'), '/café 한글'.normalize('NFD')];
  expect([isInTree(cwd, top, 'darwin'), isInTree(cwd, top, 'linux')]).toEqual([true, false]);
});
