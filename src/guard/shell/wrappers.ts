import { byName, readLeadingOptions } from './options.ts';
import { type Call, changeDir, subshell } from './state.ts';

type Wrapper = {
  /** Options that take a value. */
  valued?: string;
  /** Options that name the folder to run in. */
  chdir?: string;
  /** The subcommands under which it starts a program; none if it always does. */
  verbs?: string[];
  /** How many operands come before the program. */
  skip?: number;
  /** Options with which it starts nothing. */
  inert?: string;
  /** The program is named as a package, perhaps with a scope and a version. */
  packages?: boolean;
};

const NODE_VALUED = '-p -F -w --package --filter --workspace';

const WRAPPERS = byName<Wrapper>({
  'nohup setsid builtin busybox unbuffer chronic noglob nocorrect corepack sail': {},
  xcrun: { valued: '-sdk --sdk --toolchain', inert: '-f --find' },
  arch: { valued: '-arch -e -d' },
  'sandbox-exec': { valued: '-f -n -p -D' },
  sshpass: { valued: '-p -f' },
  command: { inert: '-v -V' },
  exec: { valued: '-a' },
  time: { valued: '-f -o --format --output' },
  timeout: { valued: '-k -s --kill-after --signal', skip: 1 },
  'nice ionice': { valued: '-n -c --adjustment' },
  stdbuf: { valued: '-i -o -e' },
  'ssh-agent': { valued: '-a -t' },
  caffeinate: { valued: '-t -w' },
  'flock taskset chrt': { valued: '-w -E --timeout', skip: 1 },
  'strace ltrace': { valued: '-e -o -p -s' },
  'xvfb-run': { valued: '-n -s --server-args' },
  'dotenv env-cmd': { valued: '-e -f -v' },
  'npx pnpx bunx uvx': { valued: `${NODE_VALUED} --from --with`, packages: true },
  'npm pnpm yarn bun': {
    valued: NODE_VALUED,
    chdir: '-C --dir --prefix --cwd',
    verbs: ['exec', 'dlx', 'x'],
    packages: true,
  },
  'uv poetry pipenv pdm hatch rye pipx devbox volta conda mamba micromamba pixi': {
    valued: '-n -p --name --with --python --project --group --extra --package --node',
    chdir: '--directory',
    verbs: ['run'],
  },
  'bundle asdf rbenv pyenv nodenv stack cabal ddev': { verbs: ['exec'] },
  direnv: { verbs: ['exec'], skip: 1 },
  rustup: { verbs: ['run'], skip: 1 },
});

/** Tools that set up an environment, and the words after which they take the program to start in it. */
const STARTS_AFTER = byName<string[]>({
  nix: ['-c', '--command'],
  'mise devenv flox guix doppler op infisical dotenvx aws-vault chamber opam fnm': ['--'],
});

// `yarn rimraf dist` runs a package's program with no verb between.
const RUNS_ANY_PROGRAM = ['yarn', 'pnpm', 'bun'];
const PACKAGE_PROGRAMS =
  /^(rimraf|del|shx|lerna|changeset|semantic-release|release-it|np|vsce|wrangler|vercel|npm|prisma|knex|sequelize(-cli)?|typeorm|drizzle-kit|mikro-orm|supabase|dotenv|cdk|tsx|ts-node)$/;

/** Judges the program that a wrapper such as `timeout` or `npx` starts. Undefined if this is no such call. */
export function unwrap({ name, args, stdin, shell }: Call): string | undefined {
  const inner = name === 'command' || name === 'builtin' ? shell : subshell(shell);
  const start = (words: string[]): string => shell.shared.run.command(words, inner, stdin);
  if (/^python[\d.]*$/.test(name)) return args[0] === '-m' ? start(args.slice(1)) : undefined;
  if (/^(microk8s|minikube|k3s|k0s)$/.test(name) && args[0] === 'kubectl')
    return start(args.filter((arg) => arg !== '--'));
  if (name === 'shx' || name === 'gio') return start(args);
  const marks = STARTS_AFTER.get(name);
  const mark = marks ? args.findIndex((arg) => marks.includes(arg)) : -1;
  if (mark >= 0) return start(args.slice(mark + 1));

  const wrapper = WRAPPERS.get(name);
  if (!wrapper) return undefined;
  const { valued = '', chdir = '', verbs, skip = 0, inert = '', packages } = wrapper;
  const pastOptions = (words: string[]): string[] => {
    const options = readLeadingOptions(words, `${valued} ${chdir}`);
    for (const dir of options.values(chdir)) changeDir(inner, dir);
    return options.has(inert) ? [] : options.operands;
  };
  let words = pastOptions(args);
  if (name === 'yarn' && words[0] === 'workspace') return start([name, ...words.slice(2)]);
  // A script that is named after a program is taken to start it: `npm run prisma -- migrate reset`.
  const runsScript =
    packages && words[0] === 'run' && /^(prisma|knex|sequelize|typeorm|supabase)$/.test(words[1] ?? '');
  if (runsScript) return start(words.slice(1).filter((word) => word !== '--'));
  if (verbs?.includes(words[0] ?? '')) words = pastOptions(words.slice(1));
  else if (verbs && !(RUNS_ANY_PROGRAM.includes(name) && PACKAGE_PROGRAMS.test(words[0] ?? ''))) return undefined;
  const [program, ...rest] = words.slice(skip);
  if (program === undefined) return undefined;
  return start([packages ? program.replace(/(?<=.)@[^@]*$/, '') : program, ...rest]);
}
