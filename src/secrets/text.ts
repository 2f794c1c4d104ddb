import { findKnown, type Sighting } from './known.ts';
import { hasRandomPart, isMadeUp, isMixed, isOpaque, isPlaceholder } from './values.ts';

/**
 * The group `secret` is the secret. Every repeat is bounded or ends the match, so that a search takes linear time.
 * `needs` is a part of every match, which spares most texts the cost of compiling and running a large pattern.
 */
type Rule = {
  pattern: RegExp;
  needs: RegExp;
  judge: (groups: Record<string, string>) => 'likely' | 'possible' | undefined;
};

/** Formats that their issuers made recognisable. */
const ISSUED = [
  '(?:AKIA|ASIA)[A-Z0-9]{16}\\b',
  '(?:gh[pousr]|npm|hf|gsk|lin_api|ntn|shp(?:pa|ca|at|ss)|vc[piark]|do[opr]_v1|sbp|whsec)_[A-Za-z0-9]{30,}',
  '(?:github_pat_|glpat-|glsa_|dckr_pat_|figd_|GOCSPX-|sb_secret_|pypi-AgE|hv[sbr]\\.(?=[\\w-]{24}))[\\w-]{20,}',
  '(?:glc_|ops_ey)[A-Za-z0-9+/=]{32,}',
  'sk-(?:ant|proj|svcacct|admin|or-v1|live)-[\\w-]{16,}|sk-[A-Za-z0-9]{32,}|[sr]k_live_\\w{16,}',
  '(?:xox[abeoprs]|xapp-\\d)-(?=\\w{0,12}\\d)[\\w-]{8,}|AIza[\\w-]{35,}|ya29\\.[\\w-]{30,}|dapi[a-f0-9]{32}',
  'SG\\.[\\w-]{20,24}\\.[\\w-]{40,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}|\\d{8,10}:AA[\\w-]{33}',
].join('|');

const PASSWORD = 'passw(?:or)?d|passphrase|pass(?<=[_.-]pass)|pwd(?<=[_.;-]pwd)';
const KEY =
  'secret|token|credentials?|(?:api|access|account|private|auth|master|secret|signing|encryption|license) ?key';
const A_KEY = 'key(?<!(?:public|publishable|primary|foreign|cache|sort|partition|idempotency|site).?key)';
const SUFFIXED_KEY = `${A_KEY}(?<=[_-]key)`;
/** What leads from a name to its value in source code, XML and manifests: a type, a fallback, a second argument. */
const GLUE = String.raw`["']?[)\]]? {0,8}(?:(?:: ?&?\w{1,10} ?=|[,:=]|\|\||\?\?|or) {0,8}["'\x60]|>|\r?\n {0,40}value: ["']?)`;
/** What comes before a secret in a command, a header or an address. */
const LEAD = String.raw`\s(?:-u|--user) ["']?[\w.@-]{1,64}:|mysql\w{0,8} [^\n]{0,80}?-p|Authorization["']?: ["']?\w{1,10} |[?&](?:key|sig|signature)=|https:\/\/(?=[\w-]{1,256}@)|:\/\/\w{1,64}:(?!\d{1,5}\/)(?=[\w+/=-]{1,256}@)`;
/** Lower-case words, perhaps numbered, as in `k8s-db-creds-v2`. */
const WORDS = /^(?:[a-z]{1,12}\d{0,2}[a-z]?[_./-]){2,8}[a-z]{1,12}\d{0,2}$/;
const NAME = `(?:(?<password>${PASSWORD})|${KEY}|${SUFFIXED_KEY})(?:[_-]?(?:base|value|prod|live|\\d))?`;
const IN_EVERY_NAME = /pass|pwd|secret|token|credential|key/i;
const VALUE = '(?<quote>\\\\?["\'`])?(?<secret>[^\\s"\'`\\\\,;]{6,})';
const LOCAL_HOST =
  /^([^.]*|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal|(.*\.)?(example(\.\w+)?|test|localhost|invalid))$/i;
/** An unquoted value that is an expression, or any that says where a secret is kept. */
const CODE = /[()[\]{}<>]|^[a-z_]*(pass(word)?|secret|token|key)[a-z_]*\d?$|^[a-z_$][\w$]*(\??\.[a-z_$][\w$]*)+!?$/i;
const REFERENCE = /^(\.{0,2}|~)\/[\w.-]+\/|^\w+:\/\/|^arn:|^0x[\da-fA-F]{40}$|^[\^~]?\d+\.\d+\./;

/** Made at first use: most hooks never search a text. */
let rules: Rule[] | undefined;
const makeRules = (): Rule[] => [
  {
    pattern: new RegExp(`(?:\\b|(?<=\\\\[nt]))(?<secret>${ISSUED})`, 'dg'),
    needs: /[\w-]{20}|glc_|ops_ey|xox|xapp/,
    judge: ({ secret = '' }) => (isMadeUp(secret) ? 'possible' : 'likely'),
  },
  {
    // The body may be cut short, written with \n in a string, or prefixed as in a diff or a numbered listing.
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]){1,20}(?<secret>(?:\d{1,6}[\t→])?[\w+/:-]{8}(?:[\w+/=:,.\s\\→]|-(?!----[A-Z])){0,16000})/dg,
    needs: /PRIVATE KEY/,
    judge: () => 'likely',
  },
  {
    pattern: /(?<![\w-])(?<secret>eyJ[\w-]{10,2000}\.eyJ[\w-]{10,16000}\.[\w-]{10,})/dg,
    needs: /eyJ/,
    judge: () => 'likely',
  },
  {
    pattern: /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{20,})/dg,
    needs: /com\//,
    judge: ({ secret = '' }) => (isMadeUp(secret) ? 'possible' : 'likely'),
  },
  {
    pattern: /:\/\/(?<user>[^\s:@/]{0,128}):(?!\d{1,5}[?#])(?<secret>[^\s/"'`]{1,256})@(?<host>[\w.-]{0,256})/dg,
    needs: /@/,
    judge: ({ user, secret = '', host = '' }) => {
      if (/^\$\{?\w+\}?$|^\[\w+\]$/.test(secret)) return undefined;
      const local = LOCAL_HOST.test(host);
      // Were `postgres:postgres@localhost` held as a secret, a reboot would cost the run its test database.
      if (local && (secret === user || isPlaceholder(secret)) && !isOpaque(secret)) return undefined;
      return isPlaceholder(secret) || (local && !isMixed(secret)) ? 'possible' : 'likely';
    },
  },
  {
    pattern: /:_(?:authToken|password|auth)=(?<secret>[^$\s[]\S*)/dg,
    needs: /:_/,
    judge: ({ secret = '' }) => (isPlaceholder(secret) ? undefined : 'likely'),
  },
  {
    pattern: /\b(?:Bearer|Basic) (?<secret>[\w.~+/=-]{12,})/dg,
    needs: /Bearer|Basic/,
    judge: ({ secret = '' }) => (isOpaque(secret) && !isPlaceholder(secret) ? 'likely' : undefined),
  },
  {
    pattern: new RegExp(`${NAME}\\\\?["']?\\]?[ \\t]{0,40}(?::=|=>|[:=])[ \\t]{0,40}${VALUE}`, 'dgi'),
    needs: IN_EVERY_NAME,
    judge: ({ password, quote, secret = '' }) => {
      if (isPlaceholder(secret) || REFERENCE.test(secret) || (!quote && CODE.test(secret))) return undefined;
      if ((isOpaque(secret) && !WORDS.test(secret)) || (password && secret.length >= 8 && isMixed(secret)))
        return 'likely';
      return /\d/.test(secret) && (password || isMixed(secret)) ? 'possible' : undefined;
    },
  },
  {
    // So loose a label counts only before a value that nobody would have typed.
    pattern: new RegExp(`(?:(?:${NAME}|${A_KEY}(?<=[a-z]key)|"auth)${GLUE}|${LEAD})(?<secret>[\\w+/=.~-]{16,})`, 'dgi'),
    needs: new RegExp(`${IN_EVERY_NAME.source}|auth|-u|mysql|sig|://`, 'i'),
    judge: ({ secret = '' }) =>
      isMixed(secret) && hasRandomPart(secret) && !isPlaceholder(secret) && !REFERENCE.test(secret)
        ? 'likely'
        : undefined,
  },
  {
    // As people write it in a prompt or pass it to a program: "the password is …", `--token …`.
    pattern: new RegExp(`${NAME}\\*{0,2}(?: is:?)? ${VALUE}`, 'dgi'),
    needs: IN_EVERY_NAME,
    judge: ({ password, secret = '' }) => {
      if (isPlaceholder(secret) || REFERENCE.test(secret) || CODE.test(secret)) return undefined;
      return isOpaque(secret) || (isMixed(secret) && (password || secret.length >= 16)) ? 'possible' : undefined;
    },
  },
];

/** Whether a text, such as a file or the lines that a commit adds, holds a secret. Placeholders and test values do not count. */
export function holdsSecret(text: string): boolean {
  for (const { likely } of findSecrets(text)) if (likely) return true;
  return false;
}

/** Those that this process has learnt, and those that show by their form. In no order, and they may overlap. */
export function* findSecrets(text: string): Generator<Sighting> {
  yield* findKnown(text);
  yield* findByForm(text);
}

export function* findByForm(text: string): Generator<Sighting> {
  rules ??= makeRules();
  for (const { pattern, needs, judge } of rules) {
    if (!needs.test(text)) continue;
    for (const { groups = {}, indices } of text.matchAll(pattern)) {
      const certainty = judge(groups);
      const [start = 0, end = 0] = indices?.groups?.secret ?? [];
      if (certainty) yield { start, end, name: 'secret', likely: certainty === 'likely' };
    }
  }
}
