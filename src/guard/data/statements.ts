import { UNKNOWN } from '../shell/gaps.ts';
import { isTestName } from './names.ts';

/** Parts texts that reach a database one by one. On a line of its own, since one may end in a comment. */
export const BETWEEN = '\n;\n';

/** Whether text for a database, in SQL or the language of MongoDB, Redis or Neo4j, wipes what is not for tests. */
export function wipesData(text: string, inTestDatabase: boolean): boolean {
  const bare = text.replace(COMMENT_OR_STRING, (found) => (found.startsWith("'") ? "''" : ' '));
  const statements = bare
    .split(/;|\$\$|^[ \t]*go[ \t]*$|^(?=[ \t]*(?:[\\.]\w|use\s))|\n(?<=^[ \t]*(?:[\\.]\w|use ).{0,200}\n)/im)
    .map((statement) =>
      statement
        .replace(/["`[\]]/g, '')
        .replace(/\s+/g, ' ')
        .trim(),
    );
  if (isRolledBack(statements)) return false;
  const temporary = new Set<string>();
  let safe = inTestDatabase;
  for (const statement of statements) {
    const [, chosen] = /^(?:use|\\c|\\connect) (\S+)/i.exec(statement) ?? [];
    if (chosen) safe = isTestName(chosen);
    const [, made] = /^create temp(?:orary)? table (?:if not exists )?([\w.]+)/i.exec(statement) ?? [];
    if (made) temporary.add(made);
    const [, database] = DROP_DATABASE.exec(statement) ?? [];
    if (database !== undefined && !isTestName(database)) return true;
    const lost = safe ? undefined : tablesLost(statement.replace(/^(begin|explain analyze) /i, ''));
    if (lost?.split(',').some((table) => !temporary.has(table.trim()) && !SCRATCH_TABLE.test(table))) return true;
  }
  if (!safe && BUILT_WIPE.test(text)) return true;
  const [, sibling] = /getSiblingDB\(["']([^"']*)/.exec(text) ?? [];
  return !(sibling ? isTestName(sibling) : safe) && (wipesInCode(bare) || KEY_VALUE_WIPE.test(bare));
}

/** The calls with which drivers and ORMs empty a table or drop a database. `code` has its strings blanked. */
export function wipesInCode(code: string): boolean {
  return WIPING_CALL.test(code);
}

const COMMENT_OR_STRING = /--[ \t].*|^--.*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|'[^']*'/gm;
const DROP_DATABASE = /^(?:drop|remove) (?:database|keyspace) (?:if exists )?(\S+)/i;
// A table called test_results holds real results, so tables go by a narrower rule than databases.
const SCRATCH_TABLE = /^ ?(\w+\.)?(_?(tmp|temp|scratch)_|#)|_(tmp|temp|scratch|test)\b/i;
// A loop that drops or empties every table builds its statement as a string.
const BUILT_WIPE = /\bexecute\s+(format\s*\(\s*)?'(drop (table|schema)|truncate)\b/i;
const KEY_VALUE_WIPE = /^[ \t]*(flush(all|db|_all)|ft\.dropindex .* dd)\b/im;
const WIPING_CALL =
  /\._?(drop_?(database|all|collection|tables?|schema)|flush_?(all|db)|destroy_all|truncate_tables)\b|\bdb\b[^\s;]{0,200}\.drop\(\s*\)|\.delete_all\b(?<!where\(.{0,200})|\.(delete_?many|remove)\(\s*\{\s*\}\s*[,)]|\.deleteMany\(\s*\)|\.objects(\.all\(\))?\.delete\(|::truncate\(|\.sync\(\s*\{\s*force:\s*true/i;

const LOSSES = [
  /^(?:drop|remove) (?:table|schema|collection|measurement|tablespace|owned by|series from|user(?= \S+ cascade)) (?:if exists )?(.*?)(?: cascade| restrict)?$/i,
  /^truncate (?:table )?(?:only )?(.+)/i,
  /^alter table (?:if exists |only )*(\S+) .*\b(?:drop (?!constraint|index|key|foreign|primary|default|not null|check|identity|expression)|truncate partition)/i,
  /^(?:delete(?: \w+)? from|update(?= \S+(?: \w+)? set )) (\S+)(?!\S|.* (?:where|join|limit)\b)/i,
  /^(?:delete from|update) (\S+)(?: \w+| set .*)? where (?:true|1|1 ?= ?1)$/i,
  /^with \w+ as \( ?delete from (\S+)(?: returning [^)]*| ?)\)/i,
  /^match (\(\w+(?::\w+)?\)) (?:detach )?delete /i,
];

function tablesLost(statement: string): string | undefined {
  // What cannot be seen may be the missing condition.
  if (/^(delete|update) .* \S+ /i.test(statement) && statement.endsWith(` ${UNKNOWN}`)) return undefined;
  return LOSSES.map((loss) => loss.exec(statement)?.[1]).find(Boolean);
}

function isRolledBack(statements: string[]): boolean {
  const given = statements
    .filter((statement) => statement && statement !== UNKNOWN)
    .map((statement) => statement.toLowerCase());
  return given[0] === 'begin' && given.at(-1) === 'rollback' && !given.includes('commit');
}
