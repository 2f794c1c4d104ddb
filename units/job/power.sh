# shellcheck shell=sh disable=SC2034,SC2154
# What the battery and the lid are doing.

# Prints the charge in percent, and fails unless the machine is running on its batteries.
discharging() {
  if has pmset; then
    pmset -g batt | sed -n 's/.*[^0-9]\([0-9][0-9]*\)%; discharging.*/\1/p' | grep -m 1 .
    return
  fi
  total=0 batteries=0 draining=
  for supply in /sys/class/power_supply/*; do
    # A mouse or a headset has the scope "Device", and a mains adapter has no capacity.
    [ "$(cat "$supply/scope")" != Device ] && read -r percent <"$supply/capacity" && read -r state <"$supply/status" || continue
    total=$((total + percent)) batteries=$((batteries + 1))
    [ "$state" != Discharging ] || draining=1
  done 2>/dev/null
  [ -n "$draining" ] && echo $((total / batteries))
}

# Shut, with no screen in use. A Mac in that state wakes without Graphics.
shut() {
  if has pmset; then
    pmset -g systemstate | grep 'Capabilities are' | grep -qv Graphics
  else
    [ "$(logind LidClosed)" = true ] && [ "$(logind Docked)" != true ]
  fi
}

bagged() {
  [ -n "$(discharging)" ] && shut
}

# Prints what closing the lid would do, as a word of src/system/lid.ts.
lid_effect() {
  if has pmset; then
    if pmset -g batt | grep -q InternalBattery; then echo mac; else echo none; fi
  # The lid is the lowest bit of an input device's switches.
  elif ! grep -qs '[13579bdf]$' /sys/class/input/*/capabilities/sw; then
    echo none
  # KDE and Xfce take the lid from logind, and heed no lock on it.
  elif takers=$(login_bus call ListInhibitors | grep -o 'handle-lid-switch[^"]*" "[^"]*') &&
    echo "$takers" | grep -qv '"overtime$'; then
    echo desktop
  elif [ -n "$lid_lock" ]; then
    echo held
  elif [ -n "$takers" ] && [ -z "$charge" ]; then
    echo shared
  else
    action=
    if [ "$(logind Docked)" = true ]; then
      action=$(logind HandleLidSwitchDocked)
    elif [ -z "$charge" ]; then
      action=$(logind HandleLidSwitchExternalPower)
    fi
    case ${action:-$(logind HandleLidSwitch)} in
    ignore | lock) echo ignored ;;
    suspend* | *sleep | hibernate) echo "${lid_wish:-sleeps}" ;;
    '') echo desktop ;;
    *) echo stops ;;
    esac
  fi
}

logind() {
  login_bus get-property "$1" | sed 's/^. //; s/"//g'
}

login_bus() {
  busctl --timeout=5 "$1" org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager "$2" 2>/dev/null
}
