import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprints } from '../../src/secrets/known.ts';
import { learnProject, learnVariables } from '../../src/secrets/learn.ts';
import { redact, redactRecord } from '../../src/secrets/redact.ts';
import { holdsSecret } from '../../src/secrets/text.ts';
import { isSecretVariable } from '../../src/secrets/variables.ts';
import { sandbox } from '../support/sandbox.ts';

test("the environment's secrets are blanked, whole or clipped, and nothing else is", () => {
  learnVariables({ API_KEY: 'hunter2$&hunter2', PWD: '/home/dev/app', EDITOR: 'notepadqq', PGPASSWORD: 'postgres' });
  expect(redact('hunter2$&hunter2 in /home/dev/app with notepadqq on postgres, hunter2$&h…')).toBe(
    '[API_KEY] in /home/dev/app with notepadqq on postgres, [API_KEY]…',
  );
  expect(JSON.stringify(fingerprints())).not.toContain('hunter');
});

test("the values in a project's secret-looking files are blanked where they stand bare", (context) => {
  const box = sandbox(context);
  box.write(
    '.env',
    '\ufeffMAIL_PASSWORD="first pass phrase"\r\n  \r\n# export DB_PASS=second-phrase # old\r\nNODE_ENV=pre-production\r\n',
  );
  box.write('apps/api/.env.local', 'DATABASE_URL=postgres://app:third-phrase@db.acme.io/app\n');
  box.write('config/secrets.yml', 'payments: q7Lm2Xv9Rt4Kp8Zw\n');
  box.write('.env.example', 'MAIL_PASSWORD=write-it-here\n');
  execFileSync('mkfifo', [join(box.project, '.env.pipe')]);
  learnProject(box.project);
  expect(
    redact('first pass phrase, second-phrase, third-phrase, q7Lm2Xv9Rt4Kp8Zw, pre-production, write-it-here'),
  ).toBe('[MAIL_PASSWORD], [DB_PASS], [secret], [secret], pre-production, write-it-here');
});

test("a record's paths and ids stay as they are, even where a password is also a folder's name", () => {
  learnVariables({ DB_PASSWORD: 'acme-shop' });
  expect(redactRecord({ project: '/home/acme-shop', at: 1, said: ['acme-shop'] })).toEqual({
    project: '/home/acme-shop',
    at: 1,
    said: ['[DB_PASSWORD]'],
  });
});

test('a known key keeps a file out of a commit even with no label, but a public key or a mere word does not', () => {
  learnVariables({ MAPS_KEY: 'w4Rt7Yu1Io9Pa3Sd', NEXT_PUBLIC_KEY: 'z8Xc5Vb2Nm6Lk0Jh', DB_PASS: 'corner-shop' });
  const held = ['w4Rt7Yu1Io9Pa3Sd', 'z8Xc5Vb2Nm6Lk0Jh', 'corner-shop'].map((value) => holdsSecret(`open('${value}')`));
  expect(held).toEqual([true, false, false]);
  expect(isSecretVariable('PYTHONPATH', '/src/corner-shop:/lib')).toBe(false);
});

test('stock test logins, pointers and settings about secrets are left whole, so that they outlast a reboot', () => {
  const env = {
    DATABASE_URL: 'postgres://postgres:postgres@localhost/app_test',
    BROKER_URL: 'amqp://app:password@rabbit:5672',
    API_KEY: ['$', '{OPENAI_API_KEY}'].join(''),
    GOOGLE_APPLICATION_CREDENTIALS: './keys/dev.json',
    DATABASE_DSN: 'postgres://localhost/app_test',
    JWT_ISSUER: 'billing-service',
    JWT_EXPIRES_IN: '86400',
  };
  expect(Object.entries(env).filter(([name, value]) => isSecretVariable(name, value))).toEqual([]);
  learnVariables(env);
  const command = `${Object.values(env).join(' ')} npm test`;
  expect(redact(command)).toBe(command);
});
