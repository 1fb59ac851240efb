// Debian's nginx as it comes: HTTP/1.0 to the server, and answers buffered.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { atExit, freePort, makeFolder, until } from './basics.js';

/** Puts it in front of a port, and returns its own address. */
export async function startNginx(target) {
  const [folder, port] = [makeFolder(), await freePort()];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`).join(' ');
  fs.writeFileSync(path.join(folder, 'nginx.conf'), `daemon off; master_process off; pid pid; events {}
    http { access_log off; ${temporary} server { listen 127.0.0.1:${port}; location / { proxy_pass http://127.0.0.1:${target}; } } }`);
  const nginx = spawn('/usr/sbin/nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'errors'], { stdio: 'ignore' });
  nginx.unref();
  atExit(() => nginx.kill());
  const base = `http://127.0.0.1:${port}`;
  await until('nginx listens', () => fetch(`${base}/healthz`).catch(() => null));
  return base;
}
