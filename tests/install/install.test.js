// What users and third parties get: built from a copy of the tree, which is then removed.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { assertHas, atExit, freePort, makeFolder, root, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { workbook } from '../imports/support.js';
import { HttpPeer } from '../support/peers.js';

const folder = makeFolder();
const [prefix, unpacked] = [path.join(folder, 'any prefix'), path.join(folder, 'unpacked')];

/** Runs lines of bash that must succeed. */
async function shell(script, env = process.env) {
  const { stdout, stderr } = await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], { cwd: folder, env: { ...env, ROOT: root, PREFIX: prefix } })
    .catch((failure) => assert.fail(`${script}\n${failure.stdout.slice(-3000)}${failure.stderr}`));
  return Object.assign(stdout, { stderr });
}

// Without optimisation, which would take a minute more.
await shell(`mkdir checkout && (cd "$ROOT" && git ls-files -z --cached --others --exclude-standard | tar c --null --ignore-failed-read -T -) | tar x -C checkout
  package=$(checkout/dev package -Doptimization=0); cp "$package" howdah.deb; dpkg-deb -x howdah.deb unpacked
  meson configure checkout/build/package --prefix "$PREFIX"
  meson install --quiet -C checkout/build/package && rm -rf checkout`);

/** A fresh home, with that installation first on every path. */
async function enter(base) {
  const libraries = fs.readdirSync(path.join(base, 'lib')).find((name) => name.includes('linux'));
  const home = new Home({
    config: `[server]\nlisten=127.0.0.1:${await freePort()}\n`,
    env: { PATH: `${base}/bin:${process.env.PATH}`, PKG_CONFIG_PATH: `${base}/lib/${libraries}/pkgconfig`, HOWDAH_PLUGIN_PATH: '' },
  });
  return home.env;
}

async function startUntil(pattern, command, args, env) {
  const child = spawn(command, args, { env, cwd: folder });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  atExit(() => child.kill('SIGKILL'));
  const match = await until(`${command} says ${pattern}`, () => assert.equal(child.exitCode, null, output) ?? output.match(pattern));
  return { match, stop: async () => assert.deepEqual(await (child.kill('SIGINT') && once(child, 'exit')), [0, null], output) };
}

const readme = [...fs.readFileSync(path.join(root, 'README.md'), 'utf8').matchAll(/```sh\n([^`]*)```/g)].map((match) => match[1]);
const README_OUTPUT = /"content": "Winter tyres[^]*"mcpServers"[^]*\/account\/sign-in\?code=\w+\n$/;
const needsBareSystem = process.getuid() === 0 && fs.existsSync(process.env.HOWDAH_TEST_BARE_SYSTEM ?? '') ? {} : { skip: 'there is no bare system' };

describe('installed', { concurrency: 2 }, () => {
  test("in a bare system, the package's own dependencies serve the README, search and workbooks", needsBareSystem, async () => {
    // This machine's apt fetches what the bare system lacks, so its sources and settings hold.
    await shell(`cp -a "$HOWDAH_TEST_BARE_SYSTEM" bare && mkdir -p bare/packages/partial lists/partial && cp howdah.deb bare/packages
      apt=(apt-get -qq -o Dir::State::status="$PWD/bare/var/lib/dpkg/status" -o Dir::State::lists="$PWD/lists" -o Dir::Cache::archives="$PWD/bare/packages"
        -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root)
      "\${apt[@]}" update || echo 'A source that is not needed may be out of reach.'
      "\${apt[@]}" install --download-only --no-install-recommends ./howdah.deb`);
    fs.writeFileSync(path.join(folder, 'bare/root/stock.xlsx'), workbook({ Stock: [['item', 'count'], ['bolt', 12]] }));
    fs.writeFileSync(path.join(folder, 'bare/root/try.sh'), `cd
      apt-get install -y -qq --no-install-recommends -o DPkg::Options::=--force-unsafe-io /packages/*.deb >&2
      mkdir -p /etc/howdah && printf '[server]\\nlisten=127.0.0.1:${await freePort()}\\n' >/etc/howdah/howdah.conf
      howdah setup >/dev/null
      howdah serve 2>serve.log &
      until grep -q serving serve.log; do kill -0 $!; sleep 0.2; done
      howdah import stock.xlsx
      ${readme[0]}`);
    // Only what `howdah setup` downloads is lent: PostgreSQL and the model. All its processes end with the namespace.
    const cache = path.dirname(path.dirname(process.env.HOWDAH_TEST_MODEL));
    const output = await shell(`unshare --mount --pid --kill-child bash -euc 'mount --bind bare bare && mount -t proc proc bare/proc && mount -t tmpfs tmpfs bare/dev/shm
      mkdir -p "bare$CACHE" && mount --bind -o ro "$CACHE" "bare$CACHE"
      exec env -i HOME=/root PATH=/usr/sbin:/usr/bin HOWDAH_CACHE="$CACHE" DEBIAN_FRONTEND=noninteractive chroot bare bash -eu /root/try.sh'`, { ...process.env, CACHE: cache });
    assert.match(String(output), /^Rows imported into public.stock: 1\n/);
    assert.match(String(output), README_OUTPUT);
  });

  for (const [way, base] of [['from the package', path.join(unpacked, 'usr')], ['by meson', prefix]]) {
    test(`${way}, it is set up and serves, and the README's commands work`, async () => {
      const env = await enter(base);
      const { url, headers } = JSON.parse(await shell('howdah setup', env)).mcpServers.howdah;
      const server = await startUntil(/serving/, 'howdah', ['serve'], env);
      const [first, second] = readme;
      const output = await shell(`cd "$(mktemp -d -p .)"\n${first}`, env);
      assert.match(String(output), README_OUTPUT);
      const peer = new HttpPeer(url, headers.Authorization.split(' ')[1]);
      const [{ id }] = (await peer.call('list_projects')).projects;
      assert.equal((await peer.rows('notes', { project_id: id })).length, 2);
      assert.match(await (await fetch(new URL('/', url))).text(), /<title>Howdah/);
      const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_tables' } });
      assert.match(String(await shell(`export DATABASE_URL=$(howdah project url default); echo '${request}' | ${second}`, env)), /notes/);
      await server.stop();
    });
  }

  test('a new plugin builds against the pkg-config file alone, passes its test and answers', async () => {
    const env = await enter(prefix);
    const guide = fs.readFileSync(path.join(prefix, 'share/doc/howdah/plugin-guide.md'), 'utf8');
    assert.match(String(await shell(guide.match(/```sh\n([^`]*)```/)[1], env)), /Ok: +1 [^]*"Hello, Ada!"/);
    await shell('howdah plugin new my-2nd && cd my-2nd && meson setup --werror build && meson test -C build && meson install -C build && howdah call my_2nd_greet --features my-2nd', env);
    await assert.rejects(shell('cd garden && sed -i s/Hello/Bye/ plugin.c && meson test -C build', env), /Fail: +1/);
    for (const [name, complaint] of [['garden', /File exists/], ['docs', /already a plugin/], ['../up', /a plugin's name is/], ['Big', /a plugin's name is/]]) {
      await assert.rejects(shell(`howdah plugin new ${name}`, env), complaint);
    }
  });

  test('the example plugin builds outside the tree, and each of its tools works', async () => {
    const env = { ...await enter(prefix), HOWDAH_PLUGIN_PATH: path.join(folder, 'example') };
    await shell(`meson setup --werror example "$PREFIX/share/doc/howdah/examples/plugin" && ninja -C example
      howdah project create default && printf 'a\\n1\\n2\\n' | howdah import - --table sales`, env);
    const call = async (words) => JSON.parse(await shell(`howdah call ${words} --project default --also example`, env));
    assert.equal((await call('list_indexes')).rows.length, 1);
    await call('start_census \'{"tables": ["sales"]}\'');
    assertHas(await call('get_census'), { operation: { status: 'succeeded', processed_units: 1, result: { sales: 2 } } });
    assertHas(await call('empty_table \'{"table": "sales"}\''), { status: 'action_required', summary: 'Delete 2 rows from sales.', preview: { count: 2 } });
    assertHas(await call('empty_table \'{"table": "sales"}\' --yes'), { deleted: 2 });
    assertHas(await call('count_rows \'{"table": "sales"}\''), { count: 0 });
    assert.match(String(await shell('howdah plugins --features example', env)), /interfaces: example/);
  });

  test('the example application builds outside the tree, and runs the host on its own context', async () => {
    const env = await enter(prefix);
    await shell('meson setup --werror application "$PREFIX/share/doc/howdah/examples/application" && ninja -C application && howdah project create mine', env);
    const token = String(await shell('howdah token create --role viewer', env)).trim();
    const application = await startUntil(/serving (\S+)[^]*project mine/, 'application/application', [], env);
    assert.equal((await new HttpPeer(application.match[1], token).call('whoami')).project_count, 1);
    await application.stop();
  });

  test('the example D-Bus client builds outside the tree, and reads typed values from the installed host', async () => {
    const env = await enter(prefix);
    const output = await shell(`meson setup --werror client "$PREFIX/share/doc/howdah/examples/dbus-client" >&2 && ninja -C client >&2
      export PROJECT=$(howdah project create default) && printf 'sold\\ntrue\\n' | howdah import - --table sales >&2
      dbus-run-session -- bash -euc 'howdah serve --also desktop >&2 & trap "kill $!; wait" EXIT
        gdbus wait --session --timeout 30 org.howdah.Howdah; client/dbus-client "$PROJECT" sales'`, env);
    assert.match(String(output), /^sold: true$/m);
  });

  test("the package carries the SDK's reference", () => {
    assert.match(fs.readFileSync(path.join(unpacked, 'usr/share/doc/howdah/reference/call.html'), 'utf8'), /hw_call_get_result/);
  });

  test('each validator accepts its file, and the units are hardened', async () => {
    const output = await shell(`cd "$PREFIX"
      desktop-file-validate share/applications/*.desktop
      appstreamcli validate --no-net share/metainfo/*.xml >&2
      xmllint --noout --nonet share/icons/hicolor/scalable/apps/*.svg share/dbus-1/interfaces/*.xml
      groff -man -ww -z share/man/man1/howdah.1 2>&1
      systemd-sysusers --dry-run --root "$(mktemp -d -p ..)" "$PWD/lib/sysusers.d/howdah.conf" >&2
      for scope in system user; do
        XDG_RUNTIME_DIR=$(mktemp -d -p "$OLDPWD") systemd-analyze --$scope --man=no verify "$PWD/lib/systemd/$scope/howdah.service" 2>&1
      done
      systemd-analyze security --offline=true --threshold=20 "$PWD/lib/systemd/system/howdah.service" >&2`);
    assert.equal(String(output), '');
    const control = String(await shell('dpkg-deb -f howdah.deb'));
    assert.match(control, /^Depends: .*libglib2.*libpq5.*libsoup-3/m);
    for (const opened of ['libarchive', 'libdnnl']) assert.match(control, new RegExp(`^Depends: .*${opened}`, 'm'));
    assert.doesNotMatch(control, /@[A-Z]+@|Depends: .*howdah/);
    assert.match(fs.readFileSync(path.join(unpacked, 'usr/share/dbus-1/services/org.howdah.Howdah.service'), 'utf8'), /Exec="\/usr\/bin\/howdah"/);
  });

  test('every command has examples in --help and in the man page, with options that it takes', async () => {
    const env = await enter(prefix);
    const page = String(await shell('groff -man -Tascii -P-cbu -rLL=200n "$PREFIX/share/man/man1/howdah.1"'));
    const commands = [...String(await shell('howdah --help --also desktop', env)).matchAll(/^ {2}([a-z]+(?: [a-z-]+)?) /gm)].map((match) => match[1]);
    assert.ok(commands.length > 40);
    for (const command of commands) {
      const [options, examples] = String(await shell(`howdah ${command} --help --also desktop`, env)).split('\nExamples:\n');
      assert.ok(examples, command);
      for (const example of examples.trim().split(/\n +/)) assert.ok(page.includes(`$ ${example}\n`), example);
      for (const [option] of examples.matchAll(/--[a-z-]+/g)) assert.match(options, new RegExp(`${option}[ =]`), command);
    }
  });

  test('bash completes commands, options and values', async () => {
    const env = await enter(prefix);
    const complete = async (line) => String(await shell(`source "$PREFIX/share/bash-completion/completions/howdah"; set +e
      COMP_WORDS=(howdah ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _howdah; echo "\${COMPREPLY[*]}"`, env)).trim();
    for (const [line, expected] of [['pro', 'project'], ['project p', 'pause'], ['token create --r', '--role --read-only'], ['token create --role v', 'viewer'],
      ['connect cl', 'claude-code claude-desktop'], ['call upsert_r', 'upsert_row'], ['serve --also sa', 'sandbox'], ["import ''", '']]) {
      assert.equal(await complete(line), expected, line);
    }
  });

  test('commands speak German and Spanish, and tools stay English', async () => {
    const env = { ...await enter(prefix), LOCPATH: folder, LC_ALL: 'de_DE.UTF-8' };
    await shell('localedef -i de_DE -f UTF-8 ./de_DE.UTF-8');
    assert.match(String(await shell('howdah --help', env)), /^Aufruf: howdah BEFEHL[^]*Die Projekte auflisten/);
    assert.match(String(await shell('LANGUAGE=es howdah --help', env)), /^Uso: howdah ORDEN[^]*Listar los proyectos/);
    const listing = 'echo \'{"jsonrpc":"2.0","id":1,"method":"tools/list"}\' | howdah stdio';
    assert.equal(String(await shell(listing, env)), String(await shell(listing, { ...env, LC_ALL: 'C' })));
  });
});
