import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import { shown } from '../shell/gaps.ts';
import { byName, type Options, readOptions } from '../shell/options.ts';
import type { Call } from '../shell/state.ts';

type Publisher = {
  /** A pattern for the start of the operands, or with `anywhere` for any one of them. Empty if it always publishes. */
  verbs?: string;
  valued?: string;
  /** Build tools take a list of goals in any order. */
  anywhere?: boolean;
  /** The goals, where they are not simply the operands. */
  goals?(operands: string[]): string[];
  /** Its own spellings of `--dry-run`. */
  rehearse?: string;
  /** Publishes whatever the verb. */
  when?(options: Options): boolean;
};

/** Refuses what releases, deploys or merges: other people see it, and it cannot be taken back. */
export function checkPublishing({ name, args }: Call): void {
  const publisher = PUBLISHERS.get(name);
  if (!publisher) return;
  const options = readOptions(args, publisher.valued);
  const rehearsal = options.values('--dry-run --dryrun').some((value) => value !== 'false');
  if (rehearsal || options.has(`--help ${publisher.rehearse ?? ''}`) || ['-h', '--version'].includes(args.join(' ')))
    return;
  // `cargo +nightly publish`
  const words = publisher.goals?.(options.operands) ?? options.operands.filter((word) => !word.startsWith('+'));
  const { verbs = '(?!)' } = publisher;
  const pattern = new RegExp(`^(${verbs})${verbs && '( |$)'}`);
  const verb = (publisher.anywhere ? words : [words.slice(0, 8).join(' ')])
    .map((text) => pattern.exec(text))
    .find(Boolean);
  if (verb || publisher.when?.(options)) refusePublishing(shown(`${name} ${verb?.[1] ?? words[0] ?? ''}`.trim()));
}

export function refusePublishing(what: string): never {
  refuse(
    'publish',
    `${what} publishes, merges or deploys, which is the user's decision. Build and check it locally. ${LEAVE_TO_USER}`,
  );
}

const PUBLISHERS = byName<Publisher>({
  'npm pnpm yarn bun': {
    verbs:
      '(workspace \\S+ |workspaces foreach |recursive )?(npm )?(publish|unpublish|deprecate|(dist-tags?|owner) (add|rm|remove))',
    valued:
      '-w -F -C --workspace --filter --dir --prefix --cwd --registry --tag --access --otp --loglevel --userconfig',
  },
  'lerna changeset jsr deno vsce ovsx rush wasm-pack': { verbs: 'publish|unpublish' },
  'semantic-release release-it np gh-pages': { verbs: '', rehearse: '--preview' },
  cargo: {
    verbs: '(workspaces )?publish|yank',
    valued: '-Z -C --config --color',
    when: ({ has, operands }) => operands[0] === 'release' && has('-x --execute'),
  },
  twine: { verbs: 'upload' },
  'poetry uv flit hatch pdm rye maturin': { verbs: 'publish|upload', valued: '-C --directory --project' },
  'gem helm nuget oras cabal stack conan anaconda luarocks buf choco': { verbs: 'push|yank|upload' },
  pod: { verbs: '(trunk|repo) push' },
  'dart flutter': { verbs: 'pub publish' },
  rebar3: { verbs: 'hex publish' },
  lein: { verbs: 'deploy|release' },
  swift: { verbs: 'package-registry publish' },
  'ansible-galaxy': { verbs: 'collection publish' },
  eas: { verbs: 'submit|update|deploy', when: ({ has }) => has('--auto-submit') },
  fastlane: { verbs: '((ios|android|mac|run) )?(deliver|supply|release|beta|deploy|pilot upload|upload_to_\\w+)' },
  ko: {
    when: ({ has, operands, values }) =>
      /^(build|publish|apply|resolve)$/.test(operands[0] ?? '') &&
      !has('-L --local') &&
      !values('--push').includes('false'),
  },
  mix: { verbs: 'hex\\.publish' },
  dotnet: { verbs: 'nuget (push|delete)' },
  goreleaser: {
    verbs: 'publish',
    when: ({ has, operands }) => (operands[0] ?? 'release') === 'release' && !has('--snapshot'),
  },
  'mvn mvnw': { verbs: 'deploy(:\\S+)?|release:(perform|prepare)|jib:build', valued: '-pl -f -P -D', anywhere: true },
  'sbt sbtn': {
    verbs: 'publish(?!Local|M2)\\w*|ci-release|release|sona(type\\w*)?Release\\w*',
    anywhere: true,
    // `+publish` builds for every Scala version, and one argument may hold several commands: `clean; core/publish`.
    goals: (operands) => operands.flatMap((word) => word.split(';')).map((goal) => goal.replace(/^(.*[/:])?[+ ]*/, '')),
  },
  'gradle gradlew': {
    verbs: '(\\S*:)?(publish(?!\\w*Local|M2)\\w*|uploadArchives|jib)',
    valued: '-x -p --tests --task --group --exclude-task',
    rehearse: '-m',
    anywhere: true,
  },
  'make just task': { verbs: 'publish|deploy', valued: '-C -f', anywhere: true, rehearse: '-n --just-print --show' },
  rake: { verbs: 'release|publish|deploy', anywhere: true, rehearse: '-n -T -D -W --tasks --describe --where' },
  'python python3': { verbs: 'setup\\.py( \\S+)* upload' },
  curl: { valued: '-X -H -d -o -u --request --header --data', when: writesToForge },
  'docker podman buildah nerdctl docker-compose': {
    verbs: '(image |compose |manifest )?push',
    valued: '-H -f -p --host --context --config --file --profile',
    when: ({ has, operands }) => /^(build|buildx|compose)$/.test(operands[0] ?? '') && has('--push'),
  },
  'gh glab': {
    verbs:
      '(pr|mr) (merge|create|close|accept)|release (create|upload|edit|delete\\S*)|repo (create|delete|archive|rename|edit|sync|fork)|workflow run|gist create|(secret|variable) (set|delete)',
    valued: '-R -X -H -f -F -q --repo --method --header --field --raw-field --jq --input',
    when: writesThroughApi,
  },
  'terraform tofu terragrunt': { verbs: 'apply' },
  pulumi: { verbs: 'up' },
  altool: { when: ({ has }) => has('--upload-app --upload-package --notarize-app') },
  notarytool: { verbs: 'submit' },
  vercel: { verbs: 'deploy|promote|rollback', when: ({ operands }) => operands.length === 0 },
  'netlify fly flyctl firebase serverless sls cdk sam kamal': { verbs: 'deploy' },
  wrangler: { verbs: '(pages |versions )?(deploy|publish)' },
  gcloud: { verbs: '(app|run|functions) deploy' },
  mkdocs: { verbs: 'gh-deploy' },
  nx: { verbs: 'release publish' },
  gt: { verbs: '((stack|branch|downstack) )?submit|ss|merge' },
  crane: { verbs: 'push|copy|cp|delete' },
  skopeo: { when: ({ operands }) => operands[0] === 'copy' && /^docker:\/\//.test(operands.at(-1) ?? '') },
  'hg sl': { verbs: 'push' },
  jj: { verbs: 'git push' },
});

function writesToForge({ operands, values, has }: Options): boolean {
  const method = values('-X --request')[0] ?? (has('-d --data --json') ? 'POST' : 'GET');
  const endpoint = /^https:\/\/(api\.github\.com|gitlab\.com\/api)\/.*\/(merges?|releases|pulls|git\/refs)\b/;
  return !/^(GET|HEAD)$/i.test(method) && operands.some((url) => endpoint.test(url));
}

/** `gh api` posts as soon as it is given a field. So does a GraphQL query, which only reads. */
function writesThroughApi({ operands, values, has }: Options): boolean {
  if (operands[0] !== 'api') return false;
  const fields = '-f -F --field --raw-field --input';
  if (operands[1] === 'graphql') return values(fields).some((field) => /^query=\s*mutation/.test(field));
  const method = values('-X --method')[0] ?? (has(fields) ? 'POST' : 'GET');
  return !/^(GET|HEAD)$/i.test(method);
}
