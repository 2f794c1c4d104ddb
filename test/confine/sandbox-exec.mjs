// A strict stand-in for macOS's sandbox-exec. It refuses whatever it does not know, and has Landlock enforce the rest.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';

const [enforcer, ...args] = process.argv.slice(2);
const parameters = new Map();
while (args[0] === '-D') {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(args.splice(0, 2)[1]) ?? refuse(64, 'usage: -D key=value');
  parameters.set(name, value);
}
if (args.shift() !== '-p' || args.length < 2 || args[1].startsWith('-')) refuse(64, 'usage: -p profile command');
const [profile, ...command] = args;
if (process.env.STAND_IN_SANDBOXED) refuse(71, 'sandbox_apply: Operation not permitted');

// The last rule that matches wins, so the order is part of the meaning.
const rules = profile.split('\n');
if (rules.splice(0, 3).join('') !== '(version 1)(allow default)(deny file-write*)') refuse(65, 'unknown opening');
const folders = rules.map((rule) => {
  const [, name] =
    /^\(allow file-write\* \(subpath \(param "(\w+)"\)\)\)$/.exec(rule) ?? refuse(65, `unknown: ${rule}`);
  return parameters.get(name) ?? refuse(65, `unbound parameter ${name}`);
});
// The kernel compares resolved paths, so a rule for /tmp, which is a link, matches nothing.
const matching = folders.filter((folder) => existsSync(folder) && realpathSync(folder) === folder);

const [file, ...words] = [...JSON.parse(enforcer), ...matching, '--', ...command];
process.exit(spawnSync(file, words, { stdio: 'inherit', env: { ...process.env, STAND_IN_SANDBOXED: '1' } }).status);

function refuse(status, message) {
  console.error(`sandbox-exec: ${message}`);
  process.exit(status);
}
