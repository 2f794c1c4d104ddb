const SAMPLE = /[._-](example|sample|template|dist|defaults)(\.\w+)?$|\.pub$/i;

const NAMES = [
  /(^|\/)\.env(rc|[._-][^/]*)?$|\.env$|(^|\/)\.dev\.vars$/i,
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

/** Formats that their issuers made recognisable. */
const CONTENTS = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----(\s|\\n){1,20}[\w+/:-]{8}/,
  /\b(AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/,
  /\b(gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}|glpat-[\w-]{20}|npm_[A-Za-z0-9]{36})/,
  /\b(sk-(ant|proj)-[\w-]{40}|[sr]k_live_\w{20}|xox[abprs]-\d{8}|AIza[\w-]{35})/,
  /:_(authToken|password|auth)=[^$\s]/,
];

/** Whether a new file should stay out of a commit that nobody reviews. */
export function looksSecret(path: string, bytes: Buffer): boolean {
  if (!SAMPLE.test(path) && NAMES.some((name) => name.test(path))) return true;
  const text = bytes.toString('latin1');
  return CONTENTS.some((pattern) => pattern.test(text));
}
