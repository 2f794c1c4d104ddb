import type { RunningCommand } from '../../claude/stream/running-commands.ts';
import { readSignOff } from '../briefing/prompt.ts';
import type { StreamState } from './stream-state.ts';

/** A `service` runs until it is stopped. A `check`, such as a test run or a build, ends with a result that matters. */
type Purpose = 'service' | 'check' | 'unknown';

const SERVICE =
  /^(dev|serve|server|start|preview|storybook|runserver|http\.server|http-server|live-server|nodemon|uvicorn|gunicorn|daemon|bootRun|--watch(All)?|--service(=.*)?|.*Daemon|(dev|serve|start|watch):.*|[^-].*[:_-](dev|serve|server|watch))$/;
const SERVICE_PHRASE = /\b(tail -[fF]|run watch$|cargo watch|flask run|rails s\b|php -S|compose up$|vite$|tsc -w)/;
const CHECK =
  /(^|[:_.-])(tests?|spec|e2e|build|check|typecheck|lint|verify|compile|ci)($|[:_.-])|^(pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox|nox|ctest|tsc|mypy|eslint|clippy|make|ninja|mvnw?|gradlew?|bazel|xcodebuild)$/;

/** A guess from the words of a command. Of several in a row the last that tells decides: `make && make serve` serves. */
export function purposeOf(command: string): Purpose {
  const purposes = command.split(/&&|[;\n]/).map((part): Purpose => {
    const run = part
      .replace(/\d?[<>]+&?\s*\S+/g, ' ')
      .replace(/\|.*/, '')
      .trim();
    const words = run
      .split(/\s+/)
      .map((word) => word.slice(word.lastIndexOf('/') + 1).replace(/\.(sh|py|rb|[cm]?[jt]s)$/, ''));
    if (/^(cd|echo|export|test|\[)$/.test(words[0] ?? '')) return 'unknown';
    const check = words.findIndex((word) => CHECK.test(word));
    const service = words.findIndex((word) => SERVICE.test(word));
    // In `pytest tests/server` the later word only says what to test.
    const tested =
      check >= 0 && check < service && /test/.test(words[check] ?? '') && !words[service]?.startsWith('--');
    if (/^gh\b/.test(run)) return 'check';
    if (SERVICE_PHRASE.test(run) || (service >= 0 && !tested)) return 'service';
    return check >= 0 ? 'check' : 'unknown';
  });
  return purposes.findLast((purpose) => purpose !== 'unknown') ?? 'unknown';
}

/**
 * Whether the task is incomplete without this command's result. Before the agent says done that is so for all but a
 * service; after, only for a check and for what it had meant to run in the foreground.
 */
export function isWork({ text, place }: Pick<RunningCommand, 'text' | 'place'>, saidDone: boolean): boolean {
  const purpose = purposeOf(text);
  return purpose === 'check' || (purpose === 'unknown' && (!saidDone || place !== 'background'));
}

export function signOffOf({ result, lastText }: StreamState): string | undefined {
  return result && readSignOff(result.result || lastText).signOff?.says;
}

/** The commands for which an agent that has ended its turn is waiting. Claude Code wakes it as each one ends. */
export function awaitedCommands(seen: StreamState): RunningCommand[] {
  const { result, commands } = seen;
  if (!result || commands.byTask.size === 0 || result.is_error || result.terminal_reason === 'hook_stopped') return [];
  const signOff = signOffOf(seen);
  if (signOff === 'blocked') return [];
  return [...commands.byTask.values()].filter((command) => isWork(command, signOff === 'done'));
}

/** The agent has ended its turn, and waits for nothing. */
export function hasAnswered(seen: StreamState): boolean {
  return seen.result !== undefined && seen.backgroundAgents === 0 && awaitedCommands(seen).length === 0;
}
