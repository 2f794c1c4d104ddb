// The module imports this, so it must not import Node.

export const PLUGIN_NAME = 'overtime';

export const SLASH_COMMANDS: Record<string, { description: string; hint?: string }> = {
  overtime: {
    description: 'Resume this session later, unattended',
    hint: '[2h30m | 3am | add TASK | reply ID TEXT | status | cancel | report | undo | help]',
  },
  budget: { description: "Show this session's spend cap, or set it", hint: '[$5 | 200k]' },
  'budget-arm': { description: 'Halt this session once it has spent this much more', hint: '$5 | 200k' },
  'budget-status': { description: 'Show what has been spent of the cap' },
  'budget-reset': { description: 'Count the cap again from now' },
  'budget-disarm': { description: 'Remove the cap' },
  'budget-default': { description: 'Set the cap that /goal arms', hint: '$50 | 5M' },
};
