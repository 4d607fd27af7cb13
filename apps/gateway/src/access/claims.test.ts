import { expect, it } from 'vitest';
import { readNamedClaims } from './claims.js';

const NAMES = { JWT_WORKSPACE_CLAIM: 'org', JWT_ROLE_CLAIM: 'role' };
const workspaceOf = (payload: Record<string, unknown>, names = NAMES) =>
  readNamedClaims(payload, names).workspace;

it('takes a number and its digits for one workspace, and a missing claim for none', () => {
  expect(workspaceOf({ org: 0 })).toEqual({ externalId: '0', role: 'viewer' });
  expect(workspaceOf({ org: 42 })).toEqual(workspaceOf({ org: '42' }));
  for (const payload of [{}, { org: null }, { role: 'owner' }]) expect(workspaceOf(payload)).toBeUndefined();
});

it.each([[''], [' '], [true], [['a']], [{ id: 1 }], [2 ** 53 + 2], ['a\0'], ['a\ud800'], ['x'.repeat(256)]])(
  'refuses the workspace %j, and names the claim',
  (org) => expect(() => workspaceOf({ org })).toThrow(/refused: "org"/),
);

it.each([
  [' Editor', 'editor'],
  [['billing', 'owner', 'viewer'], 'owner'],
  ['admin', 'viewer'],
  [3, 'viewer'],
  [{ owner: true }, 'viewer'],
])('reads the role %j as %s', (role, expected) => {
  expect(workspaceOf({ org: 'a', role })?.role).toBe(expected);
});

it('finds a claim whose name is a URL, and a nested one', () => {
  const names = { JWT_WORKSPACE_CLAIM: 'https://app.example.com/org', JWT_ROLE_CLAIM: 'realm_access.roles' };
  const payload = { 'https://app.example.com/org': '北京', realm_access: { roles: ['editor'] } };
  expect(workspaceOf(payload, names)).toEqual({ externalId: '北京', role: 'editor' });
});

it('gives attributes as text, and leaves out those that the token lacks', () => {
  const JWT_ATTRIBUTE_CLAIMS = ['customer_id', 'vip', 'regions', 'none', 'missing', 'constructor'];
  const payload = { customer_id: 7, vip: false, regions: ['eu'], none: null, unnamed: 'x' };
  expect(readNamedClaims(payload, { JWT_ATTRIBUTE_CLAIMS }).attributes).toEqual({
    customer_id: '7',
    vip: 'false',
    regions: '["eu"]',
  });
});
