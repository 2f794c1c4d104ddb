const WORDS = new Set(
  `please pls plz continue cont proceed go going on ahead keep carry resume retry try again finish pick up do it that
  this so now then and just for with from where what you we were was left off stopped doing the your my work working
  task job rest yes y yeah yep sure ok okay k alright right good great fine sounds looks lgtm thanks thank hi hello
  i i'm hit usage limit limits is has have been reset lifted over back can could should let's
  继续 请继续 繼續 続けて 続けてください 계속 продолжай продолжи weiter mach bitte continua continúa continuar continuez sigue`.split(
    /\s+/,
  ),
);
/** What the desktop app, an editor and Claude Code itself send in the user's name. */
const FROM_AN_APP =
  /^(I hit my usage limit while you were working|My computer went to sleep while you were working|Your claude\.ai usage limit has reset|Claude Code restarted in the middle of your last turn|Continue from where you left off\. This session moved)\b/;

/** Whether a prompt only tells the agent to go on, and so says nothing about what with. */
export function isNudge(prompt: string): boolean {
  if (FROM_AN_APP.test(prompt)) return true;
  const words =
    prompt
      .toLowerCase()
      .replaceAll('’', "'")
      .match(/[\p{L}\p{N}']+/gu) ?? [];
  return words.every((word) => WORDS.has(word));
}
