import { basename } from 'node:path';
import { readLeadingOptions, readOptions } from '../shell/options.ts';
import { readContainerCall } from '../shell/remote.ts';
import { type Call, variable } from '../shell/state.ts';
import { inputOf } from './clients.ts';
import { inTestEnvironment, isTestName, namesTestData, wordsIn } from './names.ts';
import { BETWEEN, wipesData } from './statements.ts';
import { kindOf, SPELLINGS, type ToolKind } from './tools.ts';

const anyOf = (words: string): RegExp => new RegExp(`^(${words.replaceAll(' ', '|')})$`);

/** These mean loss wherever data is their object. */
const WIPES = anyOf(
  'drop dropall truncate(hints)? wipe flush flushall flushdb purge nuke destroy reset fresh erase recreate',
);
/** These are also said of files and settings, so they need a store as their object. */
const DELETES = anyOf(
  'delete(all|file|localsnapshots)? del rm rb remove clear clean prune empty forget expire terminate uninstall teardown obliterate',
);
const STORES = anyOf(
  'dbs? databases? sql postgres pg mysql mongo redis tables? collections? keyspaces? buckets? (sub)?volumes? clusters? queues? topics? backups? instances? namespaces? tenants? vms? droplets? infra',
);
const DATABASE = anyOf('db database schema');
const DATA = anyOf(
  'data datasets? schemas? migrate migrations? ecto streams? index indexes indices storage stacks? environments? prod production staging',
);
/** What comes back by itself, or is only a setting. */
const DISPOSABLE = anyOf(
  'caches? logs? build pods? po jobs? containers? images? config contexts? plugins? extensions? components? alias repo locks? tags? labels? password stats',
);
/** A service cannot make these again, although a build can. */
const HOSTED = anyOf('logs? images? storage');
const HARMLESS = anyOf(
  'list ls get describe show status view logs? help plan diff preview check validate lint test generate gen g new make create add revision makemigrations dev init install build run exec start up apply cp copy put dump export search read query explain auth rollout label annotate wait template',
);
const SWITCH = /^-([fyqrRA]+|-?(force|yes|quiet|recursive|all|if-exists|auto-approve|no-\S*))$|=/;
const CONFIRMS = /^(-y|--(yes|force|confirm|no-confirm|no-prompt|auto-approve|all))(=|$)/;
const NAMES_TARGET =
  /^-[acdefns]$|env|name|identifier|database|db|context|project|stage|stack|app|ur[il]|topic|bucket|table|config|settings|connection|var-file/i;
const SCRIPT = /\.(sh|bash|py|[cm]?[jt]s|rb|php|pl|exs)$/;

/** Whether a call wipes data, judged by its verb and the kind of its tool, which need not be a known one. */
export function wipesByVerb(call: Call): boolean {
  const { name, args, shell } = call;
  const kind = kindOf(name);
  if (kind === 'service' && args.at(-1) === 'help') return false;
  if (kind === 'interpreter' || (name === 'go' && args[0] === 'run')) return wipesByScript(call);
  if (kind === 'containers') return wipesVolumes(call);
  if (kind === 'plain' && !SPELLINGS.has(name)) return false;
  const targets = SPELLINGS.get(name)?.test(args.join(' ').slice(0, 2000))
    ? []
    : kind === 'plain'
      ? undefined
      : targetsOf(call, kind);
  if (targets === undefined) return kind !== 'plain' && kind !== 'tasks' && wipesByStatement(call, kind);
  if (/^(kubectl|oc|helm)$/.test(name) && readOptions(args, '-n --namespace').values('-n --namespace').some(isTestName))
    return false;
  if (targets.length > 0) return !targets.every((target) => namesTestData(withoutKey(target), shell));
  if (hasTestOption(call) || shell.remote?.forTests) return false;
  // Prisma reads .env whatever NODE_ENV says.
  return kind === 'service' || !inTestEnvironment(shell, name !== 'prisma');
}

/** The names of what a call wipes: none if it does not say, and undefined if it wipes nothing. */
function targetsOf({ name, args }: Call, kind: ToolKind | undefined): string[] | undefined {
  if (kind === 'tasks') return goalsOf(name, args).some((goal) => saysWipe(wordsIn(goal))) ? [] : undefined;
  const tool = wordsIn(name.replace(SCRIPT, '').replace(/^(drop|reset|wipe)(?=db)/, '$1-'));
  // Scripts also remove tables from documents and reset indexes of arrays.
  const loose = tool.some((word) => /^(index|streams?)$/.test(word) || (DELETES.test(word) && tool.length > 2));
  if (kind === 'service' && tool.includes('delete')) return [];
  if (kind === undefined && saysWipe(tool) && (!loose || tool.some((word) => DATABASE.test(word))))
    return args.some(isTestName) ? undefined : [];
  if (args.some((arg) => /^--[\w-]+$/.test(arg) && flagWipes(wordsIn(arg), kind, tool))) return [];
  const before: string[] = [];
  for (const [at, arg] of args.entries()) {
    const isValue = isOptionValue(args, at);
    if (!/^[a-z][\w:.-]*$/i.test(arg) || SCRIPT.test(arg)) continue;
    const words = wordsIn(arg);
    if (isValue && words.length > 1 && !arg.includes(':')) continue;
    const verb = words.find((word) => WIPES.test(word) || DELETES.test(word) || word === 'refresh');
    const mild = words.slice(0, verb ? words.indexOf(verb) : undefined).some((word) => HARMLESS.test(word));
    // `gcloud run services delete` and `terragrunt run-all destroy` only pass through "run", as `aws logs` does.
    const passes = kind === 'service' && !isKubernetes(name) && words.some((word) => /^(run|logs)$/.test(word));
    if (mild && !isValue && !passes) return undefined;
    if (verb === undefined || (kind === 'schema' && words.length > 1 && !saysWipe(words) && words[1] !== 'all')) {
      if (!isValue || kind !== 'service') before.push(...words);
      continue;
    }
    const rest = args.filter((word, index) => index > at && !word.startsWith('-') && !isOptionValue(args, index));
    const [object = ''] = (rest[0] ?? '').split('/');
    const namesKind =
      [STORES, DATA, DISPOSABLE].some((nouns) => nouns.test(object)) || (isKubernetes(name) && !rest[0]?.includes('/'));
    const phrase = [...before, ...words, ...(namesKind ? [object] : [])];
    if (isTestName(arg) || !verbWipes(verb, phrase, { name, args, tool, kind })) return undefined;
    return namesKind && !rest[0]?.includes('/') ? rest.slice(1) : rest;
  }
  return undefined;
}

type Tool = { name: string; args: string[]; tool: string[]; kind: ToolKind | undefined };

function verbWipes(verb: string, phrase: string[], { name, args, tool, kind }: Tool): boolean {
  if (verb === 'refresh') return /^migrat/.test(phrase.at(-2) ?? '');
  if (kind === 'schema') return WIPES.test(verb) && name !== 'drizzle-kit' && !phrase.includes('cache');
  if (kind === 'service') {
    // Azure keeps blobs in containers, and a cloud's cache is a server.
    const holdsData = phrase.some((word) => STORES.test(word) || (HOSTED.test(word) && name !== 'minikube'));
    return holdsData || (!/^clea[nr]$/.test(verb) && !phrase.some((word) => DISPOSABLE.test(word)));
  }
  if (args.some((arg) => /^(s3|gs|az|r2|b2|hdfs|abfss?):\/\//.test(arg)) || saysWipe([...tool, ...phrase])) return true;
  if (phrase.some((word) => DISPOSABLE.test(word))) return false;
  if (/^(drop|wipe|destroy|nuke)$/.test(verb) && args.slice(0, 2).includes(verb) && !args[0]?.startsWith('-'))
    return true;
  const administers =
    /(ctl|adm|admin|cli|db)$/.test(name) ||
    (args.some((arg) => CONFIRMS.test(arg)) && phrase.length < 4 && !args[0]?.startsWith('-'));
  return administers && /^(delete|destroy|terminate|purge|drop|truncate|wipe)$/.test(verb);
}

/** Whether words such as those of `db:reset` or `delete-bucket` put a verb of loss beside data. */
export function saysWipe(words: string[]): boolean {
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  if (has(DISPOSABLE) || isTestName(words.join(' ')) || HARMLESS.test(words[0] ?? '')) return false;
  if (words.length === 1) return /^(destroy|wipe|(drop|reset|wipe)db)$/.test(words[0] ?? '');
  if (has(/^migrat/) && has(/^refresh$/)) return true;
  if (has(/^(flyway|liquibase|prisma)$/)) return has(WIPES) || has(/^clean$/);
  return has(WIPES) ? has(STORES) || has(DATA) : has(DELETES) && has(STORES);
}

function flagWipes(words: string[], kind: ToolKind | undefined, tool: string[]): boolean {
  if (words[0] === 'no' || words[0] === 'skip') return false;
  if (/^(force reset|accept data loss)$/.test(words.join(' '))) return true;
  const alone = words.length === 1 && /^(delete|drop|purge|wipe|truncate)$/.test(words[0] ?? '');
  // `kafka-topics --delete`, `seed-db --drop`
  if (alone) return tool.some((word) => STORES.test(word) || /^(seed|tarsnap)$/.test(word));
  return kind !== 'service' && words.some((word) => DATABASE.test(word)) && saysWipe(words);
}

function goalsOf(name: string, args: string[]): string[] {
  const { operands, afterDashes, has } = readOptions(args, '-C -f -F -k -t -w -x --filter --tests --prefix --dir');
  if (/^(rails|mix|npm|pnpm|yarn|bun|composer)$/.test(name) && TAKES_NO_GOALS.test(operands[0] ?? '')) return [];
  if (has('-n -T --just-print --show --list') || isTestName(operands[0] ?? '')) return [];
  const goals =
    /^(npm|pnpm|yarn|bun|composer)$/.test(name) && afterDashes ? operands.slice(0, -afterDashes.length) : operands;
  return goals.filter((goal) => !/[=/\s]/.test(goal) && !SCRIPT.test(goal));
}

const TAKES_NO_GOALS =
  /^(g|generate|d|destroy|\w+\.gen\.\w+|help|i|install|add|require|remove|rm|un|uninstall|view|info|why|ls|search|exec|dlx|x)$/;

/** `python manage.py flush` is a call of manage.py. */
function wipesByScript(call: Call): boolean {
  const { operands, has } = readLeadingOptions(call.args, '-r -d --require --import --loader --env-file');
  const [script, ...args] = operands[0] === 'run' ? operands.slice(1) : operands;
  if (script === undefined || has('-c -e -m -n -p -l --eval --check --test')) return false;
  return !isTestName(basename(script)) && wipesByVerb({ ...call, name: basename(script), args });
}

/** `turso db shell shop "DROP TABLE x"`, `prisma db execute --stdin` */
function wipesByStatement(call: Call, kind: ToolKind | undefined): boolean {
  const { name, args } = call;
  const takesStatements =
    /sql|db$|arango|cql|cypher|trino|presto|beeline|hive|influx|clickhouse|cockroach|^(nc|ncat|telnet)$/.test(name) ||
    args.slice(0, 4).some((arg) => /^(\w+[:-])?(p?sql|query|execute|dbshell|dbconsole|shell|db)$/.test(arg));
  if (!takesStatements || (kind === undefined && HARMLESS.test(args[0] ?? '') && args[0] !== 'query')) return false;
  const statements = args.filter((arg) => /\s/.test(arg)).map((arg) => arg.replace(/^--?[\w-]+=/, ''));
  const forTests = args.some((arg) => !/\s/.test(arg) && isTestName(arg)) || args.includes('--local');
  return wipesData([...statements, inputOf(call)].join(BETWEEN), forTests);
}

function wipesVolumes(call: Call): boolean {
  const { words, compose, projects } = readContainerCall(call);
  const { operands, has, values } = readOptions(words, '-t --timeout --rmi --filter');
  const verbs = operands.join(' ');
  if (/^(volume (rm|remove|prune)|system reset|machine (rm|reset))\b/.test(verbs)) {
    const named = [...operands.slice(2), ...values('--filter')];
    return named.length === 0 || !named.every(isTestName);
  }
  if (!/^(down|rm|system prune)\b/.test(verbs) || !has('-v --volumes')) return false;
  // A compose file for tests is taken to bring volumes of its own.
  if (compose && [...projects, ...(variable(call.shell, 'COMPOSE_PROJECT_NAME') ?? [])].some(isTestName)) return false;
  const named = operands.slice(1);
  return named.length === 0 || !named.every(isTestName);
}

/** `--env=testing`, `-n e2e`, `RAILS_ENV=test`; a login called "test" says nothing. */
function hasTestOption({ args, shell }: Call): boolean {
  return args.some((arg, at) => {
    const [, option = args[at - 1] ?? '', value = arg] = /^([\w.-]+)=(.*)/s.exec(arg) ?? [];
    if (!NAMES_TARGET.test(option) || /user|snapshot/i.test(option)) return false;
    return (value !== arg || option.startsWith('-')) && namesTestData(withoutKey(value), shell);
  });
}

function isOptionValue(args: string[], at: number): boolean {
  const option = args[at - 1] ?? '';
  return /^--?\w/.test(option) && !SWITCH.test(option);
}

function isKubernetes(name: string): boolean {
  return /^(kubectl|oc|k)$/.test(name);
}

/** A folder called "test" in a real bucket, or a file under /tmp, does not make the data test data. */
function withoutKey(target: string): string {
  return target.replace(/^((?:s3|gs):\/\/[^/]*)\/.*/, '$1').replace(/^\/tmp\//, '');
}
