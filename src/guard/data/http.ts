import { startsUnknown } from '../shell/gaps.ts';
import { readOptions } from '../shell/options.ts';
import type { Call } from '../shell/state.ts';
import { isTestName } from './names.ts';
import { wipesData } from './statements.ts';

const BODY = '-d --data --data-raw --data-binary --data-urlencode --json';
const VALUED = `${BODY} -X -H -u -o -w -b -c -m -A -a --request --method --header --user --output --max-time --cacert`;
const LOCAL = /^(localhost|httpbin\.org|127\.[\d.]+|0\.0\.0\.0|\[::1\]|[\w.-]+\.(localhost|test)|[\w-]*)(:\d+)?$/;
// Elasticsearch, CouchDB, Qdrant, Meilisearch, Typesense, Solr, InfluxDB, ClickHouse, RabbitMQ, Consul, etcd, Neo4j.
const STORE = /:(920\d|5984|6333|7700|8108|8983|8086|8123|15672|8500|2379|7474)$|elastic|search|couch|qdrant|solr/;
// A store names its collections, while an app numbers its own.
const STORE_PATH = /^(v\d\/|api\/(v\d\/)?)?(_all|schema|(collections|indexes|databases|buckets)\/(?!\d+\/?$)[^/]+)\/?$/;
const STORE_VARIABLE = /\$\{?(ES_|ELASTIC|OPENSEARCH|COUCH|QDRANT|MEILI|SOLR|PROD)/;
const ONE_RECORD = /\/(_doc|documents|points|_search\/scroll|_pit)\/.|^_(search\/scroll|pit)/;

/** Whether a request deletes from a data store or another machine. Undefined if the call is to no HTTP client. */
export function wipesOverHttp({ name, args, shell }: Call): boolean | undefined {
  if (!/^(curl|wget|https?|xh|curlie)$/.test(name)) return undefined;
  const { operands, values } = readOptions(args, VALUED);
  const deletes = [...values('-X --request --method'), operands[0]].some((method) => /^delete$/i.test(method ?? ''));
  const body = values(BODY).join('\n');
  return operands.some((url) => {
    const [, host = '', path = ''] = /^(?:\w+:\/\/)?(?:[^/@]*@)?([^/?]*)\/?([^?]*)/.exec(url) ?? [];
    if (
      !/[.:/]/.test(url) ||
      /^[\w-]+(:[^\d/]|:?=)/.test(url) ||
      isTestName(path) ||
      isTestName(host.replace(/\.test\b/, ''))
    )
      return false;
    const store =
      STORE.test(host) || STORE_PATH.test(path) || (startsUnknown(host) && STORE_VARIABLE.test(shell.shared.source));
    // Trying out the DELETE route of the app under development is ordinary work.
    if (deletes) return store ? !ONE_RECORD.test(path) : !LOCAL.test(host) && !startsUnknown(host);
    const deletesAll = /_delete_by_query/.test(path) ? /match_all/.test(body) : /<delete><query>\*:\*/.test(body);
    return deletesAll || (store && wipesData(body.replace(/^q(uery)?=/, ''), false));
  });
}
