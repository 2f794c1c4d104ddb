import { isTestName } from './names.ts';
import { wipesData } from './statements.ts';
import { saysWipe } from './verbs.ts';

const STATEMENT_FIELD = /^(sql|query|statements?|command|cypher|script)$/i;
const TARGET_FIELD = /name|database|^db|bucket|project|branch|namespace|index|connection|id$/i;
const TAKES_STATEMENTS =
  /sql|postgres|(?<![a-z])pg|maria|mongo|redis|supabase|neon|snowflake|bigquery|clickhouse|neo4j|db|database|execute|migration|_query$/i;

/** Whether a call of an MCP tool wipes data, by the words of its name or by a statement that it is given. */
export function mcpToolWipes(name: string, words: string[], input: Record<string, unknown>): boolean {
  const texts = (field: RegExp): string[] =>
    Object.entries(input)
      .flatMap(([key, value]) => (field.test(key) ? [value].flat() : []))
      .filter((value) => typeof value === 'string');
  const statements = TAKES_STATEMENTS.test(name) && !words.some((word) => /^(search|explain|docs)$/.test(word));
  const inTestDatabase = texts(/database|^db|connection/i).some(isTestName) || isTestName(name.split('__')[1] ?? '');
  if (statements && wipesData(texts(STATEMENT_FIELD).join(';\n'), inTestDatabase)) return true;
  if (inTestDatabase || texts(TARGET_FIELD).some(isTestName)) return false;
  const phrase = words.join(' ');
  if (/\bdelete many$/.test(phrase)) return Object.keys(input.filter ?? {}).length === 0;
  const removesResource =
    /\b(delete|destroy|terminate)\b.*\b(project|repository|index|resources?|stack|server|app|service|dataset)$/;
  return (
    saysWipe(words) ||
    removesResource.test(phrase) ||
    (/\bflush ?(all|db)\b|\bhelm uninstall|\b(kubectl|resources) delete/.test(phrase) &&
      input.resourceType !== 'pod' &&
      input.kind !== 'Pod') ||
    (statements && /\b(delete|reset) branch$/.test(phrase))
  );
}
