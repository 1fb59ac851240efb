// Self-signed certificates for loopback.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from './basics.js';

export function openssl(...args) {
  const { status, stderr } = spawnSync('openssl', args, { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
}

export function makeCertificate(name = 'test') {
  const folder = makeFolder('certificate-');
  const [certificateFile, keyFile] = ['certificate.pem', 'key.pem'].map((file) => path.join(folder, file));
  openssl(
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2'],
    ...['-subj', `/CN=${name}`, '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'],
    ...['-out', certificateFile, '-keyout', keyFile],
  );
  return {
    certificateFile,
    keyFile,
    cert: fs.readFileSync(certificateFile),
    key: fs.readFileSync(keyFile),
    settings: `tls_certificate=${certificateFile}\ntls_key=${keyFile}`,
  };
}
