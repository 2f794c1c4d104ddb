import fc from 'fast-check';
import { expect, test } from 'vitest';
import { purposeOf } from '../../../src/run/supervise/awaited.ts';

const COMMANDS = {
  service: [
    'npm run dev',
    'cd web && pnpm start > /tmp/test.log 2>&1',
    'npm run build && npm run preview',
    'python3 -m http.server 8000',
    'node src/server.js',
    './dev-server.sh',
    'jest --watchAll',
    'npm run test:watch',
    'tail -f build.log',
    'docker compose up',
    'npx vite',
    '/usr/bin/esbuild --service=0.25.0 --ping',
    'java -cp /x/gradle.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon 8.5',
  ],
  check: [
    'npm test 2>&1 | tail -20',
    'cd server && cargo build --release',
    'pytest tests/server',
    'npx vite build',
    './run-tests.sh',
    'make -j8',
    'gh run watch 123',
    'npm run dev & sleep 5; npm run e2e',
  ],
  unknown: ['sleep 600', 'python train.py', 'cd server; ./migrate', 'npm install --save-dev left-pad', ''],
};

test.for(Object.entries(COMMANDS))('a command is known for a %s by its words', ([purpose, commands]) => {
  expect(commands.filter((command) => purposeOf(command) !== purpose)).toEqual([]);
});

test('what follows a pipe or names a log does not change the purpose', () => {
  const known = fc.constantFrom(...Object.values(COMMANDS).flat());
  fc.assert(
    fc.property(known, fc.constantFrom('server', 'test', 'dev', 'build'), (command, word) => {
      expect(purposeOf(`${command} > ${word}.log | grep ${word}`)).toBe(purposeOf(command));
    }),
    { seed: 1 },
  );
});
