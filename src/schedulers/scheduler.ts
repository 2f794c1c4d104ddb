/** When a job's step is wanted, and what to hold until then. Times are epoch milliseconds. */
export type Timer = {
  id: string;
  dueAt: number;
  /** Past this the machine is no longer held awake, unless the step is at work. */
  giveUpAt: number;
  keepAwake: boolean;
  /** Percent of battery below which the machine may sleep. */
  batteryFloor: number;
};

/**
 * Starts `overtime-ctl step ID` at arming, at the due time and at every login, never two at once for one job.
 * A step that exits 0 is waiting or has ended; any other exit is retried, and five in a row fail the job.
 * When a step exits its permissions are deleted, and once the job has a verdict so is everything else set up for it.
 */
export type Scheduler = {
  arm(timer: Timer): Promise<void>;
  /** Moves the time. Only the job's own step calls this. */
  rearm(timer: Timer): Promise<void>;
  /** Starts the step now, unless it is running. */
  kick(id: string): Promise<void>;
  /** For a job with a verdict: stops the step, waits for it, and removes everything. Safe to repeat. */
  disarm(id: string): Promise<void>;
  /** For a live job: restores whatever a crash, reboot or removed Node took away. True if anything was amiss. */
  repair(timer: Timer): Promise<boolean>;
  /** Ids of this state folder's jobs that still have units, plists or processes. Starts no program. */
  armedIds(): string[];
  /** What would stop a job that nobody watches, such as logging out, each with its fix. */
  caveats(): Promise<string[]>;
};
