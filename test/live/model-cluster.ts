import type { ModelConfig, Settings } from '@toolyard/platform';
import { startCluster } from '../support/cluster.js';

/** Only the model's own settings are passed on, so the database that `.env` names is never touched. */
export function startModelCluster(settings: Settings, model: ModelConfig, cli?: string) {
  const passed = Object.entries(settings.env).filter(([name]) =>
    /^MODEL_\w+_(MS|TOKENS)$|^MAX_TOOL_ROUNDS$/.test(name),
  );
  return startCluster({
    processes: [
      ['gateway', 'orchestrator', 'sql-worker', 'graph-worker', 'mindmap-worker', 'utility-worker'],
    ],
    env: Object.fromEntries(passed.map(([name, value]) => [name, JSON.stringify(value)])),
    config: {
      system_prompt: settings.file.system_prompt,
      models: { live: { ...model, fallback: undefined } },
    },
    cli,
  });
}
