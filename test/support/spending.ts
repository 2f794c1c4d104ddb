import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { replyRow } from './transcripts.mjs';

/** Gives code that a test calls in-process a home of its own. */
export function freshHome(context) {
  const home = mkdtempSync(join(process.env.HOME, 'home-'));
  vi.stubEnv('HOME', home);
  context.onTestFinished(() => vi.unstubAllEnvs());
  return home;
}

/** A session under `claudeDir` whose transcript the test writes, one reply at a time. */
export function spendingSession(claudeDir, cwd = '/app') {
  const id = randomUUID();
  const folder = join(claudeDir, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'));
  const transcript = join(folder, `${id}.jsonl`);
  const fileOf = (name) => (name ? join(folder, id, 'subagents', name) : transcript);
  const append = (text, name) => {
    mkdirSync(dirname(fileOf(name)), { recursive: true });
    appendFileSync(fileOf(name), text);
  };
  const reply = (usage, more = {}, name = undefined) => append(replyRow({ id: randomUUID(), usage, ...more }), name);
  return {
    id,
    transcript,
    append,
    reply,
    spend: (usd, name) => reply(usageCosting(usd), {}, name),
    payload: (more) => ({
      hook_event_name: 'PostToolBatch',
      session_id: id,
      transcript_path: transcript,
      cwd,
      ...more,
    }),
  };
}

/** At the price of the default model. */
export const usageCosting = (usd) => ({ input_tokens: 0, output_tokens: Math.round(usd * 50_000) });

/** An `answer` for an agent that searches the web for ever. The tool makes a request of its own, which costs `usd`. */
export function webSearches(usd, delayMs = 0) {
  let searches = 0;
  return ({ body }) =>
    body.tools.some(({ type }) => type?.startsWith('web_search'))
      ? { text: `Result ${searches}`, usage: usageCosting(usd), delayMs }
      : { tool: { name: 'WebSearch', input: { query: `topic ${++searches}` } } };
}
