import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A stand-in for the Messages API, on loopback. Set `api.answer` to a function from a request to a reply.
 *
 * Request: { at, body, headers, turn (newest user turn, as JSON), history, system, afterTool, subagent, side }.
 * Side requests (such as goal checks) go to `api.answerSide` and are left out of `api.requests`.
 * Reply: { text, tool: { name, input }, tools, usage, delayMs, hang, kind, resetsAt (epoch s), headers }, where kind is
 * ok, warning, using_credits, five_hour, out_of_credits, seven_day, seven_day_opus, 429, 529 or 401.
 * `check` is auto mode's verdict on the reply's tool calls: allow (the default), deny, rate_limited (no verdict this
 * time) or none (a gateway that drops the check). `stopReason` and `id` replace the usual ones.
 */
export async function mockApi() {
  const api = { requests: [], sideRequests: [], answer: () => ({}), answerSide: () => ({}) };
  const server = createServer(async (incoming, response) => {
    const raw = await readBody(incoming).catch(() => '');
    if (!raw || incoming.url.split('?')[0] !== '/v1/messages') return response.writeHead(404).end();
    const request = describe(JSON.parse(raw), incoming.headers);
    // A title's request races the turn's. Had it succeeded, Claude Code would take a limit on the turn for lifted.
    if (request.side && /\btitle\b/i.test(request.system)) return response.writeHead(400).end();
    // Auto mode has a subagent's work reviewed in a request of its own.
    if (request.side && request.system.includes('<severity>'))
      return send(response, request.body, { text: '<severity>0</severity>' });
    (request.side ? api.sideRequests : api.requests).push(request);
    const reply = (await (request.side ? api.answerSide : api.answer)(request)) ?? {};
    request.reply = reply;
    if (reply.hang) return;
    await sleep(reply.delayMs ?? 0);
    send(response, request.body, reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  api.url = `http://127.0.0.1:${server.address().port}`;
  api.close = () => server.close().closeAllConnections();
  return api;
}

/** An `answer` that gives these replies in turn, then repeats the last. */
export function inTurn(...replies) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}

export const bash = (command, more) => ({ tool: { name: 'Bash', input: { command, ...more } } });
export const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

export function unified(values) {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}

function describe(body, headers) {
  const turn = JSON.stringify(body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1));
  const system = JSON.stringify(body.system ?? '');
  return {
    at: Date.now(),
    body,
    headers,
    turn,
    system,
    history: JSON.stringify(body.messages),
    afterTool: turn.includes('"tool_result"'),
    subagent: 'x-claude-code-agent-id' in headers,
    side: !body.tools?.length,
  };
}

const started = inSeconds(0);
const ERRORS = {
  429: ['rate_limit_error', 'Rate limited.'],
  529: ['overloaded_error', 'Overloaded'],
  401: ['authentication_error', 'Invalid authentication credentials'],
};

function limitHeaders({ kind = 'ok', resetsAt }) {
  const weekly = kind.startsWith('seven_day');
  const fiveHours = (!weekly && resetsAt) || started + 7200;
  const week = (weekly && resetsAt) || started + 3 * 86_400;
  const full = { status: 'rejected', '5h-utilization': 1 };
  const changes = {
    ok: {},
    warning: { status: 'allowed_warning', '5h-utilization': 0.96, '5h-surpassed-threshold': 0.9 },
    five_hour: full,
    out_of_credits: { ...full, 'overage-disabled-reason': 'out_of_credits' },
    using_credits: { ...full, 'overage-status': 'allowed' },
    seven_day: { status: 'rejected', 'representative-claim': kind, '7d-utilization': 1 },
  }[kind] ?? { status: 'rejected', 'representative-claim': kind };
  return unified({
    status: 'allowed',
    reset: weekly ? week : fiveHours,
    'representative-claim': 'five_hour',
    '5h-utilization': 0.42,
    '5h-reset': fiveHours,
    '7d-utilization': 0.17,
    '7d-reset': week,
    'overage-status': 'rejected',
    ...(kind === 'using_credits' ? {} : { 'overage-disabled-reason': 'org_level_disabled' }),
    ...changes,
  });
}

function checkOf(body, { check = 'allow' }, tools) {
  if (!body.safeguards || check === 'none') return {};
  const outcome = { allow: { outcome: 'not_flagged' }, deny: { outcome: 'flagged', explanation: '[Mock Denial]' } }[
    check
  ];
  const status = outcome
    ? {
        type: 'available',
        tool_uses: Object.fromEntries(tools.map(({ id }) => [id, { type: 'evaluated', ...outcome }])),
      }
    : { type: 'unavailable', reason: check };
  return { safeguard_results: [{ type: 'dangerous_tool_use', status }] };
}

function send(response, body, reply) {
  const id = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
  const kind = reply.kind ?? 'ok';
  const headers = { 'request-id': id('req'), ...(ERRORS[kind] ? {} : limitHeaders(reply)), ...reply.headers };
  const json = (status, data) =>
    response.writeHead(status, { ...headers, 'content-type': 'application/json' }).end(JSON.stringify(data));
  if (!['ok', 'warning', 'using_credits'].includes(kind)) {
    const status = ERRORS[kind] ? Number(kind) : 429;
    return json(status, {
      type: 'error',
      error: { type: ERRORS[status][0], message: reply.text ?? ERRORS[status][1] },
    });
  }

  const tools = (reply.tools ?? (reply.tool ? [reply.tool] : [])).map((tool) => ({
    type: 'tool_use',
    id: id('toolu'),
    ...tool,
  }));
  const content = [{ type: 'text', text: reply.text ?? 'Mock reply.' }, ...tools];
  const usage = {
    input_tokens: 100,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 20,
    service_tier: 'standard',
    ...reply.usage,
  };
  const stop = { stop_reason: reply.stopReason ?? (tools.length ? 'tool_use' : 'end_turn'), stop_sequence: null };
  const checked = checkOf(body, reply, tools);
  const message = {
    id: reply.id ?? id('msg'),
    type: 'message',
    role: 'assistant',
    model: body.model,
    content,
    usage,
    ...stop,
  };
  if (!body.stream) return json(200, { ...message, ...checked });

  response.writeHead(200, { ...headers, 'content-type': 'text/event-stream' });
  const event = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  event('message_start', {
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  content.forEach((block, index) => {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    event('content_block_start', { index, content_block: { ...block, ...empty } });
    event('content_block_delta', { index, delta });
    event('content_block_stop', { index });
  });
  event('message_delta', { delta: { ...stop, ...checked }, usage: { output_tokens: usage.output_tokens } });
  event('message_stop', {});
  response.end();
}
