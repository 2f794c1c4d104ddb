import { existsSync } from 'node:fs';
import { findByForm } from './text.ts';
import { hasRandomPart, isOpaque, isPlaceholder } from './values.ts';

const SECRET_NAME =
  /(^|_)(PASS|PWD|PAT|AUTH|AUTHORIZATION|KEYS?|DSN|JWT|COOKIE|BEARER|WEBHOOK|CREDS|SALT|HEADERS)(_|$)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|API_?KEY|PRIVATE_?KEY|TOKEN(?!S|IZER)|^(BW|OP)_SESSION/i;
/** Names that say something about a secret, or of a value that is random but public. */
const PLAIN_NAME =
  /(^|_)(MODE|TYPE|METHOD|PROVIDER|ENABLED|DISABLED|FILE|PATH|DIR|SOCK|HOST|DOMAIN|PORT|REGION|USER|USERNAME|NAME|TTL|MS|TIMEOUT|SHA|COMMIT|REVISION|SIGNATURE|ISSUER|AUDIENCE|ALGORITHM|PREFIX|SCOPES?|EXPIRES_IN|EXPIRY|EXPIRATION|LIFETIME|SECONDS|LENGTH)$|^GIT_CONFIG_KEY_|^(OLD)?PWD$/i;
const PLAIN_VALUE = /^(true|false|yes|no|on|off|none|test|testing|dummy|\d{0,3}|https?:\/\/[\w.:-]+\/?)$/i;
/** Says where the secret is: in another variable, or in a file. */
const POINTER = /^\$\{\w+\}$|^\$[A-Z]+(_[A-Z\d]+)+$|^(\.\.?|~)\/[\w./-]+$/;
/** A database's or a local service's address, with no place in it for a password. */
const BARE_ADDRESS = /^((postgres(ql)?|mysql|redis|mongodb|sqlite3?):\/\/|http:\/\/localhost\b)[\w.:/-]*$/;
/** Keys that are made to be published. */
const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|ANON|SITE_?KEY|_ID$|^(VITE|REACT_APP)_/i;

/** Whether a variable, of the environment or of a .env file, looks secret by its name or its value. */
export function isSecretVariable(name: string, value: string): boolean {
  if (!findByForm(value).next().done) return true;
  if (PLAIN_NAME.test(name) || PLAIN_VALUE.test(value) || POINTER.test(value) || BARE_ADDRESS.test(value)) return false;
  if (value[0] === '/' && existsSync(value)) return false;
  return SECRET_NAME.test(name) || (/^[\w+=][\w+/=.~|:-]*$/.test(value) && hasRandomPart(value));
}

/** Whether a secret-looking variable is so plainly one that no commit should hold its value, however it is labelled. */
export function isLikelySecret(name: string, value: string): boolean {
  return (
    SECRET_NAME.test(name) &&
    !PUBLIC_NAME.test(name) &&
    !value.includes('://') &&
    isOpaque(value) &&
    !isPlaceholder(value)
  );
}
