// src/claude/config/command-list.ts
var PLUGIN_NAME = "overtime";
var SLASH_COMMANDS = {
  overtime: {
    description: "Resume this session later, unattended",
    hint: "[2h30m | 3am | add TASK | reply ID TEXT | status | cancel | report | undo | help]"
  },
  budget: { description: "Show this session's spend cap, or set it", hint: "[$5 | 200k]" },
  "budget-arm": { description: "Halt this session once it has spent this much more", hint: "$5 | 200k" },
  "budget-status": { description: "Show what has been spent of the cap" },
  "budget-reset": { description: "Count the cap again from now" },
  "budget-disarm": { description: "Remove the cap" },
  "budget-default": { description: "Set the cap that /goal arms", hint: "$50 | 5M" }
};

// src/hooks/shared/module-protocol.ts
var PROTOCOL = 1;

// src/module/node-side.ts
var PATIENCE = 15;
var IDLE_LIFE = 120;
var helper;
var queue = Promise.resolve();
var asking = false;
var ticks = 0;
var answersSteps = false;
async function runOnce($, hook, input = {}) {
  const init = { env: await $.process.hookEnv(), stdin: JSON.stringify(input), timeoutMs: 9e4 };
  return (await $.process.run(launch($, hook), init)).stdout;
}
function ask($, name, question) {
  const answer = queue.then(() => exchange($, name, question));
  queue = answer;
  return answer;
}
function helperAnswersSteps() {
  return answersSteps;
}
function forgetSteps() {
  answersSteps = false;
}
async function tendHelper($) {
  if (++ticks > (asking ? PATIENCE : IDLE_LIFE)) await endHelper($);
}
async function currentSession($) {
  const [id, { transcriptPath }] = await Promise.all([$.session.id(), $.session.info()]);
  return { id, transcript: transcriptPath };
}
async function exchange($, name, question) {
  asking = true;
  ticks = 0;
  try {
    helper ??= (await $.process.open({ argv: launch($, "helper"), env: await $.process.hookEnv() })).token;
    const token = helper;
    const text = `${JSON.stringify({ ask: name, ...question })}
`;
    const [line] = await Promise.all([readLine($, token), $.process.send({ token, text })]);
    answersSteps ||= name === "step";
    return JSON.parse(line);
  } catch {
    await endHelper($);
    return void 0;
  } finally {
    asking = false;
  }
}
async function readLine($, token) {
  let line = "";
  while (!line.endsWith("\n")) {
    const piece = await $.process.read({ token });
    if ("exit" in piece) throw new Error("The helper has ended.");
    if (piece.stream === "stdout") line += piece.text;
  }
  return line;
}
async function endHelper($) {
  const token = helper;
  helper = void 0;
  answersSteps = false;
  if (token !== void 0) await $.process.close({ token }).catch(() => {
  });
}
function launch($, hook) {
  return ["/bin/sh", "-c", `overtime_hook=module-${hook}; . "$0"`, `${$.plugin.root}/hook.sh`];
}

// src/module/screen.ts
var turn;
function noteTurn(turnId) {
  turn = turnId;
}
function runningTurn() {
  return turn;
}
function tell($, text) {
  for (const line of text?.split("\n") ?? []) if (line.trim()) $.ui.log(line);
}

// src/module/fuse.ts
var stint = newStint();
var cleared;
var refusals = 0;
function restartCount() {
  stint = newStint();
  askAfresh();
  forgetSteps();
}
function askAfresh() {
  cleared = void 0;
}
async function* guardStep($, home, step, next) {
  if (step.index === 0) askAfresh();
  const halt = await haltNow($, home);
  if (!halt) return yield* next(step);
  const { turnId, index, agentId } = step;
  if (agentId === void 0) await $.turn.abort({ turnId });
  yield { kind: "text", index: 0, text: halt };
  yield { kind: "stop", stopReason: "end_turn", usage: null };
  return { turnId, index, answer: halt, toolUses: [], stopReason: "end_turn", usage: null };
}
async function guardRequest($, home, request, next) {
  const halt = next.origin.plugin === "engine" ? await haltNow($, home) : void 0;
  if (!halt) return next(request);
  refusals++;
  return { deny: halt };
}
async function afterStep($, home, input, next) {
  const standAside = helperAnswersSteps();
  if (!standAside && !await hasBudget($, home, input.session_id)) return next(input);
  const before = refusals;
  const asked = askAboutStep($, input);
  if (!standAside) await asked;
  const [{ halt, advice }, result] = await Promise.all([asked, next(input)]);
  if (advice) return { ...result, additionalContext: [...result.additionalContext ?? [], advice] };
  if (!halt || input.hook_event_name !== "Stop") return result;
  if (refusals > before) return { ...result, block: halt };
  tell($, halt);
  return result;
}
async function askAboutStep($, input) {
  const total = await totalNow($);
  const answer = await ask($, "step", { input, total });
  cleared = answer && !answer.halt ? total?.usd : void 0;
  tell($, answer?.warning ?? answer?.error);
  return answer ?? {};
}
async function haltNow($, home) {
  if (cleared !== void 0 && cleared === (await totalNow($))?.usd) return void 0;
  if (!await hasBudget($, home, await $.session.id())) return void 0;
  const [session, total] = await Promise.all([currentSession($), totalNow($)]);
  const answer = await ask($, "request", { session, total });
  cleared = answer && !answer.halt ? total?.usd : void 0;
  return answer?.halt;
}
function hasBudget($, { sessions, signs }, sessionId) {
  return $.fs.exists(`${sessions}/${sessionId}/${signs.budget}`);
}
async function totalNow($) {
  const { cost } = await $.session.usage();
  return cost && { stint, usd: cost.usd };
}
function newStint() {
  return Math.random().toString(36).slice(2);
}

// src/module/commands.ts
async function claimCommands($) {
  const claims = [];
  for (const [name, { description, hint }] of Object.entries(SLASH_COMMANDS))
    claims.push($.command.register({ name, description, argumentHint: hint, immediate: true }).catch(() => void 0));
  return (await Promise.all(claims)).filter((claim) => claim !== void 0);
}
async function answerCommand($, { command, args }) {
  const { id, transcript } = await currentSession($);
  const text = await runOnce($, "command", {
    hook_event_name: "UserPromptExpansion",
    session_id: id,
    transcript_path: transcript,
    cwd: await $.session.cwd(),
    permission_mode: (await $.state.get({ plugin: "engine", key: "mode" })).value,
    command_name: command,
    command_args: args
  });
  askAfresh();
  const reply = text || `/${command} did nothing. \`overtime-ctl doctor\` says why.`;
  if (!runningTurn()) return { text: reply, isTextDisplayOnly: true };
  tell($, reply);
  return {};
}

// src/module/terminal.ts
var status;
var moving = false;
var stuckIn;
async function followRun($, home) {
  if (moving) return;
  moving = true;
  try {
    const move = await nextMove($, home);
    if (move.status !== status) $.ui.status(move.status);
    status = move.status;
    if (move.do === "interrupt") await $.turn.abort({ turnId: runningTurn() ?? "" });
    else if (move.do) await swap($, move.do);
  } finally {
    moving = false;
  }
}
async function holdPrompt($, home, prompt, next) {
  const { hold } = prompt.origin.kind === "composer" ? await nextMove($, home, prompt.text) : {};
  return hold ? { drop: hold.replaceAll("\n", "  ") } : next(prompt);
}
async function holdCommand($, home, run, next) {
  const text = `/${run.command} ${run.args}`;
  const { hold } = run.args && run.origin.kind === "composer" ? await nextMove($, home, text) : {};
  if (!hold) return next(run);
  await $.prompt.fill({ text, mode: "append" });
  return { text: hold, isTextDisplayOnly: true };
}
async function nextMove($, { sessions, signs }, prompt) {
  const id = await $.session.id();
  const found = await Promise.all(signs.run.map((name) => $.fs.exists(`${sessions}/${id}/${name}`)));
  if (!found.includes(true)) stuckIn = void 0;
  if (!found.includes(true) || id === stuckIn) return {};
  return await ask($, "terminal", { session: await currentSession($), doing: await doingNow($), prompt }) ?? {};
}
async function swap($, move) {
  const from = await currentSession($);
  const loaded = await $.session.load(move === "park" ? { messages: [] } : { id: move.load }).catch(() => void 0);
  if (!loaded?.id && await doingNow($) === "idle") stuckIn = from.id;
  const { news } = await ask($, "moved", { from, to: loaded?.id }) ?? {};
  tell($, news);
}
async function doingNow($) {
  const { status: status2 = "idle", waitingFor } = (await $.session.info()).state ?? {};
  if (status2 !== "waiting") return status2;
  return waitingFor === "dialog open" ? "dialog" : "permission";
}

// src/module/register.ts
var TICK = 1e3;
var TICKS_PER_SIGN_OF_LIFE = 15;
var ticks2 = 0;
function register(on) {
  on("session.start", async ($, start, next) => {
    if (await $.env.get("OVERTIME_JOB")) return next(start);
    const claims = await claimCommands($);
    const home = await greet($).catch(() => void 0);
    for (const claim of claims) if (!home?.commands.includes(claim.command)) await claim.dispose();
    if (!home) return next(start);
    const claimed = claims.map(({ command }) => command).filter((name) => home.commands.includes(name));
    const { isInteractive } = start;
    on(
      "command.run",
      { command: [...claimed, ...Object.keys(SLASH_COMMANDS).map(inMarkdown)] },
      ($2, command) => answerCommand($2, command)
    );
    on("command.describe", async (_$, listing, next2) => {
      const shown = await next2(listing);
      return claimed.map(inMarkdown).includes(listing.command) ? { ...shown, isHidden: true } : shown;
    });
    on("turn.step", async function* ($2, step, next2) {
      return yield* guardStep($2, home, step, next2);
    });
    on("http.fetch", ($2, request, next2) => guardRequest($2, home, request, next2));
    on("classic.PostToolBatch", ($2, input, next2) => afterStep($2, home, input, next2));
    on("classic.Stop", ($2, input, next2) => afterStep($2, home, input, next2));
    on("session.end", (_$, end, next2) => {
      restartCount();
      return next2(end);
    });
    if (isInteractive) {
      on("prompt.submit", ($2, prompt, next2) => holdPrompt($2, home, prompt, next2));
      on("command.run", { command: ["goal", "plan"] }, ($2, run, next2) => holdCommand($2, home, run, next2));
      on("turn.start", (_$, turn2, next2) => {
        if (turn2.agentId === void 0) noteTurn(turn2.turnId);
        return next2(turn2);
      });
      on("turn.complete", (_$, turn2, next2) => {
        if (turn2.agentId === void 0) noteTurn(void 0);
        return next2(turn2);
      });
    }
    $.clock.every(TICK, () => tick($, home, isInteractive).catch((error) => $.ui.log(String(error), { to: "debug" })));
    return next(start);
  });
}
async function greet($) {
  const text = await runOnce($, "greet", { protocol: PROTOCOL });
  return text ? JSON.parse(text) : void 0;
}
function inMarkdown(name) {
  return `${PLUGIN_NAME}:${name}`;
}
async function tick($, home, isInteractive) {
  await tendHelper($);
  if (++ticks2 % TICKS_PER_SIGN_OF_LIFE === 0) await $.fs.write(home.alive, "");
  if (isInteractive) await followRun($, home);
}
export {
  register
};
