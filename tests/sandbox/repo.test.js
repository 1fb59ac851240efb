// Repositories and their commands, over stdio.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { listRemains, makeHome, psql, writeFiles } from './support.js';

const postgres = await Postgres.create();
const agent = makeHome({ env: { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url(), SECRET_OF_THE_HOST: 'hush' } }).agent();
after(() => agent.close());
const box = await agent.make();
const script = (text, more) => ({ ...box.id, repoPath: writeFiles({ run: `#!/bin/sh\n${text}\n` }), command: ['./run'], ...more });
const run = (text, more) => agent.call('run_repo_command', script(text, more));
const inSql = (text) => [psql, '-X', '-c', text];

test('prepare_for_repo finds the version, and keeps what it is not given', async () => {
  for (const [file, text, version] of [
    ['compose.yaml', 'services:\n  # image: postgres:12\n  web:\n    image: node:20\n  db:\n    image: "docker.io/library/postgres:16.2-alpine"', '16'],
    ['docker-compose.yml', 'image: timescale/timescaledb:2.17.2-pg15', '15'],
    ['.devcontainer/devcontainer.json', '{"image": "postgis/postgis:17-3.4"}', '17'],
    ['compose.yml', 'image: postgres:latest', null],
  ]) {
    assertHas(await agent.call('prepare_for_repo', { repoPath: writeFiles({ [file]: text }) }), { postgresVersion: version, postgresVersionSource: version && file, migrationCommandConfigured: false });
  }
  const repoPath = writeFiles({ '.pgsandbox/project.json': '{"seedCommand": ["seed"], "postgresVersion": "14", "databaseUrlEnv": "APP_DB", "mine": 1}', 'compose.yml': 'image: postgres:16' });
  const prepared = await agent.call('prepare_for_repo', { repoPath, ...box.id, migrationCommand: ['up'] });
  assertHas(prepared, { postgresVersion: '14', sandboxTarget: box.connectionStringRedacted, migrationCommandConfigured: true, seedCommandConfigured: true, actionNeeded: null });
  const { preparedAt, ...saved } = JSON.parse(fs.readFileSync(prepared.configPath));
  assert.deepEqual(saved, { seedCommand: ['seed'], postgresVersion: '14', databaseUrlEnv: 'APP_DB', mine: 1, migrationCommand: ['up'] });
  assert.ok(Date.parse(preparedAt));

  fs.writeFileSync(prepared.configPath, '{"seedCommand": [');
  await agent.refused('prepare_for_repo', { repoPath }, 'pgsandbox_tool_failed');
  assert.equal(fs.readFileSync(prepared.configPath, 'utf8'), '{"seedCommand": [');
});

test('a command gets its arguments as they are, a clean environment and its input', async () => {
  const repoPath = writeFiles({ '.pgsandbox/project.json': '{"databaseUrlEnv": "APP_DB"}' });
  const { result, changedObjects, changedObjectsUnsupportedReason } = await agent.envelope('run_repo_command', { ...box.id, repoPath, command: ['printenv'], databaseUrlEnvNames: ['OTHER'], connectionMode: 'localContainer' });
  const { PATH, HOME, ...rest } = Object.fromEntries(result.stdout.trim().split('\n').map((line) => line.split('=')));
  assert.ok(PATH && HOME && changedObjects === null && changedObjectsUnsupportedReason);
  assert.deepEqual(rest, { ...Object.fromEntries(['DATABASE_URL', 'PGSANDBOX_DATABASE_URL', 'APP_DB', 'OTHER', 'PGPASSWORD'].map((name) => [name, '[REDACTED]'])),
    PGHOST: 'host.docker.internal', PGPORT: String(postgres.port), PGUSER: box.roleName, PGDATABASE: box.databaseName });
  assert.equal((await run('printf "%s|" "$@"; cat', { command: ['./run', '$HOME; *', '`id`'], stdin: 'é\n' })).stdout, '$HOME; *|`id`|é\n');
});

test('output is redacted, filtered and then bounded', async () => {
  assertHas(await run('yes é | head -c 3000000; printf "abc$PGPASSWORD" >&2', { stdoutLimit: 4, stderrLimit: 8 }), { stdout: 'é\n', stdoutTruncated: true, stderr: 'abc[REDA', stderrTruncated: true });
  assertHas(await run('seq 500000; printf "a\\377b" >&2', { tailLines: 2 }), { stdout: '499999\n500000\n', stdoutTruncated: true, stderr: 'a\uFFFDb', stderrTruncated: false });
  const noisy = 'printf " Container app-db-1  Started\\n\\033[1;32mdone\\033[0m\\nContainer is full\\n"';
  assertHas(await run(noisy, { stripAnsi: true, suppressDockerLifecycle: true }), { stdout: 'done\nContainer is full\n', stdoutTruncated: false });
});

test('a timeout kills the whole group, and a failure keeps the output', async () => {
  const { result } = await agent.declined('run_repo_command', script('trap "" TERM; sleep 600 & echo $!; wait', { timeoutSeconds: 1 }), 'command_timeout');
  assertHas(result, { exitCode: null, timedOut: true });
  const isGone = () => !fs.existsSync(`/proc/${Number(result.stdout)}`) || / Z /.test(fs.readFileSync(`/proc/${Number(result.stdout)}/stat`, 'utf8'));
  await until('the child is gone', isGone);
  assertHas(await agent.declined('run_repo_command', script('echo no >&2; exit 3'), 'repo_command_failed'), { category: 'command_failed', result: { exitCode: 3, stderr: 'no\n' } });
  assert.match((await agent.declined('seed_database', script('', { command: ['no-such-program'] }), 'seed_failed')).message, /no-such-program/);
});

test('what breaks the rules is declined, and does not run', async () => {
  const args = script('touch ran');
  for (const [more, code] of [
    [{ command: ['/bin/BASH', 'run'] }, 'unsafe_command'],
    [{ command: ['./run', 'sh'] }, 'unsafe_command'],
    [{ command: ['env', './run'] }, 'unsafe_command'],
    [{ command: [] }, 'unclear_command'],
    [{ command: ['./run', 'a\nb'] }, 'unclear_command'],
    [{ command: range(17).map(() => './run') }, 'unclear_command'],
    [{ command: null }, 'missing_schema_change_command'],
    [{ repoPath: path.join(args.repoPath, 'run') }, 'repo_not_found'],
    [{ databaseId: null }, 'missing_sandbox'],
    [{ stdin: 'x'.repeat(65537) }, 'stdin_too_large'],
    [{ databaseUrlEnvNames: ['pghost'] }, 'invalid_env_alias'],
    [{ databaseUrlEnvNames: ['A=B'] }, 'invalid_env_alias'],
    [{ databaseUrlEnvNames: range(17).map((i) => `A${i}`) }, 'too_many_env_aliases'],
    [{ stdoutLimit: 8001 }, 'invalid_output_limit'],
    [{ tailLines: -1 }, 'invalid_tail_lines'],
  ]) await agent.declined('run_repo_command', { ...args, ...more }, code);
  await agent.declined('seed_database', { ...args, command: null }, 'missing_seed_command');
  await agent.declined('prepare_for_repo', { ...args, seedCommand: ['sh', 'x'] }, 'unsafe_command');
  assert.deepEqual(fs.readdirSync(args.repoPath), ['run']);
});

test('validate_schema_change keeps a sandbox of its own making only if the command succeeds', async () => {
  const repoPath = writeFiles({});
  await agent.call('prepare_for_repo', { repoPath, migrationCommand: inSql('CREATE TABLE t (n int)'), seedCommand: inSql('INSERT INTO t VALUES (1)') });
  const { result, changedObjects } = await agent.envelope('validate_schema_change', { repoPath, nameHint: 'trial' });
  assertHas(result, { createdSandbox: true, exitCode: 0, schemaDiff: { added: [{ kind: 'table', key: 'public.t' }, { kind: 'column', key: 'public.t.n' }] } });
  assert.deepEqual(changedObjects, { added: 2, removed: 0, changed: 0 });
  const id = { databaseId: result.databaseId };
  await agent.call('seed_database', { ...id, repoPath });

  const before = await listRemains(postgres);
  assertHas(await agent.declined('validate_schema_change', { ...id, repoPath }, 'repo_command_failed'), { result: { createdSandbox: false } });
  const failed = await agent.declined('validate_schema_change', { repoPath, command: [...inSql('CREATE TABLE half ()'), '-c', 'nonsense'] }, 'repo_command_failed');
  assertHas(failed, { result: { createdSandbox: true }, changedObjects: { added: 1 } });
  assert.deepEqual(await listRemains(postgres), before);
  assert.deepEqual((await agent.call('run_sql', { ...id, sql: 'TABLE t' })).rows, [{ n: 1 }]);
});
