import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact } from '../../src/secrets/redact.ts';
import { holdsSecret } from '../../src/secrets/text.ts';

const RANDOM = 'q7Lm2Xv9Rt4Kp8Zw3Nb6Hd1Yc5Jf0Gs7Ae2Uo9Ti';
const KEY_HEAD = `${'-'.repeat(5)}BEGIN OPENSSH PRIVATE KEY-----`;

// Each is [what comes before, the secret, what comes after]. They are put together here so that no scanner minds this file.
const SECRETS = [
  ...['ghp_', 'sk-ant-oat01-', 'sk-proj-', 'sk_live_', 'glpat-', 'npm_', 'hf_', 'AIza', 'xoxb-1234-'].map((prefix) => [
    'use ',
    prefix + RANDOM,
    ' now',
  ]),
  ['"line\\n', `ghp_${RANDOM}`, '"'],
  ['', `AKIA${'Q7LM2XV9'.repeat(2)}`, ''],
  ['', `eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}`, ''],
  [`${KEY_HEAD}\n`, `${RANDOM}\n${RANDOM}=\n`, '-----END'],
  [`"${KEY_HEAD}\\n`, `${RANDOM}\\n`, '-----END'],
  ['postgres://user:', 'pw', '@db.acme.io/app'],
  ['redis://:', 'h@nter2', '@cache.acme.io'],
  ['mysql://root:', 'x9k2m4p7', '@localhost/app'],
  ['  api_key: ', RANDOM, '\n'],
  ['{"clientSecret": "', RANDOM, '"}'],
  ['{\\"token\\":\\"', RANDOM, '\\"}'],
  ["const STRIPE_KEY = '", RANDOM, "';"],
  ['aws_secret_access_key = ', `/${RANDOM}+`, ''],
  ['SECRET_KEY_BASE=', '0f3a'.repeat(16), ''],
  ['DB_PASS=', 'Tr0ub4dor&3', ''],
  ['password: "', 'Summer2026!', '"'],
  ['Authorization: Bearer ', RANDOM, ''],
];

const ORDINARY = [
  'const token = await getToken(user2);',
  'password: process.env.DB_PASSWORD2,',
  'token = base64UrlEncoded',
  'const secret = sha256Digest;',
  'password: hashedPassword2,',
  'apiKey: "${API_KEY}"',
  'api_key: <your key>',
  'API_KEY=your-key-1234-goes-here',
  `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
  'password = "password123"',
  'password: "test-pass-123"',
  'POSTGRES_PASSWORD: postgres',
  'postgres://postgres:postgres@localhost:5432/test',
  'postgres://app:app@db/app',
  'postgres://user:password@host.acme.io/db',
  'postgres://${USER}:${PASSWORD}@db.acme.io/app',
  'http://localhost:3000/@scope/name',
  'https://acme.io:8080?mail=me@acme.io',
  '"js-tokens": "^4.0.0", "next-token": "1.2.3-beta4a5"',
  `"integrity": "sha512-${RANDOM}=="`,
  `public_key: ${RANDOM}`,
  `commit ${'0f3a'.repeat(10)}`,
  'secret_key: /run/secrets/key1a2b3c',
  'task-sk-learn-preprocessing-pipeline-for-text',
];

test.for(SECRETS)('a secret after %j is found, and only it is blanked', ([before, secret, after]) => {
  expect(holdsSecret(before + secret + after)).toBe(true);
  expect(redact(before + secret + after)).toBe(`${before}[secret]${after}`);
});

test('placeholders, local test values and code about secrets keep no file out of a commit', () => {
  expect(ORDINARY.filter(holdsSecret)).toEqual([]);
});

test('what is shown also loses secrets that are only named in prose, or are short', () => {
  expect(redact(`The password is hunter2 and --token ${RANDOM} works`)).toBe(
    'The password is [secret] and --token [secret] works',
  );
  expect(redact('Mend the password reset and the token refresh in v2')).toContain(
    'password reset and the token refresh',
  );
});

test('a secret is blanked in any surroundings, and blanking again changes nothing', () => {
  fc.assert(
    fc.property(fc.string(), fc.constantFrom(...SECRETS), fc.string(), (left, parts, right) => {
      const shown = redact(`${left}\n${parts.join('')}\n${right}`);
      expect(shown).not.toContain(parts.join(''));
      expect(redact(shown)).toBe(shown);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('megabytes of near misses are searched to their end', () => {
  for (const piece of ['a', 'token', 'token=', '://a:', 'eyJ', 'eyJaaaaaaaaaaaa.', 'sk-', ' ', '_key ', 'pass_', '…']) {
    expect(redact(`${piece.repeat(1e6 / piece.length)}\n\nghp_${RANDOM}`).endsWith('\n[secret]')).toBe(true);
  }
});

test.for([
  'secretKey: "@@"',
  'stripeKey = "@@"',
  'const apiKey: string = "@@";',
  "process.env.API_KEY ?? '@@'",
  'os.environ.get("API_KEY", "@@")',
  "define('DB_PASSWORD', '@@');",
  '<password>@@</password>',
  '- name: DB_PASSWORD\n  value: @@',
  '{"auth": "@@"}',
  'Server=db;Pwd=@@;',
  'curl -u admin:@@ https://acme.io',
  'mysql -uroot -p@@ shop',
  'authorization: bearer @@',
  'https://acme.io/maps?key=@@&zoom=1',
  'https://@@@github.com/acme/shop',
])('a key is found in %j', (form) => {
  const text = form.replace('@@', RANDOM);
  expect([holdsSecret(text), redact(text)]).toEqual([true, form.replace('@@', '[secret]')]);
});

test.for([
  `publicKey = "${RANDOM}"`,
  `verify(token, ${RANDOM})`,
  `http://localhost:3000/${RANDOM}@2x.png`,
  'secret: k8s-db-creds-v2',
  `token: "0x${'a1b2'.repeat(10)}"`,
])('%j keeps no file out of a commit', (text) => {
  expect(holdsSecret(text)).toBe(false);
});
