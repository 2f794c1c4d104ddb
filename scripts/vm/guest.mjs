import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const PATIENCE = 10 * 60_000;

/** Boots the image of build.sh from `disk`, with no network, `payload` as its second disk and its clock `ahead` ms fast. */
export async function boot({ image, disk, payload }, ahead = 0) {
  const options = {
    accel: 'tcg',
    m: '1024',
    nic: 'none',
    display: 'none',
    monitor: 'none',
    rtc: `base=${new Date(Date.now() + ahead).toISOString().slice(0, 19)}`,
    kernel: join(image, 'vmlinuz'),
    initrd: join(image, 'initrd'),
    append: 'root=/dev/vda rw console=ttyS0 quiet',
  };
  const args = [
    ...Object.entries(options).flatMap(([name, value]) => [`-${name}`, value]),
    ...[disk, payload].flatMap((file) => ['-drive', `file=${file},format=raw,if=virtio`]),
    ...[`file:${join(image, 'console.log')}`, 'stdio'].flatMap((port) => ['-serial', port]),
  ];
  const qemu = spawn('qemu-system-x86_64', args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const kill = () => qemu.kill('SIGKILL');
  process.once('exit', kill);
  const lines = on(createInterface({ input: qemu.stdout }), 'line', { close: ['close'] });

  /** Reads up to the guest's next `@@ WORD` line. */
  async function answer() {
    const limit = setTimeout(kill, PATIENCE);
    const output = [];
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`The guest stopped answering. See ${join(image, 'console.log')}`);
      const word = /^@@ (\w+)/.exec(value[0])?.[1];
      if (word) {
        clearTimeout(limit);
        return { word, output: output.join('\n').trim() };
      }
      output.push(value[0]);
    }
  }

  const guest = {
    /** Runs a shell script as root, outside any login session, and returns what it printed. */
    async root(script) {
      const encoded = Buffer.from(script).toString('base64');
      qemu.stdin.write(
        `echo ${encoded} | base64 -d >/run/script; bash -e /run/script </dev/null 2>&1; printf '\\n@@ %s\\n' $?\n`,
      );
      const { word, output } = await answer();
      if (word !== '0') throw new Error(`In the guest, this ended with ${word}:\n${script}\n${output}`);
      return output;
    },
    /** The same as the ordinary user, in their home. */
    user: (script) =>
      guest.root(`cat >/run/user-script <<'END_OF_SCRIPT'\n${script}\nEND_OF_SCRIPT
        cd /home/dev; exec setpriv --reuid dev --regid dev --init-groups env -i HOME=/home/dev USER=dev LANG=C.UTF-8 \\
          PATH=/home/dev/bin:/usr/local/bin:/usr/bin XDG_RUNTIME_DIR=/run/user/$(id -u dev) bash -e /run/user-script`),
    async reboot() {
      qemu.stdin.write('systemctl reboot\n');
      await answer();
    },
    /** Whatever the guest has not written to its disk is lost. */
    async cutPower() {
      kill();
      await once(qemu, 'exit');
    },
  };
  await answer();
  return guest;
}
