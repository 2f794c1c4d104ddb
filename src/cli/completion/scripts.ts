import { shellQuote } from '../../system/text.ts';
import type { Menus, Offer } from './menus.ts';

/**
 * Each script follows the typed words down the menus. A word that leads nowhere and is no option's value is an
 * argument, after which only options are offered. With nothing to offer, the shell completes file names.
 */
export const SCRIPTS = { bash, zsh, fish };

function bash(menus: Menus): string {
  return `# Add to ~/.bashrc: eval "$(overtime-ctl completions bash)"
${posixMenus(menus, ([word]) => word)}

_overtime_ctl() {
  local at=overtime-ctl before= argued= word offers typed=\${COMP_WORDS[COMP_CWORD]}
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
${POSIX_WALK}
  COMPREPLY=($(compgen -W "\${offers[*]}" -- "$typed"))
}
complete -o default -F _overtime_ctl overtime-ctl`;
}

function zsh(menus: Menus): string {
  return `#compdef overtime-ctl
# Add to ~/.zshrc, after compinit: eval "$(overtime-ctl completions zsh)"
${posixMenus(menus, ([word, about]) => (about ? `${word}:${about}` : word))}

_overtime_ctl() {
  local at=overtime-ctl before= argued= word offers typed=$PREFIX
  for word in \${words[2,CURRENT-1]}; do
${POSIX_WALK}
  _describe overtime-ctl offers || _files
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _overtime_ctl; else compdef _overtime_ctl overtime-ctl; fi`;
}

const POSIX_WALK = `    if [[ $word == -* ]] || { [[ $before == -* ]] && _overtime_ctl_menu "$at $before"; }; then :
    elif [[ -z $argued ]] && _overtime_ctl_menu "$at $word"; then at="$at $word"
    else argued=1
    fi
    before=$word
  done
  if [[ $before != -* ]] || ! _overtime_ctl_menu "$at $before"; then
    _overtime_ctl_menu "$at"
    set -- "\${offers[@]}"
    offers=()
    for word in "$@"; do
      if [[ $word == -* && $typed == -* || $word != -* && -z $argued ]]; then offers+=("$word"); fi
    done
  fi`;

function posixMenus(menus: Menus, render: (offer: Offer) => string): string {
  const cases = menus.map(
    ([path, offers]) => `    ${shellQuote(path)}) offers=(${offers.map(render).map(shellQuote).join(' ')}) ;;`,
  );
  return `_overtime_ctl_menu() {\n  case $1 in\n${cases.join('\n')}\n    *) return 1 ;;\n  esac\n}`;
}

function fish(menus: Menus): string {
  const print = (offers: Offer[]): string =>
    offers.length ? `printf '%s\\t%s\\n' ${offers.flat().map(fishQuote).join(' ')}` : 'true';
  return `# Run once: overtime-ctl completions fish > ~/.config/fish/completions/overtime-ctl.fish
function __overtime_ctl_menu
  switch $argv[1]
${menus.map(([path, offers]) => `    case ${fishQuote(path)}\n      ${print(offers)}`).join('\n')}
    case '*'
      return 1
  end
end

function __overtime_ctl
  set -l at overtime-ctl
  set -l before ''
  set -l shown '^[^-]'
  for word in (commandline -opc)[2..]
    if string match -q -- '-*' $word
    else if string match -q -- '-*' $before; and __overtime_ctl_menu "$at $before" >/dev/null
    else if __overtime_ctl_menu "$at $word" >/dev/null
      set at "$at $word"
    else
      set shown '^$'
    end
    set before $word
  end
  string match -q -- '-*' $before; and __overtime_ctl_menu "$at $before"; and return
  string match -q -- '-*' (commandline -ct); and set shown '^-'
  __overtime_ctl_menu $at | string match -re -- $shown
end
complete -c overtime-ctl -f -n '__overtime_ctl | string length -q' -a '(__overtime_ctl)'`;
}

function fishQuote(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
