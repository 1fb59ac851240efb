// The clusters plugin. Its tests share one API server, which takes long to start.
import { test } from 'node:test';
import { testBackups } from './backups.js';
import { testChanges } from './changes.js';
import { testConnecting } from './connecting.js';
import { testConsent } from './consent.js';
import { Kubernetes, needsKubernetes, starter } from './kubernetes.js';
import { testPolicy } from './policy.js';
import { testReads } from './reads.js';

if (needsKubernetes.skip) {
  test('clusters', needsKubernetes);
} else {
  const cluster = await Kubernetes.start();
  for (const define of [testReads, testPolicy, testBackups, testConsent, testConnecting, testChanges]) define(cluster, starter(cluster));
}
