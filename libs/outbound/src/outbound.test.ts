import { loadSettings } from '@toolyard/platform';
import { describe, expect, it } from 'vitest';
import { Outbound } from './outbound.js';

const NAMES: Record<string, string[]> = {
  localhost: ['::1', '127.0.0.1'],
  'db.internal': ['10.1.2.3'],
  'mixed.example': ['10.1.2.3', '93.184.216.34'],
  'ours.example': ['93.184.216.35'],
};

/** Nothing here connects, or asks a real resolver. */
async function reach(host: string, variables: Record<string, string> = {}, port = 5432, database?: string) {
  const outbound = new Outbound(loadSettings(variables).env, async (name) => NAMES[name] ?? [name]);
  return outbound.addressesOf({ host, port, database }).then(
    (allowed) => allowed.map(({ address }) => address),
    (error) => error.code,
  );
}

describe('with no setting', () => {
  it.each(
    `127.0.0.1 127.8.9.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 198.18.0.1 224.0.0.1
     255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:a00:1 fe80::1 fd00:ec2::254 64:ff9b::a00:1 2002:a00:1::
     localhost db.internal`.split(/\s+/),
  )('refuses %s', async (host) => expect(await reach(host)).toBe('address_not_allowed'));

  it.each(['93.184.216.34', '2606:2800:220:1::1'])('allows %s', async (host) =>
    expect(await reach(host)).toEqual([host]),
  );

  it('keeps only the public addresses of a name', async () => {
    expect(await reach('mixed.example')).toEqual(['93.184.216.34']);
  });
});

describe('OUTBOUND_ALLOW', () => {
  it.each(['10.0.0.0/8', '10.1.2.3', 'DB.internal', 'db.internal:5432', 'fd00::/8, 10.1.2.0/24,'])(
    'allows by %s',
    async (OUTBOUND_ALLOW) => expect(await reach('db.internal', { OUTBOUND_ALLOW })).toEqual(['10.1.2.3']),
  );

  it.each(['10.2.0.0/16', 'db.internal:3306', 'internal', '::/0', '[::1]:5432'])(
    'allows nothing else by %s',
    async (OUTBOUND_ALLOW) =>
      expect(await reach('db.internal', { OUTBOUND_ALLOW })).toBe('address_not_allowed'),
  );

  it.each(['10.0.0.0/33', 'db.internal/8', 'http://db.internal', '*'])(
    'refuses to start on %s',
    (OUTBOUND_ALLOW) => {
      expect(() => loadSettings({ OUTBOUND_ALLOW })).toThrow('OUTBOUND_ALLOW');
    },
  );
});

describe("Toolyard's own servers", () => {
  const local = {
    OUTBOUND_ALLOW: '0.0.0.0/0, ::/0',
    DATABASE_URL: 'postgres://u:p@localhost/toolyard',
    REDIS_URL: 'redis://db.internal',
  };

  it.each(['localhost', '127.0.0.2', '0.0.0.0', '::ffff:127.0.0.1'])('are refused as %s', async (host) => {
    expect(await reach(host, local, 5432, 'toolyard')).toBe('address_not_allowed');
    expect(await reach(host, local, 5432)).toBe('address_not_allowed');
    expect(await reach(host, local, 9464)).toBe('address_not_allowed');
  });

  it('include Redis, by its address', async () => {
    expect(await reach('10.1.2.3', local, 6379, 'any')).toBe('address_not_allowed');
  });

  it('share their server with another database only if it is listed', async () => {
    expect(await reach('127.0.0.1', local, 5432, 'shop')).toEqual(['127.0.0.1']);
    const hosted = { DATABASE_URL: 'postgres://u:p@ours.example/toolyard' };
    expect(await reach('ours.example', hosted, 5432, 'shop')).toBe('address_not_allowed');
  });
});
