import { holdsSecret } from './text.ts';

const SAMPLE =
  /[._-](example|sample|template|dist|defaults)(\.\w+)?$|\.pub$|\.d\.ts$|(^|\/)(i18n|locales?|translations)\/.*\.(json|ya?ml|properties)$/i;

const NAMES = [
  /(^|\/)\.env(rc|[._-][^/]*)?$|\.env(\.(bak|old|orig))?$|(^|\/)\.dev\.vars$/i,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn|tfvars|tfvars\.json|tfstate|tfstate\.backup)$/i,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)[^/]*$/,
  /(^|\/)(\.netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|\.s3cfg|\.my\.cnf|\.vault-token|kubeconfig)$/,
  /(^|\/)\.(ssh|aws|gnupg|kube|secrets)\//,
  // Data files only: `secrets.ts` is source code.
  /(^|[/._-])(secrets?|credentials?|passwords?|api[_-]?keys?)(\.\w+)?\.(json|ya?ml|toml|ini|txt|cfg|conf|csv|properties)$/i,
  /(^|\/)\.?(secrets?|credentials?|token(\.json|\.txt)?)$/i,
  /(^|\/)(client_secret|service[_-]?account)[^/]{0,200}\.json$/i,
  /(^|\/)\.claude\/settings\.local\.json$/,
];

/** Whether a file should stay out of a commit or a patch that nobody reviews. */
export function looksSecret(path: string, bytes: Buffer): boolean {
  return hasSecretName(path) || holdsSecret(bytes.toString('latin1'));
}

/** Whether files of this name exist to hold secrets. `path` is relative to the project. */
export function hasSecretName(path: string): boolean {
  return !SAMPLE.test(path) && NAMES.some((name) => name.test(path));
}
