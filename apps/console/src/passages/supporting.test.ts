import { expect, it } from 'vitest';
import { supportingSentences } from './supporting.js';

const POLICY = [
  'Refund policy',
  'Customers may return a product within 30 days of delivery. Refunds above 1,250 euros need the approval of Dr. Varga. Delivery costs 250 euros.',
  'Region | Fee',
  'North | 12.50',
  'South | 14.00',
].join('\n');
const RETURN = 'Customers may return a product within 30 days of delivery.';
const APPROVAL = 'Refunds above 1,250 euros need the approval of Dr. Varga.';

it.each([
  ['a paraphrase', 'You have 30 days to return it', [RETURN]],
  ['the last sentence before the mark', 'Returns take 30 days. Varga approves large refunds.', [APPROVAL]],
  ['a figure in another language', '退款超过1250欧元需要审批', [APPROVAL]],
  ['a short claim', 'Ask Varga', [APPROVAL]],
  ['two facts', 'Return it within 30 days, and over 1,250 euros Varga must approve', [APPROVAL, RETURN]],
  ["a table's row", 'The South pays 14.00', ['South | 14.00']],
  ['nothing in common', 'The office closes on Fridays', []],
])('finds the sentence behind %s', (_, text, expected) => {
  expect(supportingSentences(POLICY, { text }).toSorted()).toEqual(expected.toSorted());
});

it('lets the question decide after a bare yes, and within a long quotation', () => {
  const question = 'Does Varga give the approval?';
  for (const text of ['Yes', `${RETURN} ${APPROVAL}\nhandbook.md`])
    expect(supportingSentences(POLICY, { text, question })).toEqual([APPROVAL]);
});

it('reads Chinese', () => {
  const passage = '出差需提前三天申请。住宿费每晚不超过五百元。报销须在一个月内完成。';
  expect(supportingSentences(passage, { text: '每晚的住宿费上限是五百元' })).toEqual([
    '住宿费每晚不超过五百元。',
  ]);
});
