import { NO_SETBACKS } from '../../src/jobs/job.ts';
import { HOUR, MINUTE, SECOND } from '../../src/system/clock.ts';

export const NOW = Date.UTC(2027, 0, 3, 3, 0);

/** A job that is due at NOW, with the default terms. */
export function aJob({ terms, setup, ...rest } = {}) {
  return {
    version: 1,
    id: 'abc234',
    origin: 'asked',
    scheduler: 'portable',
    createdAt: NOW - 4 * HOUR,
    dueAt: NOW,
    namedWhen: false,
    session: { id: 'session', transcript: '/nowhere/session.jsonl' },
    project: '/nowhere/app',
    tree: { top: '/nowhere/app', git: true, branch: 'main', head: 'a1', at: NOW - 4 * HOUR },
    task: { summary: 'Build the parser', text: 'Build the parser', given: false },
    setup: {
      claude: '/nowhere/claude',
      configDir: '/nowhere/.claude',
      billing: 'subscription',
      permissionMode: 'default',
      addedDirs: [],
      launch: { flags: [], permissions: { allow: [], deny: [], ask: [] } },
      droppedEnv: [],
      ...setup,
    },
    terms: {
      budgets: [],
      onFailure: 'stop',
      autoPermissions: 'session',
      allow: [],
      confine: true,
      writable: [],
      sandbox: false,
      allowCredits: false,
      rules: [],
      flightProxy: false,
      maxRetries: 5,
      maxRunTime: 12 * HOUR,
      buffer: 30 * SECOND,
      catchUp: HOUR,
      keepAwake: true,
      batteryFloor: 15,
      startTimeout: 2 * MINUTE,
      silenceTimeout: 30 * MINUTE,
      exitTimeout: 30 * SECOND,
      retryDelay: 30 * SECOND,
      ...terms,
    },
    phase: { state: 'waiting' },
    ...rest,
  };
}

export function aRun({ setbacks, ...rest } = {}) {
  return {
    session: { id: 'session', transcript: '/nowhere/session.jsonl' },
    startedAt: NOW - HOUR,
    leftOut: [],
    spentBefore: { usd: 0, tokens: 0 },
    attempts: 1,
    setbacks: { ...NO_SETBACKS, ...setbacks },
    ...rest,
  };
}
