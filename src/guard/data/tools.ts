import { byName } from '../shell/options.ts';

/**
 * - `plain` works on text, files, code or packages, so its arguments only mention things.
 * - `interpreter` runs a script, which is judged by its name.
 * - `tasks` takes goals, each of which stands alone.
 * - `schema` manages the project's database.
 * - `containers` manages what can be rebuilt, apart from volumes.
 * - `service` manages what lives elsewhere, so whatever it deletes is gone.
 */
export type ToolKind = 'plain' | 'interpreter' | 'tasks' | 'schema' | 'containers' | 'service';

export function kindOf(name: string): ToolKind | undefined {
  if (/^(python|pypy|php|ruby)[\d.]*$/.test(name)) return 'interpreter';
  return KINDS.get(name) ?? (STORE_IN_NAME.test(name) ? 'service' : undefined);
}

const STORE_IN_NAME =
  /^(kafka|rabbitmq|pulsar|etcd|influx|elastic|opensearch|couch|cassandra|clickhouse|neo4j|arango|mongo|dynamo|s[3-5]cmd|minio|ceph|scylla)|cloud$/;

const KINDS = byName<ToolKind>({
  'echo printf cat grep egrep fgrep rg ag ack sed awk jq yq head tail less wc sort uniq cut tr diff tee man which type test [ ls tree stat file du find fd xargs cd pushd export unset set read local declare for mkdir rmdir touch rm mv cp ln chmod tar zip unzip rsync git hg svn jj gh glab code vim open bat basename dirname realpath readlink nl paste cmp column md5sum sha256sum shasum':
    'plain',
  'pip pip3 pipx uv poetry pdm pipenv conda mamba gem bundle brew apt apt-get dpkg go stack cabal opam rustup npx pnpx bunx uvx env time timeout nohup watch command eval ssh sudo tmux pkill pgrep ps systemctl journalctl launchctl simctl overtime-ctl claude':
    'plain',
  'pytest unittest jest vitest mocha rspec phpunit pest playwright cypress ctest tox nox eslint prettier biome ruff black mypy tsc rubocop sqlfluff shellcheck':
    'plain',
  'node tsx ts-node deno perl sh bash zsh': 'interpreter',
  'npm pnpm yarn bun composer make just task rake rails mix gradle gradlew mvn mvnw sbt lein invoke inv poe turbo nx mise':
    'tasks',
  'prisma knex sequelize sequelize-cli typeorm mikro-orm alembic flyway liquibase goose dbmate sqlx diesel migrate soda sql-migrate sea-orm-cli phinx sqitch db-migrate node-pg-migrate graphile-migrate drizzle-kit manage.py django-admin django aerich yoyo':
    'schema',
  'docker podman nerdctl finch docker-compose podman-compose': 'containers',
  'aws awslocal gcloud gsutil bq cbt az azcopy azd doctl linode-cli vultr-cli scw oci exo civo openstack heroku fly flyctl railway render vercel netlify firebase supabase wrangler turso pscale neon neonctl atlas upstash databricks snow amplify eb copilot dokku':
    'service',
  'kubectl oc k helm helmfile eksctl kops kubeadm kind k3d minikube argocd flux velero nomad consul vault temporal terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst kamal':
    'service',
  'rclone mc b2 restic borg kopia duplicity tarsnap tmutil rbd rados nats rpk celery nodetool vagrant virsh multipass lxc incus vboxmanage orb microk8s colima limactl ddev lando':
    'service',
});

/** Wipes that no verb gives away, as patterns for a tool's arguments. */
export const SPELLINGS = byName<RegExp>({
  'rails rake': /\bdb:(schema:load|structure:load|setup|seed:replant|fixtures:load)\b|\bdb:migrate\b.* VERSION=0\b/,
  mix: /\becto\.rollback\b.* (--all|--to 0\b)/,
  'manage.py django-admin django': /^(flush|reset_db|reset_schema)\b|^migrate \w+ zero\b/,
  'alembic flask': /\bdowngrade base\b(?!.*--sql)/,
  'knex sequelize sequelize-cli': /\bmigrate:rollback\b.* --all|\bundo:all\b/,
  ace: /\bmigration:rollback\b.* --batch[= ]0\b/,
  migrate: /\bdown( --?all| -f)?$/,
  hasura: /--down all\b/,
  'hdfs hadoop': / -rm(r|dir)? (?!.*\/tmp\/)/,
  nomad: /\bstop\b.* -purge/,
  'neo4j-admin': /--overwrite-destination(?!=false)/,
  goose: /\bdown-to 0\b/,
  phinx: /\brollback\b.* -t ?0\b/,
  sqitch: /^revert( -y)?$/,
  'drizzle-kit': /^push\b.* --force/,
  'dotnet dotnet-ef': /\bdatabase update 0\b/,
  'console symfony': /\bfixtures:load\b(?!.*--append)|\bd:[ds]:d\b/,
  'flyway atlas': /(^| )clean\b/,
  drush: /\b(sql[-:](drop|create|sync)|site[-:]install|si)\b/,
  wp: /\bsite empty\b/,
  supabase: /^stop\b.* --no-backup/,
  heroku: /\bpg:(backups:restore|copy|push)\b/,
  'aws awslocal': /\bs3 sync\b(?=.* --delete\b).* s3:\/\/\S*( -|$)|\bs3 mv s3:.* --recursive/,
  'gsutil gcloud': /\brsync\b(?=.* (-\w*d\w*|--delete-unmatched\S*) ).* gs:\/\/\S*( -|$)/,
  rclone: /^(sync|move)\b.* [\w-]+:\S*( -|$)/,
  mc: /^mirror\b.* --remove/,
  'terraform tofu terragrunt': /\bapply\b.* -destroy/,
  'pulumi azd': /^down\b/,
  kubeadm: /^reset\b/,
  virsh: /\bundefine\b.* --remove-all-storage/,
  osascript: /"Finder" to (delete|empty)/,
  gh: /^(codespace|project) delete\b/,
});
