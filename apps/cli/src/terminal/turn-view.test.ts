import { applyEvent, type TurnState } from '@toolyard/client';
import { expect, test } from 'vitest';
import { Output } from './output.js';
import { TurnView } from './turn-view.js';

function render(...events: object[]) {
  const printed = { text: '', notes: '' };
  const output = (name: keyof typeof printed) =>
    new Output({ write: (text: string) => (printed[name] += text) } as any);
  const view = new TurnView(output('text'), output('notes'));
  let state: TurnState | undefined;
  for (const event of events) view.show((state = applyEvent(state, event as any)));
  view.finish(state!);
  return printed;
}

const say = (content: string) => ({ type: 'response', round: 1, content });
const reset = { type: 'reset', round: 1 };
const done = (answer: string, citations: object[] = []) => ({
  type: 'done',
  status: 'completed',
  answer,
  citations,
});

test('a retried round that says the same is printed once', () => {
  const printed = render(say('The total'), reset, say('The '), say('total is 7.'), done('The total is 7.'));
  expect(printed).toEqual({ text: 'The total is 7.\n', notes: '' });
});

test.each(['It is 7.', 'The'])(
  'a retried round that says "%s" instead starts again, with a note',
  (answer) => {
    const printed = render(say('The total'), reset, say(answer), done(answer));
    expect(printed).toEqual({
      text: `The total\n${answer}\n`,
      notes: expect.stringContaining('starts again'),
    });
  },
);

test('a snapshot adds only what has not been printed', () => {
  const told = applyEvent(undefined, say('One, two') as any);
  expect(render(say('One'), { type: 'snapshot', turn: told }, done('One, two')).text).toBe('One, two\n');
});

test('an escape sequence split between pieces, or in a source, never reaches the terminal', () => {
  const source = { n: 1, filename: '\x1b[2Ja.pdf', page: 3 };
  const { text } = render(say('a\x1b'), say(']0;title\x07\r'), done('', [source]));
  expect(text).toBe('a\uFFFD]0;title\uFFFD\n\n[1] \uFFFD[2Ja.pdf, page 3\n');
});

test('an answer that is cut off says so', () => {
  expect(render(say('It is 4'), { ...done('It is 4'), stop_reason: 'length' }).notes).toContain('cut off');
});

test("a result's hints are shown, and so are the figures that no result has", () => {
  const call = { call_id: 'c', tool_name: 'execute_sql' };
  const result = { status: 'success', message: '', hints: ["No row has 'cancelled'."] };
  const figures = [
    { text: '0', traced: true },
    { text: '12%', traced: false },
  ];
  const { notes } = render(
    { type: 'tool_call', round: 1, arguments: {}, ...call },
    { type: 'tool_result', result, ...call },
    { ...done(''), figures },
  );
  expect(notes).toContain("! No row has 'cancelled'.\nNot from a result: 12%\n");
});
