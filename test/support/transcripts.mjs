// Seeded Claude Code transcripts whose true totals are known. Plain JavaScript, so that scripts can use it too.
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const WORDS = 'const return await the test => { }); "name": src/app.ts if error_code value \n 12→ é'.split(' ');
const DECOY = '{"type":"assistant","usage":{"input_tokens":9}}';
const FOUR_HOURS = 4 * 3600e3;

/** One row of a model's reply, in Claude Code's order of fields. */
export function replyRow({ id, model = 'claude-opus-5-6', usage, at = Date.now(), content = [], uuid = id, ...more }) {
  const message = { id, type: 'message', role: 'assistant', model, content, usage, stop_reason: null };
  const timestamp = new Date(at).toISOString();
  return line({ message, requestId: `req_${id}`, type: 'assistant', uuid, timestamp, ...more });
}

/**
 * Writes a session of about `bytes` that ends at `end`, a fifth of it in subagents. It holds what misleads a meter:
 * a row per content block with the full output count on the last, results that repeat a subagent's usage, and
 * text that quotes a usage object. `truth` stays right as `appendTurn` adds to it.
 */
export function generateSession(
  claudeDir,
  {
    bytes = 100_000,
    seed = 1,
    cwd = '/home/dev/app',
    id = '5e551011-0000-4000-8000-000000000001',
    end = Date.now(),
  } = {},
) {
  const random = randomSource(seed);
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  const hex = (length) => Array.from({ length }, () => between(0, 15).toString(16)).join('');
  const word = () => (random() < 0.0002 ? DECOY : WORDS[between(0, WORDS.length - 1)]);
  const prose = Array.from({ length: 60_000 }, word).join(' ');
  const text = (length) => prose.slice(between(0, prose.length - length)).slice(0, length);

  const transcript = join(claudeDir, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${id}.jsonl`);
  const subagents = join(dirname(transcript), id, 'subagents');
  const truth = { tokens: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, byModel: {}, byAgent: {} };
  const written = { main: 0, subagents: 0 };
  const main = { name: 'main', file: transcript, model: 'claude-opus-5-6', context: 20_000, turns: 0 };

  function turn(agent, delegate) {
    const at = Math.round(end - FOUR_HOURS * Math.max(0, 1 - (written.main + written.subagents) / bytes));
    const used = { input: between(1, 12), output: between(40, 1800), cacheRead: agent.context };
    used.cacheWrite = between(100, 5000);
    agent.context = agent.context > 160_000 ? 20_000 : agent.context + used.cacheWrite;
    const call = { type: 'tool_use', id: `toolu_${hex(24)}`, name: 'Bash', input: { command: text(between(30, 900)) } };
    const thinking = { type: 'thinking', thinking: text(between(100, 1500)), signature: hex(64) };
    const blocks = [thinking, { type: 'text', text: text(between(40, 600)) }, call].slice(between(0, 2));
    const shared = { id: `msg_${hex(24)}`, model: agent.model, at, cwd, sessionId: id, version: '2.1.358' };
    const rows = blocks.map((block) => {
      const usage = usageOf(block === call ? used : { ...used, output: 8 }, agent === main);
      return replyRow({ ...shared, uuid: hex(32), content: [block], usage });
    });
    const output = text(Math.min(Math.ceil(bytes / 40), resultSize()));
    rows.push(
      line({
        type: 'user',
        message: { role: 'user', content: [{ tool_use_id: call.id, type: 'tool_result', content: output }] },
        uuid: hex(32),
        timestamp: new Date(at).toISOString(),
        toolUseResult: delegate ? runSubagent() : { stdout: output, stderr: '' },
        cwd,
        sessionId: id,
      }),
    );
    const batch = rows.join('');
    appendFileSync(agent.file, batch);
    written[agent === main ? 'main' : 'subagents'] += Buffer.byteLength(batch);
    book(truth, agent, used);
    return used;
  }

  function resultSize() {
    const draw = random();
    return draw < 0.75 ? between(50, 2000) : draw < 0.98 ? between(2000, 20_000) : between(20_000, 200_000);
  }

  function runSubagent() {
    const name = `a${hex(16)}`;
    const agent = { name, file: join(subagents, `agent-${name}.jsonl`), model: 'claude-sonnet-5-6', context: 9000 };
    writeFileSync(join(subagents, `agent-${name}.meta.json`), JSON.stringify({ description: 'Survey the tests' }));
    let used;
    do used = turn(agent, false);
    while (written.subagents < written.main / 4);
    return { status: 'completed', agentId: name, usage: usageOf(used, false) };
  }

  rmSync(subagents, { recursive: true, force: true });
  mkdirSync(subagents, { recursive: true });
  writeFileSync(transcript, '');
  while (written.main + written.subagents < bytes) turn(main, main.turns++ % 100 === 4);
  return { id, transcript, truth, appendTurn: () => turn(main, false) };
}

function line(fields) {
  return `${JSON.stringify({ parentUuid: null, isSidechain: false, ...fields })}\n`;
}

function usageOf({ input, output, cacheRead, cacheWrite }, forAnHour) {
  return {
    input_tokens: input,
    cache_creation_input_tokens: cacheWrite,
    cache_read_input_tokens: cacheRead,
    output_tokens: output,
    output_tokens_details: { thinking_tokens: 0 },
    server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
    service_tier: 'standard',
    cache_creation: {
      ephemeral_1h_input_tokens: forAnHour ? cacheWrite : 0,
      ephemeral_5m_input_tokens: forAnHour ? 0 : cacheWrite,
    },
    inference_geo: '',
    iterations: [],
    speed: 'standard',
    fallback_credit: null,
  };
}

function book(truth, { name, model }, used) {
  for (const [kind, tokens] of Object.entries(used)) {
    truth[kind] += tokens;
    truth.tokens += tokens;
    truth.byModel[model] = (truth.byModel[model] ?? 0) + tokens;
    truth.byAgent[name] = (truth.byAgent[name] ?? 0) + tokens;
  }
}

/** xorshift32. */
function randomSource(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
