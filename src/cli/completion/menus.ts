import type { Command, Option } from 'commander';
import { KEYS, settingOf } from '../../settings/table.ts';

export type Offer = [word: string, about: string];

/** What may follow each path of words, such as `overtime-ctl config`. A path that ends in an option offers its values. */
export type Menus = [path: string, offers: Offer[]][];

export function menusOf(program: Command): Menus {
  const values = KEYS.flatMap((key): Menus => {
    const { choices } = settingOf(key).kind;
    return choices ? [[`${program.name()} config set ${key}`, bare(choices)]] : [];
  });
  return [...walk(program, program.name()), ...values];
}

function walk(command: Command, path: string): Menus {
  const help = command.createHelp();
  const children = help.visibleCommands(command).filter((child) => child.name() !== 'help');
  const options = help.visibleOptions(command);
  const offers = [
    ...children.map((child): Offer => [child.name(), child.description()]),
    ...bare(command.registeredArguments[0]?.argChoices),
    ...options.flatMap((option) => flagsOf(option).map((flag): Offer => [flag, option.description])),
  ];
  const values = options
    .filter((option) => option.required)
    .flatMap((option): Menus => flagsOf(option).map((flag) => [`${path} ${flag}`, bare(option.argChoices)]));
  return [[path, offers], ...values, ...children.flatMap((child) => walk(child, `${path} ${child.name()}`))];
}

function flagsOf({ long, short }: Option): string[] {
  return [long, short].filter((flag) => flag !== undefined);
}

function bare(words: readonly string[] = []): Offer[] {
  return words.map((word) => [word, '']);
}
