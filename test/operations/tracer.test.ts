import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '@toolyard/platform';
import { v7 } from 'uuid';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ROLE_NAMES } from '../../apps/cli/src/roles.js';
import { OtlpTracer } from '../../libs/platform/src/tracing/otlp-tracer.js';
import { startCollector } from './collector.js';

it('samples whole traces, and sends the last of them as it closes', async () => {
  vi.stubEnv('OTEL_TRACES_SAMPLER', 'traceidratio').stubEnv('OTEL_TRACES_SAMPLER_ARG', '0.5');
  const collector = await startCollector();
  onTestFinished(collector.stop);
  const tracer = new OtlpTracer(`${collector.url}/`, 'toolyard');
  for (const turnId of Array.from({ length: 100 }, () => v7())) {
    await tracer.run(
      { name: 'child', kind: 'INTERNAL', attributes: {}, turnId },
      async () => {},
      () => ({}),
    );
    tracer.recordRoot(turnId, 'root', {});
  }
  await tracer.close();
  await collector.spans.waitFor({ name: 'root' });

  const traces = (name: string) =>
    collector.spans.items.filter((span) => span.name === name).map(({ traceId }) => traceId);
  expect(traces('child')).toEqual(traces('root'));
  expect(traces('root').length).toBeLessThan(100);
});

it('is in no built file that a role loads as it starts', () => {
  const loaded = new Set(ROLE_NAMES.map((role) => packagePath('dist', `${role}.js`)));
  const packages = [];
  for (const file of loaded) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/^import [^"\n]*"(.+)";$/gm)) {
      if (path!.startsWith('.')) loaded.add(join(dirname(file), path!));
      else packages.push(path);
    }
  }
  expect(packages).toContain('pg');
  expect(packages.join()).not.toContain('@opentelemetry');
});
