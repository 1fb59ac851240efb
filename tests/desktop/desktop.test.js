// On a session bus of its own, with dunst showing the notifications on a virtual screen.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { assertHas, atExit, build, freePort, howdah, makeFolder, root, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const NAME = 'org.howdah.Howdah';
const folder = makeFolder();
const at = (name) => path.join(folder, name);
const address = `unix:path=${at('bus')}`;
const port = await freePort();
const home = Home.ready({
  server: `listen=127.0.0.1:${port}`,
  config: '[approval]\ntools=upsert_row\n',
  env: { DBUS_SESSION_BUS_ADDRESS: address, XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder, XDG_DATA_DIRS: folder },
});
await home.sql('CREATE TABLE k (id int PRIMARY KEY, v text)');

function put(name, text) {
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), text, { mode: 0o700 });
  return at(name);
}

function start(command, args, env) {
  const child = spawn(command, args, { env: { ...home.env, ...env }, stdio: ['ignore', 'pipe', 'ignore'] });
  child.output = '';
  child.stdout.on('data', (chunk) => (child.output += chunk));
  atExit(() => child.kill());
  return child;
}

const run = async (command, ...args) => (await promisify(execFile)(command, args, { env: home.env })).stdout;
const busctl = async (...args) => JSON.parse(await run('busctl', `--address=${address}`, '--json=short', 'call', ...args)).data[0];
const askBus = (method, name) => busctl('org.freedesktop.DBus', '/', 'org.freedesktop.DBus', method, 's', name);
const ask = async (...args) => JSON.parse(await busctl(NAME, '/org/howdah/Howdah', NAME, ...args));
const call = (tool, values) => ask('CallTool', 'ss', tool, JSON.stringify({ project_id: home.project, ...values }));

put(`services/${NAME}.service`, fs.readFileSync(path.join(root, `data/desktop/${NAME}.service.in`), 'utf8').replace('@program@', howdah));
const daemon = start('dbus-daemon', ['--nofork', '--print-address', '--config-file', put('bus.conf', `<busconfig><type>session</type>
  <listen>${address}</listen><servicedir>${at('services')}</servicedir>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)]);
const screen = start('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp']);
await until('the bus and the screen are there', () => daemon.output && screen.output);
// In place of a person at dunst's menu: notes what is offered, and picks the wanted line.
const menu = put('menu', `#!/bin/sh\ntee ${at('offered')} | grep -F -f ${at('wanted')}\n`);
start('dunst', ['-config', put('dunstrc', `[global]\ndmenu = ${menu}\nmarkup = full\n`)], { DISPLAY: `:${screen.output.trim()}`, WAYLAND_DISPLAY: undefined });
await until('dunst is there', () => askBus('NameHasOwner', 'org.freedesktop.Notifications'));
const monitor = start('busctl', [`--address=${address}`, '--json=short', 'monitor']);
const heard = (member) => monitor.output.split('\n').slice(0, -1).map((line) => JSON.parse(line)).filter((message) => message.member === member).map(({ payload }) => payload.data);
const countShown = async () => Number(await run('dunstctl', 'count', 'displayed'));

const load = (table) => home.run(['import', '-', '--table', table], { input: 'a\n1\n' });
load('old');
const server = await home.serve(['--also', 'desktop']);
await until('Howdah has its name', () => askBus('NameHasOwner', NAME));
// It is likely to be over before the service first looks at the store.
load('prompt');
after(() => server.child.kill());

async function propose(row) {
  const values = upsertOf('k', row);
  const { approval, confirmation, summary } = await call('upsert_row', values);
  await until('the notification is shown', async () => (await countShown()) === 1);
  return { id: approval.id, summary, replay: () => call('upsert_row', { ...values, confirmation }) };
}

async function press(label, { id }) {
  put('wanted', `#${label}`);
  await run('dunstctl', 'context');
  const [, status] = await until('the approval is settled', () => heard('ApprovalSettled').find(([settled]) => settled === id));
  await until('the notification is gone', async () => (await countShown()) === 0);
  return status;
}

test('tools are listed and called as over MCP, and operator actions are not', async () => {
  assert.deepEqual(await ask('ListTools'), await server.peer().tools());
  assert.equal((await call('list_tables')).tables[0].table_name, 'k');
  const failing = (...args) => run('gdbus', 'call', '--session', '-d', NAME, '-o', '/org/howdah/Howdah', '-m', `${NAME}.CallTool`, ...args.map((text) => JSON.stringify(text)));
  await assert.rejects(failing('read_table_rows', `{"project_id": "${home.project}", "table_name": "nope"}`), /org\.howdah\.Howdah\.Error\.ROW_TARGET_NOT_FOUND/);
  await assert.rejects(failing('get_project_url', `{"project_id": "${home.project}"}`), /it is an operator action/);
  for (const text of ['{', '[1]']) await assert.rejects(failing('whoami', text), /org\.howdah\.Howdah\.Error\.[A-Z_]+: /);
});

test("another process's operation is signalled, unless it ended before the service began", async () => {
  load('loaded');
  const [loaded, prompt, old] = await ask('ListOperations');
  const listEnds = () => heard('OperationChanged').filter((signal) => signal[3] === 'succeeded').map((signal) => signal.slice(0, 3));
  await until('its end is heard', () => listEnds().some(([id]) => id === loaded.id));
  assert.deepEqual(listEnds(), [prompt, loaded].map(({ id }) => [id, home.project, 'file_import']));
  for (const operation of [loaded, prompt, old]) assertHas(operation, { status: 'succeeded' });
});

test('Approve lets the write through, and what an agent wrote stays text', async () => {
  const proposal = await propose({ id: 1, v: '<b>safe</b>\u202e' });
  assert.deepEqual(heard('ApprovalRequested'), [[proposal.id, home.project, 'upsert_row', 'local user']]);
  assertHas((await ask('ListApprovals'))[0], { id: proposal.id, summary: proposal.summary });
  const escaped = proposal.summary.replace(/[&<>"']/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' })[character]);
  assert.equal(heard('Notify')[0][4].split('\n')[0], escaped);
  assert.ok(heard('Notify')[0][4].includes('&lt;b&gt;safe&lt;/b&gt;\\u{202e}'));
  assert.equal((await proposal.replay()).status, 'action_required');
  assert.equal(await press('Approve', proposal), 'approved');
  await proposal.replay();
  assert.deepEqual(await home.sql('SELECT id FROM k'), [{ id: 1 }]);
});

test("Deny refuses it, and a press that is not the notification daemon's counts for nothing", async () => {
  const proposal = await propose({ id: 2 });
  const owner = await askBus('GetNameOwner', NAME);
  for (let id = 1; id < 9; id++) {
    await run('gdbus', 'emit', '--session', '-d', owner, '-o', '/org/freedesktop/Notifications', '-s', 'org.freedesktop.Notifications.ActionInvoked', `uint32 ${id}`, 'approve');
  }
  assert.equal(await press('Deny', proposal), 'denied');
  await assert.rejects(proposal.replay(), /a person has denied/);
});

test('what is too long to show cannot be approved there, and goes once it is decided elsewhere', async () => {
  const proposal = await propose({ id: 3, v: 'x'.repeat(600) });
  assert.deepEqual(heard('Notify').at(-1)[5], ['deny', 'Deny']);
  home.say('approve', proposal.id);
  await until('the notification is gone', async () => (await countShown()) === 0);
});

test('a double click approves one of two notifications, and the other stays', async () => {
  const proposals = [await call('upsert_row', upsertOf('k', { id: 4 })), await call('upsert_row', upsertOf('k', { id: 5 }))];
  await until('both are shown', async () => (await countShown()) === 2 && heard('Notify').at(-1)[4].includes('&quot;id&quot;:5'));
  const [shown, presses] = [heard('Notify').length, heard('ActionInvoked').length];
  // Held still meanwhile, the server gets the two presses together however slow this machine is.
  server.child.kill('SIGSTOP');
  try {
    let wanted = '#Approve';
    for (const count of [1, 2]) {
      put('wanted', wanted);
      await run('dunstctl', 'context');
      const [pressed] = await until('the press is sent', () => heard('ActionInvoked')[presses + count - 1]);
      wanted = fs.readFileSync(at('offered'), 'utf8').match(/^#Approve.*/gm).find((line) => !line.includes(`[${pressed},`));
    }
  } finally {
    server.child.kill('SIGCONT');
  }
  await until('one is shown again', () => heard('Notify').length > shown);
  await until('the other is decided', async () => (await ask('ListApprovals')).length === 1);
  const statuses = () => proposals.map(({ approval }) => home.json('approvals', approval.id).approvals[0].status);
  assert.deepEqual(statuses().sort(), ['approved', 'pending']);
  home.say('deny', proposals[statuses().indexOf('pending')].approval.id);
  await until('the notification is gone', async () => (await countShown()) === 0);
});

/** What busctl prints of a variant, as the JSON that it stands for. */
function untype({ type, data }) {
  if (type === 'a{sv}') return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, untype(value)]));
  if (type === 'av') return data.map(untype);
  return type === 'g' ? null : data;
}
const listTyped = async (method) => (await busctl(NAME, '/org/howdah/Howdah', NAME, method)).map((data) => untype({ type: 'a{sv}', data }));
/** Takes and gives GVariant's text, in which every type shows. */
const callTyped = (tool, members) => run('gdbus', 'call', '--session', '-d', NAME, '-o', '/org/howdah/Howdah', '-m', `${NAME}.CallToolTyped`, tool, `{'project_id': <'${home.project}'>, ${members}}`);

test('the typed lists say what the strings say', async () => {
  // json-glib prints a double with 17 digits, so one that these would alter travels as a string.
  const spell = (_, value) => (typeof value === 'number' && !Number.isInteger(value * 1024) ? String(value) : value);
  for (const method of ['ListTools', 'ListOperations']) {
    assert.deepEqual(await listTyped(`${method}Typed`), JSON.parse(JSON.stringify(await ask(method), spell)));
  }
});

test('typed values that were read are written back unchanged', async () => {
  await home.sql(`CREATE TABLE typed (id int PRIMARY KEY, big numeric, ratio float8, flag boolean, absent text, tags int[], doc jsonb);
    INSERT INTO typed VALUES (1, 18446744073709551616, 0.25, true, NULL, '{1,2}', '{"price": 19.99, "none": null}')`);
  const read = await callTyped('read_table_rows', "'table_name': <'typed'>, 'limit': <byte 1>");
  const [, cells] = read.match(/'rows': <\[<\{'id': <int64 1>, (.*)\}>\]>/);
  assert.equal(cells, "'big': <'18446744073709551616'>, 'ratio': <0.25>, 'flag': <true>, 'absent': <signature ''>, "
    + "'tags': <[<int64 1>, <int64 2>]>, 'doc': <{'none': <signature ''>, 'price': <'19.99'>}>");

  async function write(id, row) {
    const members = `'table': <'typed'>, 'row': <{'id': <${id}>, ${row}}>, 'conflict_columns': <['id']>, 'idempotency_key': <'typed-row-${id}'>`;
    const proposal = await callTyped('upsert_row', members);
    const pending = await listTyped('ListApprovalsTyped');
    home.say('approve', pending[0].id);
    await callTyped('upsert_row', `${members}, ${proposal.match(/'confirmation': <\{.*?\}>/)[0]}`);
  }
  // A double in the arguments arrives as it was typed.
  await write(2, cells.replace("<'19.99'>", '<19.99>'));
  assert.deepEqual(await home.sql('SELECT count(*)::int AS alike FROM typed GROUP BY big, ratio, flag, absent, tags, doc::text'), [{ alike: 2 }]);
  await write(3, "'big': <uint64 18446744073709551615>");
  assert.deepEqual(await home.sql('SELECT big FROM typed WHERE id = 3'), [{ big: '18446744073709551615' }]);
});

test('typed arguments meet the checks that text does', async () => {
  for (const [members, complaint] of [
    ["'limit': <nan>", /not finite/],
    ["'limit': <1>, 'limit': <2>", /the same key twice/],
    ["'filter': <{1: 2}>", /keys are not strings/],
    [`'filter': <${'['.repeat(12)}1${']'.repeat(12)}>`, /deeper than 12 levels/],
    ["'limit': <true>", /"limit"/],
  ]) {
    await assert.rejects(callTyped('read_table_rows', `'table_name': <'k'>, ${members}`), ({ stderr }) => /Error\.MCP_VALIDATION_ERROR/.test(stderr) && complaint.test(stderr));
  }
});

test('the example client prints a table with its types', async () => {
  await home.sql("CREATE TABLE shown AS SELECT 1 AS id, 'é' AS name, 0.5::float8 AS share, NULL AS note; ALTER TABLE shown ADD PRIMARY KEY (id)");
  const client = (table) => run('env', 'LC_ALL=C.UTF-8', path.join(build, 'data/examples/example-dbus-client'), home.project, table);
  assert.equal(await client('shown'), "id: int64 1\nname: 'é'\nshare: 0.5\nnote: null\n\n");
  await assert.rejects(client('nope'), /ROW_TARGET_NOT_FOUND/);
});

test('only a host with this feature maps json-glib', async () => {
  const mapsIt = ({ pid }) => fs.readFileSync(`/proc/${pid}/maps`, 'utf8').includes('json-glib');
  const plain = await home.serve();
  assert.deepEqual([mapsIt(server.child), mapsIt(plain.child)], [true, false]);
  await plain.stop();
});

test('rate_limit counts the calls on the bus', async () => {
  const limited = Home.ready({ server: 'rate_limit=1\nrate_burst=2', env: { DBUS_SESSION_BUS_ADDRESS: address } });
  const running = await limited.serve(['--also', 'desktop']);
  const name = await until('it waits for the name', async () => (await askBus('ListQueuedOwners', NAME))[1]);
  const whoami = () => busctl(name, '/org/howdah/Howdah', NAME, 'CallTool', 'ss', 'whoami', '{}');
  for (let count = 0; count < 2; count++) await whoami();
  await assert.rejects(whoami(), /you may make 1 calls a minute/);
  await running.stop();
});

test('without a bus it warns, and serves all the same', async () => {
  const peer = home.stdio(['--also', 'desktop'], { env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${at('absent')}` } });
  assert.equal((await peer.call('list_projects')).projects.length, 1);
  await peer.close();
  assert.match(peer.running.log, /there is no session bus/);
});

test('`howdah open` has the bus start a server, and hands the browser a link that no other user sees', async () => {
  await server.stop();
  assert.equal(await askBus('NameHasOwner', NAME), false);
  const browser = put('browser', `#!/bin/sh\necho "$1" > ${at('opening')}; mv ${at('opening')} ${at('opened')}\n`);
  put('applications/browser.desktop', `[Desktop Entry]\nType=Application\nName=Browser\nExec=${browser} %u\n`);
  put('mimeapps.list', '[Default Applications]\nx-scheme-handler/http=browser.desktop\n');
  await run(howdah, 'open', '--features', 'desktop');
  const activated = await askBus('GetConnectionUnixProcessID', NAME);
  try {
    await until('the browser is started', () => fs.existsSync(at('opened')));
    const file = fs.readFileSync(at('opened'), 'utf8').trim().replace('file://', '');
    assert.equal(fs.statSync(file).mode & 0o77, 0);
    const [, link] = fs.readFileSync(file, 'utf8').match(/url=([^"]+)/);
    assert.equal(new URL(link).port, String(port));
    assert.match(await (await fetch(link)).text(), /Sign in as <bdi>owner/);
  } finally {
    process.kill(activated);
    await until('the server has left the bus', async () => !(await askBus('NameHasOwner', NAME)));
    daemon.kill();
    await once(daemon, 'exit');
  }
});
