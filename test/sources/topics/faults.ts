import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { describe, expect, it, onTestFinished } from 'vitest';
import { cluster, connected, createShop, type Kind, running, SLOW, withParts } from './rig.js';

/** A port that leads to the database until it is told otherwise. */
async function proxyTo(url: string) {
  const { hostname, port } = new URL(url);
  const sockets = new Set<Socket>();
  const proxy = {
    url: '',
    accepted: 0,
    answer: (socket: Socket): unknown => pipeline(socket, connect(Number(port), hostname), socket, () => {}),
    hangUp: () => sockets.forEach((socket) => socket.destroy()),
    close: () => (server.close(), proxy.hangUp()),
  };
  const server = createServer((socket) => {
    proxy.accepted++;
    sockets.add(socket.on('error', () => {}));
    proxy.answer(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(proxy.close);
  proxy.url = withParts(url, {
    port: String((server.address() as AddressInfo).port),
    search: 'sslmode=disable',
  });
  return proxy;
}

describe.each<Kind>(['postgres', 'mysql'])('a %s source that fails', (kind) => {
  it('is an error that ends the call, whether it hangs up, talks nonsense or is gone', async () => {
    const database = await createShop(kind);
    const proxy = await proxyTo(database.url);
    const shop = await connected(proxy.url);
    const lost = shop.run(SLOW);
    await expect.poll(() => running(database, 'slow_one'), { timeout: 20_000 }).toBe(1);
    proxy.hangUp();
    expect((await lost).error).toBe('source_unreachable');
    expect(await shop.rows('SELECT 1')).toEqual([[1]]);

    proxy.hangUp();
    for (const bytes of [
      [68, 0, 0, 0, 6, 255, 255],
      [1, 0, 0, 0, 10],
      [84, 0, 0, 0, 4],
    ]) {
      proxy.answer = (socket) => socket.end(Buffer.from(bytes));
      expect((await shop.run('SELECT 1')).error).toBe('source_unreachable');
    }
    proxy.close();
    expect(await shop.run('SELECT 1')).toMatchObject({
      error: 'source_unreachable',
      message: expect.stringContaining('Nothing listens'),
    });
    expect((await shop.user.post(`${shop.path}/refresh`)).status).toBe(422);
    expect((await shop.user.get(shop.path)).body).toMatchObject({
      table_count: 5,
      refresh_error: expect.any(String),
    });
  });
});

it('a silent source gets few connections, and holds up neither uploads nor other sources', async () => {
  const database = await createShop('postgres');
  const proxy = await proxyTo(database.url);
  const [silent, healthy, uploader] = await Promise.all([
    connected(proxy.url),
    connected(database.url),
    cluster.createUser(),
  ]);
  await uploader.importTable('t.csv', 'n\n1\n');
  proxy.answer = () => {};
  proxy.accepted = 0;

  let ended = 0;
  const calls = Array.from({ length: 16 }, () => silent.run('SELECT 1').finally(() => ended++));
  await expect.poll(() => proxy.accepted, { timeout: 20_000 }).toBeGreaterThan(0);
  expect(await healthy.rows('SELECT count(*) FROM orders')).toEqual([[3]]);
  expect((await uploader.invoke('execute_sql', { sql: 'SELECT n FROM t' })).rows).toEqual([[1]]);
  expect(ended).toBe(0);
  expect(proxy.accepted).toBeLessThanOrEqual(5);

  proxy.close();
  for (const result of await Promise.all(calls)) expect(result.error).toBe('source_unreachable');
});
