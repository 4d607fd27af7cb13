import { join } from 'node:path';
import { build } from 'rolldown';
import { viteImportGlobPlugin } from 'rolldown/experimental';
import { root } from './stamps.mjs';

const PACKAGES = /^(?!@toolyard\/|@oxc-project\/)[@a-z]/;

/** Bundles our own code, path aliases and decorator metadata included. What is `external` stays an import. */
export function bundle({
  input,
  dir,
  external = PACKAGES,
  plugins = [],
  platform = 'node',
  extension = 'js',
}) {
  return build({
    cwd: root,
    input,
    platform,
    tsconfig: join(root, 'tsconfig.json'),
    external,
    plugins: [viteImportGlobPlugin({ root }), ...plugins],
    checks: { pluginTimings: false },
    // Libraries try optional packages that nobody has installed.
    onLog: (level, log, print) =>
      log.code === 'UNRESOLVED_IMPORT' && log.id?.includes('node_modules') ? undefined : print(level, log),
    output: {
      dir,
      format: 'esm',
      keepNames: true,
      comments: { jsdoc: false },
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `chunks/[name]-[hash].${extension}`,
    },
  });
}
