import type { Confiner } from './confiner.ts';

/** macOS. Folders go in as parameters, so that no name can be read as part of the profile. */
export const seatbelt: Confiner = {
  name: 'sandbox-exec',
  nests: false,
  words: (folders, find) => [
    find('sandbox-exec'),
    ...folders.flatMap((folder, index) => ['-D', `W${index}=${folder}`]),
    '-p',
    [
      '(version 1)',
      '(allow default)',
      '(deny file-write*)',
      ...folders.map((_folder, index) => `(allow file-write* (subpath (param "W${index}")))`),
    ].join('\n'),
  ],
};
