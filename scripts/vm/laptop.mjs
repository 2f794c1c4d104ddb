// 0x40045564 and 0x4004556d enable switches and the lid's, 0x5501 creates the device, and each event ends with a sync.
const LID = `
  open my $device, "+<", "/dev/uinput" or die $!;
  ioctl $device, 0x40045564, 5; ioctl $device, 0x4004556d, 0;
  syswrite $device, pack "a1116", "Lid"; ioctl $device, 0x5501, 0 or die $!;
  open my $moves, "+<", "/run/lid" or die $!;
  syswrite $device, pack "x16 S S l x24", 5, 0, $_ while <$moves>;`;

/** Gives the guest a lid that logind sees, through uinput, and a battery that is only files. It is open and plugged in. */
export const BECOME_LAPTOP = `
  [ ! -e /run/lid ] || exit 0
  modprobe uinput; mkfifo /run/lid
  echo '${LID}' >/run/lid.pl; systemd-run -q perl /run/lid.pl
  mkdir -p /run/power/BAT0; echo 80 >/run/power/BAT0/capacity; echo Charging >/run/power/BAT0/status
  mount --bind /run/power /sys/class/power_supply
  until journalctl -b -u systemd-logind | grep -q 'Watching.*(Lid)'; do sleep 0.5; done`;

export const CLOSE_LID = 'echo 1 >/run/lid';
export const OPEN_LID = 'echo 0 >/run/lid';
export const UNPLUG = 'echo Discharging >/run/power/BAT0/status';
export const PLUG_IN = 'echo Charging >/run/power/BAT0/status';
const SUSPENDS = 'cat /sys/power/suspend_stats/success';

/** As a desktop's Suspend button asks for it. polkit would refuse a process outside the user's manager. */
export const SUSPEND = `setpriv --reuid dev --regid dev --init-groups env XDG_RUNTIME_DIR=/run/user/$(id -u dev) \\
  systemd-run --user --quiet --wait --pipe busctl call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager Suspend b false`;

/**
 * Runs `cause` and waits for one suspend, which the test's own alarm ends at `latest` if nothing has before.
 * The times are those of the last look before it and the first after. Both are NaN if there was none.
 */
export async function sleepOnce(guest, cause, latest, afterwards = '') {
  const end = Math.ceil(latest / 1000);
  const times = await guest.root(`
    before=$(${SUSPENDS}) slept=$(date +%s%3N)
    echo 0 >/sys/class/rtc/rtc0/wakealarm; echo +$((${end} - $(date +%s))) >/sys/class/rtc/rtc0/wakealarm
    ${cause}
    while now=$(date +%s%3N); [ "$(${SUSPENDS})" = $before ]; do
      [ $now -lt ${end + 10}000 ] || exit 0
      [ $((now - slept)) -gt 8000 ] || slept=$now
      sleep 0.3
    done
    echo $slept $(date +%s%3N)
    ${afterwards}`);
  const [slept, woke] = (times || 'none none').split(' ').map(Number);
  return { slept, woke };
}
