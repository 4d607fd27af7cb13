import type { Agent, Query } from '@toolyard/contracts';
import { ApiError } from '@toolyard/platform';
import type { ChatModel } from './format.js';

const MODES = new Map<string, Query['mode']>([
  ['toolyard', 'agent'],
  ['toolyard-simple', 'simple'],
]);
const AGENT_PREFIX = 'toolyard/';

export function modelNotFound(): ApiError {
  const choices = `${[...MODES.keys()].join(', ')} or ${AGENT_PREFIX}NAME with the name of an agent`;
  return new ApiError(404, 'model_not_found', `There is no such model. Use ${choices}.`);
}

/** What a model's id asks of a turn. */
export function choicesOf(model: string): Pick<Query, 'mode' | 'agent'> {
  if (model.startsWith(AGENT_PREFIX)) return { mode: 'agent', agent: model.slice(AGENT_PREFIX.length) };
  const mode = MODES.get(model);
  if (!mode) throw modelNotFound();
  return { mode };
}

export function listModels(agents: Agent[]): ChatModel[] {
  const ids = [...MODES.keys(), ...agents.map(({ name }) => AGENT_PREFIX + name)];
  return ids.map((id) => ({ id, object: 'model', created: 0, owned_by: 'toolyard' }));
}
