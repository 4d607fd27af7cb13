import { expect, test } from 'vitest';
import { checkFigures } from './figures.js';
import { noteOn } from './reading-notes.js';

test('a Chinese word is doubted at the confidence that a look-alike gets', async () => {
  const words = Object.entries({ 又: 81, 车: 95, 进入: 96, SARE: 79, ISO: 95 }).map(([text, confidence]) => ({
    text,
    confidence,
  }));
  const [checked] = await checkFigures({} as any, {} as any, [{ text: '又车进入SARE ISO', words } as any]);
  expect(checked?.doubts).toEqual(['又', 'SARE']);
});

test('a Chinese passage from a clear scan has a note, and an English one has none', () => {
  expect(noteOn('茶山公司', { outcome: 'read', doubts: [] })).toContain('look-alike');
  expect(noteOn('Gannet Quay', { outcome: 'read', doubts: [] })).toBeUndefined();
});

test('doubtful words never crowd a doubtful figure out of a note', () => {
  const words = Array.from('甲乙丙丁戊己庚辛壬癸子丑寅');
  expect(
    noteOn(`${words.join('')}19.61`, { outcome: 'unsure', doubts: [...words, '19.61', '70'] }),
  ).toContain('above all 19.61 and 甲');
});
