/** Whether one of Claude Code's on/off variables is on, as Claude Code reads it. `0` and `false` are set, but off. */
export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? '');
}
