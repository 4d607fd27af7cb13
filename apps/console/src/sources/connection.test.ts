import { expect, it } from 'vitest';
import { parseSettings, settingsText, withPassword } from './connection.js';

it.each([
  [' postgres://ann@db:5432/shop ', 'p@ss/w:rd$1', 'postgres://ann:p%40ss%2Fw%3Ard%241@db:5432/shop'],
  ['mysql://ann:old@db/shop?x=a@b', 'new', 'mysql://ann:new@db/shop?x=a@b'],
  ['postgres://ann@corp@db/shop', '密', 'postgres://ann@corp:%E5%AF%86@db/shop'],
  ['postgres://ann:kept@db/shop', '', 'postgres://ann:kept@db/shop'],
])('puts the password into %s', (url, password, expected) => {
  expect(withPassword(url, password)).toBe(expected);
});

it('refuses a password that has no user, and a setting that has no attribute', () => {
  expect(() => withPassword('postgres://db/shop', 'secret')).toThrow(
    expect.objectContaining({ code: 'url_without_user' }),
  );
  expect(() => parseSettings(['app.customer_id'])).toThrow('app.customer_id');
});

it('reads the settings that it writes', () => {
  const settings = { 'app.customer_id': 'https://example.com/customer', 'app.region': 'region' };
  expect(parseSettings(settingsText(settings).split('\n'))).toEqual(settings);
});
