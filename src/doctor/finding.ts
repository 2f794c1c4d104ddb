import { codeOf, Failure, messageOf } from '../system/errors.ts';

/** A `problem` would stop a run or a command. Anything but `ok` has its fix in the message. */
export type Finding = { status: 'ok' | 'warning' | 'problem'; message: string };

export const ok = (message: string): Finding => ({ status: 'ok', message });
export const warning = (message: string): Finding => ({ status: 'warning', message });
export const problem = (message: string): Finding => ({ status: 'problem', message });

/** A check that fails is a finding, and never keeps the others from running. */
export async function findingsOf(check: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof Failure || codeOf(error)) return [problem(messageOf(error))];
    throw error;
  }
}
