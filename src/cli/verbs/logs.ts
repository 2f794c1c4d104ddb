import type { Command } from 'commander';
import { chosenEntry } from '../../jobs/choose.ts';
import { followJob, type Line, renderLine } from '../../report/follow.ts';
import { printable } from '../../system/text.ts';
import { asJson, print } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[id]', "the job, by id or its beginning; by default this project's latest")
    .option('-f, --follow', 'keep printing until the job ends')
    .option('--json', 'print a JSON array, or one object a line with --follow')
    .action(async (prefix: string | undefined, { follow = false, json }: { follow?: boolean; json?: boolean }) => {
      const { id } = chosenEntry(prefix, process.cwd());
      const all: Line[] = [];
      for await (const line of followJob(id, follow)) {
        if (json && !follow) all.push(line);
        else if (!print(json ? asJson(line) : printable(renderLine(line)))) return;
      }
      if (json && !follow) print(asJson(all, 2));
    });
}
