import { expect, it } from 'vitest';
import { read } from '../../../../test/support/table-files.js';
import { withFlags } from './import-flags.js';

it.each([
  ['item,n\na,10\nb,20\nTotal,30', 'Set --keep-totals to'],
  ['Report\na,b,c\nx,1,2\ny,3,4', 'Set --header-rows if'],
  [
    'id,date_order\n1,05/03/2024',
    'Column "date_order" was left as text: "05/03/2024" could be day first or month first. Import the file with --date-order set',
  ],
  ['id,x\n1,1.1\n2,1.10', 'add --types x=numeric.'],
  ['a,b\n1,2\n3,4\n5,6\n7,8,9', 'set --header-rows or --separator.'],
  [Buffer.from([97, 10, 0xd6, 0xd0]), 'with --encoding'],
])("the reader's message on %j says %s", async (content, words) => {
  const message = await read(content).then(
    ({ warnings }) => warnings.join(),
    (error) => error.message,
  );
  expect(withFlags(message)).toContain(words);
});
