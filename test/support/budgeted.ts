import { realClaude } from './claude.ts';
import { bash } from './mock-api.ts';
import { sandbox } from './sandbox.ts';
import { usageCosting } from './spending.ts';

export const SHELL = ['--allowedTools', 'Bash'];
export const STEP = 0.3;

/** The real Claude Code with overtime installed, and `work`: an endless task at `STEP` dollars a step. */
export async function spendingClaude(context) {
  const box = sandbox(context, { env: { CLAUDE_CODE_FORK_SUBAGENT: '0' } });
  const claude = await realClaude(context, box);
  await box.cli(['install'], { reject: true });
  const { api } = claude;
  // Gives up after many steps, so that a fuse that fails to blow fails the test instead of hanging it.
  const work = () =>
    api.requests.length > 30 ? {} : { ...bash(`echo ${api.requests.length}`), usage: usageCosting(STEP) };
  const paidSteps = () => api.requests.filter(({ reply }) => reply?.usage).length;
  return { box, claude, api, work, paidSteps };
}

export const delegate = (more) => ({
  name: 'Agent',
  input: { description: 'Dig', prompt: 'Dig on', subagent_type: 'general-purpose', run_in_background: false, ...more },
});
