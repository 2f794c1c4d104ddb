const SLEEPS = 'Closing the lid puts it to sleep, and no job runs until you open it';

/** What closing the lid does, by the word of `lid_effect` in units/job/power.sh. */
const EFFECTS = {
  none: undefined,
  sleeps: `${SLEEPS}; --lid keeps it going on mains.`,
  held: 'Closing the lid leaves it working, for as long as it is plugged in.',
  shared: "Closing the lid leaves it working only while another job's --lid is in force.",
  unplugged: 'Closing the lid puts it to sleep, because --lid needs mains power. Plug it in.',
  refused: 'Closing the lid puts it to sleep, because --lid needs a login at the machine itself.',
  later: 'Closing the lid puts it to sleep until it is woken; from then on --lid keeps it going on mains.',
  ignored: 'Closing the lid does not put it to sleep, but a shut laptop on battery starts no job.',
  stops: 'Closing the lid shuts it down, as logind is set up to.',
  desktop: "Closing the lid does what your desktop's power settings say, with or without --lid.",
  mac: 'Closing the lid puts it to sleep unless it has mains power and an external display. Leave it open.',
};

export type Lid = keyof typeof EFFECTS;

export function isLid(word: string | undefined): word is Lid {
  return word !== undefined && Object.hasOwn(EFFECTS, word);
}

/** Undefined for a machine without a lid. */
export function describeLid(lid: Lid | undefined, woken: boolean): string | undefined {
  if (lid === undefined) return 'Closing the lid may put it to sleep.';
  return lid === 'later' && !woken ? `${SLEEPS}.` : EFFECTS[lid];
}
