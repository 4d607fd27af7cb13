import { type DynamicModule, Module } from '@nestjs/common';
import { alone } from '../support/actor.js';
import { defineTool, type ToolDefinition, Toolbox } from '@toolyard/catalog';
import { Query, type Turn } from '@toolyard/contracts';
import { type JsonPiece, jsonPieces, loadSettings, startRoles } from '@toolyard/platform';
import { newId } from '@toolyard/store';
import {
  Calls,
  Intake,
  type RequestedCall,
  Rounds,
  TurnFeed,
  type TurnHead,
  TurnReader,
  TurnsModule,
} from '@toolyard/turns';
import { type Claim, WorkerModule, type WorkKind } from '@toolyard/work';
import { z } from 'zod';
import { Leases } from '../../libs/work/src/leases.js';
import { createStorage } from '../support/storage.js';

export type Spine = Awaited<ReturnType<typeof startSpine>>;

export const OK = { status: 'success', message: 'Done.' } as const;
export const reply = (text = '') => ({
  text,
  reasoning: '',
  usage: { prompt_tokens: 10, completion_tokens: 2 },
});

export function probeTool(name: string, overrides: Partial<ToolDefinition<any>> = {}) {
  const input = z.object({ text: z.string().optional() });
  const tool = defineTool({
    name,
    description: name,
    category: 'probe',
    queue: 'probe',
    input,
    effect: 'read',
    ...overrides,
  });
  return { ...tool, source: 'mcp' as const };
}

/** The libraries in this process, with the test in the orchestrator's place, so that it can stop between any two steps. */
export async function startSpine(
  tools: ReturnType<typeof probeTool>[],
  imports: DynamicModule['imports'] = [],
) {
  @Module({ imports: [TurnsModule, WorkerModule, ...imports] })
  class SpineModule {}

  const storage = await createStorage();
  const settings = loadSettings({
    ...storage.env,
    OPS_PORT: '0',
    LOG_LEVEL: 'silent',
    SHUTDOWN_GRACE_MS: '100',
    MAX_TURN_RESULTS_MB: '1',
  });
  const { app, stop } = await startRoles([{ name: 'spine', module: SpineModule }], settings);
  app.get(Toolbox).setImported(tools);
  const [rounds, calls, reader] = [app.get(Rounds), app.get(Calls), app.get(TurnReader)];

  async function claim<Subject>(kind: WorkKind<Subject>, subjectId: string): Promise<Claim<Subject>> {
    const [work] = await storage.sql('SELECT id FROM work WHERE subject_id = $1', [subjectId]);
    const lease = (await app.get(Leases).take(kind, work.id, () => {}))!;
    return { ...lease, subject: kind.subject.schema.parse(lease.subject) };
  }

  const spine = {
    app,
    storage,
    settings,
    rounds,
    calls,
    get: async (head: TurnHead): Promise<Turn> =>
      JSON.parse(await joinPieces(jsonPieces(await reader.get(head)))),
    claimRound: (head: TurnHead) => claim(rounds, head.id),
    claimCall: (id: string) => claim(calls, id),

    async createUser() {
      const id = newId();
      await storage.sql("INSERT INTO users (id, name) VALUES ($1, 'Ada')", [id]);
      return id;
    },

    /** In the conversation of `after`, or else for a new user. */
    async accept(query: Partial<Query> = {}, after?: Partial<TurnHead>, idempotencyKey?: string) {
      const userId = after?.user_id ?? (await spine.createUser());
      const request = { actor: alone(userId), conversationId: after?.conversation_id, idempotencyKey };
      return app.get(Intake).accept({ ...request, query: Query.parse({ query: 'Hello', ...query }) });
    },

    /** Runs a round that makes these calls, and gives their ids. */
    async fanOut(head: TurnHead, ...requested: (string | RequestedCall)[]) {
      const round = await spine.claimRound(head);
      const planned = requested.map((call) =>
        typeof call === 'string' ? { name: call, arguments: {} } : call,
      );
      await rounds.fanOut(round, rounds.begin(round), reply(), planned);
      return (await reader.get(head)).tool_calls.slice(-requested.length).map(({ id }) => id);
    },

    async answer(head: TurnHead, ...pieces: string[]) {
      const round = await spine.claimRound(head);
      const stream = rounds.begin(round);
      for (const piece of pieces) stream.write('response', piece);
      await rounds.complete(round, stream, reply(pieces.join('')), {
        stopReason: 'stop',
        citations: [],
        figures: [],
      });
    },

    /** `until` reads on from where it stopped, and gives the events up to one of that type. */
    async follow({ id }: TurnHead, after?: string) {
      const frames = app.get(TurnFeed).follow(await reader.head(id), after, new AbortController().signal);
      return {
        async until(type: string | RegExp = 'done') {
          const events: any[] = [];
          while (!events.at(-1)?.type.match(type instanceof RegExp ? type : `^${type}$`)) {
            const { value, done } = await frames.next();
            if (done) break;
            events.push(JSON.parse(await joinPieces(value.pieces ?? [value.json])));
          }
          return events;
        },
      };
    },

    async stop() {
      await stop();
      await storage.drop();
    },
  };
  return spine;
}

export const typesOf = (events: any[]) => events.map(({ type }) => type);

/** What a gateway would send. */
async function joinPieces(pieces: JsonPiece[]) {
  const load = async (piece: JsonPiece) => (typeof piece === 'string' ? piece : piece.load());
  return (await Promise.all(pieces.map(load))).join('');
}
