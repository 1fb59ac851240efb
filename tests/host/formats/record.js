// Records this build as a format: a home that has used each feature, and the tools' schemas.
// Usage: node tests/host/formats/record.js FOLDER. The secrets in it guard nothing else.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from '../../support/basics.js';
import { Home } from '../../support/home.js';
import { upsertOf } from '../../support/peers.js';
import { describeSurface } from './surface.js';

const target = path.resolve(process.argv[2]);
const home = new Home({ config: '[server]\nfeatures=projects,database,imports,sync,context,graph,debugging,docs,sql\n[masking]\ncolumns=public.author.email\n' });
const project = home.json('setup').project_id;
home.url = home.say('project', 'url', 'default');
await home.sql(`CREATE TABLE author (id int PRIMARY KEY, name text, email text); INSERT INTO author VALUES (1, 'Ada', 'ada@example.com')`);
home.run(['import', '-', '--table', 'note'], { input: 'id,author,body\n1,1,Winter tyres grip better in the cold.\n2,1,Returns are free for thirty days.\n' });
await home.sql('ALTER TABLE note ADD FOREIGN KEY (author) REFERENCES author');
home.say('index', 'note', '--text', 'body');
home.say('graph', 'build');
home.say('member', 'add', 'ada', '--role', 'developer', '--projects', 'default');
home.say('credits', 'grant', '12.5');
home.say('credits', 'allow', '3', '--project', 'default');
const [token, revoked] = [home.json('token', 'create', '--member', 'ada'), home.json('token', 'create', '--role', 'owner')];
home.say('token', 'revoke', revoked.id);
const server = await home.serve();
await server.peer(`?project_id=${project}`, token.token).call('upsert_row', upsertOf('author', { id: 2, name: 'Bo' }));
await server.peer(`?project_id=${project}`, token.token).call('execute_sql', { sql: 'SELECT 1' });
await server.stop();
// Left in the change feed, for whoever opens it.
await home.sql("INSERT INTO note VALUES (3, 2, 'Gift cards never expire.')");

const facts = { project, token: token.token, revoked: revoked.token, audit_records: home.json('audit').records.length };
const scratch = makeFolder();
home.say('backup', path.join(scratch, 'backup'));
fs.mkdirSync(target, { recursive: true });
execFileSync('tar', ['--create', '--owner=0', '--group=0', '--numeric-owner', '-I', 'xz -9e', '--file', path.join(target, 'home.tar.xz'), '-C', scratch, 'backup']);
fs.writeFileSync(path.join(target, 'facts.json'), `${JSON.stringify(facts, null, 2)}\n`);
const lines = Object.entries(await describeSurface()).map(([name, entry]) => `${JSON.stringify(name)}: ${JSON.stringify(entry)}`);
fs.writeFileSync(path.join(target, 'surface.json'), `{\n${lines.join(',\n')}\n}\n`);
process.exit();
