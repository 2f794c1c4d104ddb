import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { readText } from '../../system/files.ts';
import { isObject, tryJson } from '../../system/json.ts';

const PACKAGE_MANAGERS = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun run',
  'bun.lockb': 'bun run',
};

/** A file, what it must hold, and the command that this points to. */
const SIGNS: [file: string, holds: RegExp, command: string][] = [
  ['package.json', /"test"\s*:\s*"(?!echo |")/, 'npm test'],
  ['Makefile', /^test\s*:/m, 'make test'],
  ['justfile', /^test\b[^\n=]*:/m, 'just test'],
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['uv.lock', /"pytest"/, 'uv run pytest'],
  ['poetry.lock', /"pytest"/, 'poetry run pytest'],
  ['pyproject.toml', /pytest/, 'pytest'],
  ['pytest.ini', /^/, 'pytest'],
  ['manage.py', /django/, 'python manage.py test'],
  ['gradlew', /^/, './gradlew test'],
  ['pom.xml', /^/, 'mvn test'],
  ['mix.exs', /^/, 'mix test'],
  ['Package.swift', /^/, 'swift test'],
  ['.rspec', /^/, 'bundle exec rspec'],
];

/** The command that evidently runs the tests of the project in `folder`, whose lock file may lie at `top`. */
export function evidentTestCommand(folder: string, top: string): string | undefined {
  const command = SIGNS.find(([file, holds]) => {
    const text = readText(join(folder, file));
    return text !== undefined && holds.test(text);
  })?.[2];
  const isThere = (file: string): boolean => [folder, top].some((place) => existsSync(join(place, file)));
  const manager = Object.entries(PACKAGE_MANAGERS).find(([lockFile]) => isThere(lockFile))?.[1];
  return manager ? command?.replace(/^npm/, manager) : command;
}

/** What `command` begins with that is plainly not there in `folder`. It is not run, so this catches only slips. */
export function missingFrom(command: string, folder: string): string | undefined {
  const [, program] = /^([\w./+-]+)(\s|$)/.exec(command) ?? [];
  if (!program) return undefined;
  const { failed } = execaSync('/bin/sh', ['-c', 'command -v -- "$0"', program], { cwd: folder, reject: false });
  if (failed) return `command \`${program}\``;
  const [, script] = /^npm (?:run |(?=test$))([\w:.-]+)$/.exec(command) ?? [];
  const manifest = readText(join(folder, 'package.json'));
  return script && manifest && !(script in scriptsIn(manifest)) ? `script \`${script}\` in package.json` : undefined;
}

export function scriptsIn(manifest = ''): Record<string, unknown> {
  const data = tryJson(manifest);
  return isObject(data) && isObject(data.scripts) ? data.scripts : {};
}
