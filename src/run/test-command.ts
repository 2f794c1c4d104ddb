import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../system/files.ts';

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
