import type { OpenSession } from '../../claude/sessions/registry.ts';
import type { BuiltInWait } from '../../claude/transcript/activity.ts';
import type { Windows } from '../../usage/windows.ts';
import type { StruckLimit } from '../job.ts';

/** Everything outside its record that bears on a job at one moment. */
export type Situation = {
  /** What the session's terminal is doing, if it has one. */
  open?: OpenSession['doing'];
  /** The limit that the conversation stands at. */
  limit?: StruckLimit;
  /** When a model last answered in it, and when the user last typed a prompt that was answered. */
  repliedAt?: number;
  typedTurnAt?: number;
  /** Only while it can still fire is Claude Code's own wait `armed`. */
  builtInWait?: BuiltInWait;
  wrapperWaits: boolean;
  clearedAt?: number;
  exitedAt?: number;
  /** The message of the session's budget fuse, if that has blown. */
  fuse?: string;
  /** The login's usage windows, and the latest reset that its other jobs wait for. */
  windows: Windows;
  othersWaitUntil?: number;
  /** Something that no run can do without, such as the project folder, has gone. */
  missing?: string;
  /** The laptop is shut and on battery. */
  inBag?: boolean;
  branch?: string;
  expectedBranch?: string;
  /** HEAD is not where the session or any job left it. */
  headMoved: boolean;
  /** When the user last typed a prompt anywhere in the work tree. */
  typedInTreeAt?: number;
  otherAgentBusy: boolean;
  /** The job that is running in this work tree, or is due there and older. */
  queuedBehind?: string;
  /** Another job of its login goes first. */
  outOfTurn?: boolean;
  /** Why a task cannot start from the job that it follows. */
  unmet?: string;
};
