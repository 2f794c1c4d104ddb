import { startOfFile } from '../paths.ts';
import { isOutside, unsavedAt } from '../places.ts';
import { isPlain, UNKNOWN } from '../shell/gaps.ts';
import { byName, type Options, readOptions } from '../shell/options.ts';
import { type Call, countWork, locate, variable } from '../shell/state.ts';
import { namesTestData } from './names.ts';
import { BETWEEN, wipesData } from './statements.ts';

type Client = {
  /** Options whose value is a statement, a file of statements, the database, and anything else. */
  run?: string;
  file?: string;
  database?: string;
  valued?: string;
  /** The variable that names the database if nothing else does. */
  fallback?: string;
  /** It wipes its database by being called so, without any statement. */
  wipes?(options: Options): boolean;
};

/** Whether a database's own program is told to wipe. Undefined if the call is to no such program. */
export function wipesThroughClient(call: Call): boolean | undefined {
  const { name, args, shell } = call;
  if (/^(sqlite3?|duckdb|litecli)$/.test(name)) return wipesFile(call);
  if (/^(redis|valkey|keydb)-cli$/.test(name)) return wipesKeys(call);
  const client = CLIENTS.get(name);
  if (!client) return undefined;
  const { run = '', file = '', database = '', valued = '', fallback = '', wipes } = client;
  const options = readOptions(args, [run, file, database, valued].join(' '));
  const scripts = options.operands.filter((word) => word.endsWith('.js'));
  const first = options.operands.find((word) => word !== 'drop' && !scripts.includes(word));
  const named = options.values(database)[0] ?? first ?? variable(shell, fallback)?.[0] ?? '';
  const forTests = namesTestData(named, shell) || (shell.remote?.forTests ?? false);
  if (wipes) return wipes(options) && !forTests;
  const files = [...options.values(file), ...scripts].map((path) => contentOf(path, call));
  return wipesData([...options.values(run), ...files, inputOf(call)].join(BETWEEN), forTests);
}

/** What is piped or redirected into a call, as far as that can be seen. */
export function inputOf(call: Call): string {
  const { lastRead } = call.shell.shared;
  countWork(call.shell, call.stdin.length);
  // `echo -e` and `echo` in zsh turn these into line ends.
  const text = call.stdin.replace(/(\\r)?\\n/g, '\n');
  return text.includes(UNKNOWN) && lastRead ? `${text};${contentOf(lastRead, call)}` : text;
}

const POSTGRES = {
  database: '-d --dbname',
  valued: '-h -p -U -v -o -P -F -j --host --port --username --set --maintenance-db',
  fallback: 'PGDATABASE',
};
const MYSQL = { database: '-D --database', valued: '-h -P -u -S --host --port --user --socket' };
const MONGO_LOGIN = '-u -p -h --host --port --username --password --authenticationDatabase';

const CLIENTS = byName<Client>({
  'psql pgcli usql ysqlsh': { ...POSTGRES, run: '-c --command', file: '-f --file' },
  'dropdb pg_dropcluster': { ...POSTGRES, wipes: () => true },
  pg_restore: { ...POSTGRES, wipes: ({ has }) => has('-c --clean') && has('-d --dbname') },
  'mysql mariadb mycli': { ...MYSQL, run: '-e --execute' },
  'mysqladmin mariadb-admin': { ...MYSQL, wipes: ({ operands }) => operands.includes('drop') },
  'mongo mongosh': { run: '--eval', file: '-f --file', valued: MONGO_LOGIN },
  'mongorestore mongoimport': { database: '-d --db --uri', valued: MONGO_LOGIN, wipes: ({ has }) => has('--drop') },
  sqlcmd: { run: '-Q -q', file: '-i', database: '-d', valued: '-S -U -P' },
  cqlsh: { run: '-e --execute', file: '-f --file', database: '-k --keyspace', valued: '-u -p' },
});

/** A database in a file is lost only if the file is in no snapshot. */
function wipesFile(call: Call): boolean {
  const { args, shell } = call;
  const { operands, values } = readOptions(args, '-cmd -c -init -separator');
  const [file = ':memory:', ...statements] = operands;
  const path = locate(shell, file);
  if (file === ':memory:' || path === undefined) return false;
  const held = shell.remote
    ? !shell.remote.keeps(path)
    : !isOutside(path, shell.scope) && !unsavedAt(path, shell.scope);
  const text = [...values('-cmd -c'), ...statements, inputOf(call)].join(BETWEEN);
  return !held && wipesData(text, namesTestData(file.slice(file.lastIndexOf('/') + 1), shell));
}

function wipesKeys(call: Call): boolean {
  const { operands, values } = readOptions(call.args, '-h -p -a -n -u -s --user --pass');
  if (call.shell.remote?.forTests || values('-h -u -s').some((place) => namesTestData(place, call.shell))) return false;
  const [verb = '', ...keys] = operands;
  // `redis-cli --scan | xargs redis-cli del`
  if (/^(del|unlink)$/i.test(verb) && keys.some((key) => key === UNKNOWN)) return true;
  if (/^eval$/i.test(verb)) return /flush(all|db)|\bdel\b.*\bkeys['"]/is.test(keys[0] ?? '');
  return wipesData(isPlain(verb) && verb ? operands.join(' ') : inputOf(call), false);
}

function contentOf(word: string, { shell }: Call): string {
  const path = locate(shell, word) ?? '';
  const text = shell.shared.files.get(path) ?? startOfFile(path) ?? '';
  countWork(shell, text.length / 4);
  return text;
}
