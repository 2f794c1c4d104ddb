/** Puts the package and its stand-in for `claude` on the user's PATH. A file named `hang` keeps one run from ending. */
export const INSTALL = `
mkdir -p bin .config/overtime
printf '#!/bin/sh\\nexec node /opt/package/dist/cli.cjs "$@"\\n' >bin/overtime-ctl
cat >bin/claude <<'END'
#!/bin/sh
for word; do shift; [ "$word" != --session-id ] || word=--resume; set -- "$@" "$word"; done
case " $* " in *' --resume '*) [ ! -e ../hang ] || {
  head -n 1 | overtime-ctl stand-in "$@" | sed -u '/"type":"result"/d'
  rm ../hang; sync ..; exec sleep 3600
} ;; esac
exec overtime-ctl stand-in "$@"
END
chmod +x bin/*
echo '{ "notifyCommand": "echo $OVERTIME_EVENT >>~/notifications" }' >.config/overtime/config.json
git config --global user.name Test
git config --global user.email test@example.com
until systemctl --user -q is-active default.target 2>/dev/null; do sleep 1; done
overtime-ctl install
sync`;

/** What the guest's user does, and what can be seen of it. Looking runs no overtime command, since each would sweep. */
export function asUser(guest) {
  const user = {
    file: (id, name) => `/home/dev/.local/state/overtime/jobs/${id}/${name}`,
    /** Waits for a shell condition, and gives up quietly so that the check which follows can fail. */
    until: (condition, seconds = 300) =>
      guest().root(`until ${condition} || [ $SECONDS -gt ${seconds} ]; do sleep 0.5; done`),

    add: (project, words) => user.make(`cd ${project}; overtime-ctl add ${words}`),

    schedule: (project, when) =>
      user.make(`
        git init -q ${project} 2>/dev/null; cd ${project}; git commit -q --allow-empty -m Start
        claude -p 'Write greeting.txt'; sync
        overtime-ctl schedule ${when}`),

    async make(script) {
      const reply = await guest().user(script);
      const id = /overtime-ctl cancel (\w+)/.exec(reply)[1];
      return { id, reply, awake: await user.awake(reply), dueAt: (await user.record(id)).dueAt };
    },

    /** What the reply said of sleep. A slow guest may not have known in time, and then `status` is asked, as it advises. */
    async awake(reply) {
      const lineOf = (text) => /^ *Awake: +(.*)/m.exec(text)[1];
      if (!lineOf(reply).startsWith('Not known')) return lineOf(reply);
      await user.until(`! grep -qs starting ${user.file('*', 'held')}`, 60);
      return `(by status) ${lineOf(await guest().user('overtime-ctl status'))}`;
    },

    /** Waits until the first step has come and gone. */
    resting: (id) =>
      user.until(`[ -e ${user.file(id, 'outcome-owed')} ] && ! pgrep -f '${id}/job.sh post|step ${id}' >/dev/null`),

    async startHanging(project) {
      await guest().user('touch hang');
      const { id } = await user.schedule(project, 'now');
      await user.until('[ ! -e /home/dev/hang ]');
      return id;
    },

    record: async (id) => JSON.parse(await guest().root(`cat ${user.file(id, 'job.json')}`)),
    attempts: async (id) => (await user.record(id)).run?.attempts ?? 0,

    leftovers: (id) =>
      guest().user(`
        find . -path '*/systemd/*overtime-${id}*' -o -path '*/${id}/env.json' -o -path '*/${id}/permissions.json'
        project=$(sed -n 's/^  "project": "\\(.*\\)",/\\1/p' ${user.file(id, 'job.json')})
        find "$project" -name overtime-rules.md
        systemctl --user list-units --all --plain --no-legend 'overtime-${id}*'
        systemd-inhibit --list --no-legend | sed -n '/job ${id}/p'`),

    async ended(id) {
      await user.until(`[ -e ${user.file(id, 'final')} ]`);
      await user.until(`[ ! -e ${user.file(id, 'setup')} ]`, 90);
      const [state, at, reason] = (await guest().root(`cat ${user.file(id, 'final')} || true`)).split('\n');
      return { state, at: Number(at), reason, leftovers: await user.leftovers(id) };
    },
  };
  return user;
}
