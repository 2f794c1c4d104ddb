import { isTestName } from '../data/names.ts';
import { mayBeWithin, mayContain } from '../paths.ts';
import { isOutside } from '../places.ts';
import { byName, readLeadingOptions, readOptions } from './options.ts';
import { type Call, locate, type Remote, type Shell, subshell } from './state.ts';

/** Judges the command that a call runs on another machine or in a container. Undefined if it runs none. */
export function runElsewhere(call: Call): string | undefined {
  return ENTRANCES.get(call.name)?.(call);
}

const REMOTE_HOME = '/remote';
const REBUILT =
  /^\/(var\/)?tmp\/.|^\/var\/(cache|lib\/apt)\/|\/(node_modules|__pycache__|\.?cache|\.next|\.venv|dist|build|target|tmp|coverage|vendor)(\/|$)|\.(pid|lock|log|pyc|sock)$/;
const DOCKER_SETUP = '-f -p -H -c --file --project-name --profile --env-file --context --host --project-directory';
const DOCKER_VALUED =
  '-e -u -w -v -p -l -m -h --env --env-file --user --workdir --volume --volumes-from --mount --name --network --publish --entrypoint --platform --label --memory --cpus --index --add-host --pull --gpus';

const ENTRANCES = byName<(call: Call) => string | undefined>({
  ssh: (call) => {
    const valued = '-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w';
    const [host, ...rest] = readLeadingOptions(call.args, valued).operands;
    return host === undefined ? undefined : runLine(readLeadingOptions(rest, valued).operands.join(' '), call);
  },
  'docker podman nerdctl finch docker-compose podman-compose': runInContainer,
  'kubectl oc k': (call) => {
    const { operands, afterDashes, values } = readOptions(call.args, '-n -c --namespace --container --context');
    if (!afterDashes || !/^(exec|run|rsh)$/.test(operands[0] ?? '')) return undefined;
    const forTests = [operands[1] ?? '', ...values('-n --namespace')].some(isTestName);
    return runWords(afterDashes, call, { forTests, keeps: (path) => !forTests && !REBUILT.test(path) });
  },
  ansible: (call) => {
    const [line] = readOptions(call.args, '-a --args').values('-a --args');
    return line && runLine(line, call);
  },
  'heroku railway': (call) => {
    const { operands } = readLeadingOptions(call.args.slice(1), '-a -e -s --app --environment --service');
    return call.args[0] === 'run' ? runLine(operands.join(' '), call) : undefined;
  },
  'fly flyctl gcloud vagrant': (call) => {
    const [line] = readOptions(call.args, '-C -c --command').values('-C -c --command');
    return line && call.args.includes('ssh') ? runLine(line, call) : undefined;
  },
  // On this machine these are refused before they get here.
  'sudo doas gosu': ({ name, args, stdin, shell }) =>
    shell.shared.run.command(readLeadingOptions(args, '-u -g').operands.slice(name === 'gosu' ? 1 : 0), shell, stdin),
  su: ({ args, stdin, shell }) =>
    shell.shared.run.script(readOptions(args, '-c').values('-c').join('\n'), shell, stdin),
});

/** A call of docker or its kin from the verb on, and the names and files that say which compose project is meant. */
export function readContainerCall({ name, args }: Call): { words: string[]; compose: boolean; projects: string[] } {
  const outer = readLeadingOptions(args, DOCKER_SETUP);
  const [group = '', ...rest] = outer.operands;
  const { operands, values } = /^(compose|container)$/.test(group) ? readLeadingOptions(rest, DOCKER_SETUP) : outer;
  const compose = group === 'compose' || name.endsWith('compose');
  return { words: operands, compose, projects: values('-f --file -p --project-name') };
}

function runInContainer(call: Call): string | undefined {
  const {
    words: [verb, ...rest],
    compose,
    projects,
  } = readContainerCall(call);
  if (verb !== 'exec' && verb !== 'run') return undefined;
  const { operands, values } = readLeadingOptions(rest, DOCKER_VALUED);
  const [container = '', ...words] = operands;
  const forTests = [container, ...projects].some(isTestName);
  // A new container holds nothing but what is mounted into it.
  const isNew = verb === 'run' && !compose;
  const mounts = values('-v --volume').flatMap((mount) => {
    const [from = '', to] = mount.split(':');
    const held = /^[./]/.test(from) ? !isOutside(locate(call.shell, from) ?? '/', call.shell.scope) : isTestName(from);
    return held || to === undefined ? [] : [to];
  });
  const mounted = (path: string): boolean => mounts.some((to) => mayBeWithin(path, to) || mayContain(path, to));
  const keeps = (path: string): boolean => (isNew ? mounted(path) : !forTests) && !REBUILT.test(path);
  const command = [
    'env',
    ...values('-e --env').filter((pair) => pair.includes('=')),
    ...values('--entrypoint'),
    ...words,
  ];
  return runWords(command, call, { forTests, keeps }, values('-w --workdir')[0]);
}

function runLine(line: string, call: Call): string {
  return runWords(line ? ['sh', '-c', line] : ['sh'], call, { forTests: false, keeps: (path) => !REBUILT.test(path) });
}

function runWords(words: string[], { stdin, shell }: Call, remote: Remote, cwd = REMOTE_HOME): string {
  const there: Shell = {
    ...subshell(shell),
    parent: undefined,
    scope: { ...shell.scope, env: {} },
    variables: new Map([['HOME', [REMOTE_HOME]]]),
    cwd,
    remote,
  };
  return shell.shared.run.command(words, there, stdin);
}
