// Two homes with a host each, on one store.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { KEY, Provider } from '../context/provider.js';
import { until } from '../support/basics.js';
import { ALL_FEATURES, Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

export class Stage {
  static async create() {
    const stage = new Stage();
    stage.postgres = await Postgres.create({ settings: 'max_wal_size=64MB\nmin_wal_size=32MB\nlog_min_messages=panic' });
    stage.provider = await Provider.start();
    const model = stage.provider.group('mock', 'dimensions=4\nmicrocredits_per_token=7');
    const config = `[server]\nfeatures=${ALL_FEATURES},changes\n[postgres]\nprofile=main\n[profile main]\nurl=${stage.postgres.url()}\n[operations]\nlease=2\n[context]\ngeneration_allowance=0\n${model}`;
    const [first, second] = [0, 1].map(() => new Home({ config, env: { PROVIDER_KEY: KEY } }));
    first.setUp();
    fs.copyFileSync(path.join(first.folder, 'secret.key'), path.join(second.folder, 'secret.key'));
    stage.homes = [first, Object.assign(second, { project: first.project, token: first.token })];
    stage.hosts = await Promise.all(stage.homes.map((home) => home.serve()));
    return stage;
  }

  peer(index) {
    return this.hosts[index % 2].inProject();
  }

  async replaceHost(index) {
    const host = this.hosts[index];
    assert.deepEqual([host.child.exitCode, host.child.signalCode], [null, null], host.log.slice(-5000));
    await host.kill();
    assert.doesNotMatch(host.log, /CRITICAL|Sanitizer|runtime error/);
    this.hosts[index] = await this.homes[index].serve();
  }

  async restartPostgres(mode) {
    await this.revivePostgres();
    this.postgres.stop(mode);
    await this.revivePostgres();
  }

  /** It may have panicked on the full disk, or still be recovering. */
  revivePostgres() {
    return until('PostgreSQL answers', () => this.postgres.sql('SELECT').catch(async () => this.postgres.start()).catch(() => {}), 120);
  }

  stop() {
    return Promise.all(this.hosts.map((host) => host.stop()));
  }
}
