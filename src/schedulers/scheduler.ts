export type SchedulerName = 'systemd' | 'launchd' | 'portable';

/** When a job's step is wanted, and what to hold until then. Times are epoch milliseconds. */
export type Timer = {
  id: string;
  dueAt: number;
  /** Past this the machine is no longer held awake, unless the step is at work. */
  giveUpAt: number;
  keepAwake: boolean;
  /** Percent of battery below which the machine may sleep. */
  batteryFloor: number;
  /** Wake the machine for the due time. */
  wake?: boolean;
  /** Stay up with the lid closed, on mains. */
  lid?: boolean;
};

/**
 * Starts `overtime-ctl step ID` at arming, at the due time, and at a login that finds it overdue or interrupted;
 * never two at once for one job. A step that exits 0 must have ended the job or left its time in the future.
 * Any other exit is retried, and five in a row fail the job.
 * When a step exits its permissions are deleted, and once the job has a verdict so is everything else set up for it.
 */
export type Scheduler = {
  /** Why this scheduler cannot be used here, if it cannot. */
  obstacle(): Promise<string | undefined>;
  arm(timer: Timer): Promise<void>;
  /** Moves the time. Only the job's own step calls this. */
  rearm(timer: Timer): Promise<void>;
  /** Starts the step now or, if it is running, once more when it exits. */
  kick(id: string): Promise<void>;
  /** For a job with a verdict: stops the step, waits for it, and removes everything. Safe to repeat. Not for the step itself. */
  disarm(id: string): Promise<void>;
  /** For a live job: restores whatever a crash, reboot or removed Node took away. True if anything was amiss. */
  repair(timer: Timer): Promise<boolean>;
  /** What would stop a job that nobody watches, such as logging out, each with its fix. */
  caveats(): Promise<string[]>;
};
