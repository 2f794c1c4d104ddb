import { UNSET } from '../shell/gaps.ts';
import { type Shell, variable } from '../shell/state.ts';

/** `deleteDBInstance` and `delete-db_instance` are the same three words. */
export function wordsIn(name: string): string[] {
  return name
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$& ')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** Whether a name says that what it names is for tests, as `shop_test` does and `latest` does not. */
export function isTestName(name: string): boolean {
  const words = wordsIn(withoutLogin(name));
  return words.some((word) => TEST_WORD.test(word)) && !words.some((word) => /^(prod|production|live)$/.test(word));
}

/** As `isTestName`, for an argument. One that came from an unset variable goes by the variable's name. */
export function namesTestData(word: string, { shared }: Shell): boolean {
  if (word !== UNSET) return isTestName(word);
  const variables = shared.callers.flat().flatMap((typed) => /(?:^|=)\$\{?(\w+)\}?$/.exec(typed)?.[1] ?? []);
  return variables.length > 0 && variables.every(isTestName);
}

/** Whether the variables in force point a framework at its test database. An address outranks a mode. */
export function inTestEnvironment(shell: Shell, readsMode = true): boolean {
  const valuesOf = (names: string[]): string[] => names.flatMap((name) => variable(shell, name) ?? []).filter(Boolean);
  const addresses = valuesOf(ADDRESSES);
  if (addresses.length > 0) return addresses.every((address) => namesTestData(address, shell));
  const modes = readsMode ? valuesOf(MODES) : [];
  if (modes.length > 0) return modes.every(isTestName);
  // `dotenv -e .env.test -- prisma migrate reset`
  return shell.shared.callers.flat().some((word) => /(^|[/=])\.env\.\w/.test(word) && isTestName(word));
}

const TEST_WORD = /^((unit)?test(s|ing|db|data)?|e2e|scratch|tmp|temp|throwaway)\d*$/;
const ADDRESSES = ['DATABASE_URL', 'DB_URL', 'DATABASE_URI', 'DB_DATABASE', 'DB_NAME', 'MONGODB_URI', 'MONGO_URL'];
const MODES =
  'RAILS_ENV RACK_ENV MIX_ENV APP_ENV NODE_ENV FLASK_ENV HANAMI_ENV DJANGO_SETTINGS_MODULE ASPNETCORE_ENVIRONMENT ENV'.split(
    ' ',
  );

/** A user called "test" can log in to any database. */
function withoutLogin(address: string): string {
  return address.replace(/(?<=:\/\/)[^/]*@|\?.*|\b(user|password)=\S*/g, '');
}
