import { bash } from './mock-api.ts';

export const background = (command) => bash(command, { run_in_background: true });
export const WAITING = { text: 'I will go on when it has finished.' };
export const killedIn = async (world, id) =>
  (await world.box.json(['report', id])).killed.map(({ command, unfinished }) => [command, unfinished]);
