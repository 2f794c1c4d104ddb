/** What Claude Code leaves of 80 columns for a hook's reply. It puts words of its own on the first line. */
export const REPLY_WIDTH = 70;
