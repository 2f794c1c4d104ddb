import { existsSync } from 'node:fs';
import { findSecrets } from './text.ts';
import { hasRandomPart } from './values.ts';

const SECRET_NAME =
  /(^|_)(PASS|PWD|PAT|AUTH|AUTHORIZATION|KEYS?|DSN|JWT|COOKIE|BEARER|WEBHOOK|CREDS|SALT|HEADERS)(_|$)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|API_?KEY|PRIVATE_?KEY|TOKEN(?!S|IZER)|^(BW|OP)_SESSION/i;
/** Names that say something about a secret, or of a value that is random but public. */
const PLAIN_NAME =
  /(^|_)(MODE|TYPE|METHOD|PROVIDER|ENABLED|DISABLED|FILE|PATH|DIR|SOCK|HOST|DOMAIN|PORT|REGION|USER|USERNAME|NAME|TTL|MS|TIMEOUT|SHA|COMMIT|REVISION|SIGNATURE)$|^GIT_CONFIG_KEY_|^(OLD)?PWD$/i;
const PLAIN_VALUE = /^(true|false|yes|no|on|off|none|test|testing|dummy|\d{0,3}|https?:\/\/[\w.:-]+\/?)$/i;

/** Whether a variable, of the environment or of a .env file, looks secret by its name or its value. */
export function isSecretVariable(name: string, value: string): boolean {
  if (!findSecrets(value).next().done) return true;
  if (PLAIN_NAME.test(name) || PLAIN_VALUE.test(value) || (value[0] === '/' && existsSync(value))) return false;
  return SECRET_NAME.test(name) || (/^[\w+=][\w+/=.~|:-]*$/.test(value) && hasRandomPart(value));
}
