import { expect, test } from 'vitest';
import { asOffered } from './offer.js';
import { recommendChart } from './sql/sql.tool.js';
import { generateImage } from './utility/images.tool.js';

test('a long maxLength, for which llama.cpp can build no grammar, is offered in words', () => {
  expect((asOffered(generateImage).parameters as any).properties.user_prompt).toEqual({
    type: 'string',
    description: 'What to draw: subject, setting and style (maxLength: 32000)',
  });
});

test("a chart's cells are offered with their types, since llama.cpp reads {} as an object", () => {
  const { rows } = (asOffered(recommendChart).parameters as any).properties;
  expect(rows.items.items.anyOf).toEqual(expect.arrayContaining([{ type: 'string' }, { type: 'number' }]));
});

test('offers the source argument only to a user who has a source', () => {
  const argumentsOf = (lacking: string) =>
    Object.keys(
      asOffered(recommendChart, (material) => material === lacking).parameters.properties as object,
    );
  expect(argumentsOf('documents')).toContain('source');
  expect(argumentsOf('sources')).toEqual(['sql', 'columns', 'rows', 'query_intent', 'title']);
});
