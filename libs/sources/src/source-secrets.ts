import { hkdfSync } from 'node:crypto';
import { type Session, statement } from '@toolyard/store';
import { z } from 'zod';

const ALL = statement(
  'SELECT id, name, sealed_url FROM sources ORDER BY name FOR UPDATE',
  z.object({ id: z.string(), name: z.string(), sealed_url: z.string() }),
);
const RESEAL = statement('UPDATE sources SET sealed_url = $2 WHERE id = $1');

function keyOf(secretKey: string): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', secretKey, '', 'source urls', 32));
}

/** The whole URL is sealed, and bound to its row, so a password can't be pointed at another host. */
export async function sealUrl(secretKey: string, sourceId: string, url: string): Promise<string> {
  const { CompactEncrypt } = await import('jose');
  return new CompactEncrypt(Buffer.from(url))
    .setProtectedHeader({ alg: 'dir', enc: 'A256GCM', source: sourceId })
    .encrypt(keyOf(secretKey));
}

/** Undefined if it was sealed with another key or for another source. */
export async function openUrl(
  secretKey: string,
  sourceId: string,
  sealed: string,
): Promise<string | undefined> {
  const { compactDecrypt } = await import('jose');
  const opened = await compactDecrypt(sealed, keyOf(secretKey), { keyManagementAlgorithms: ['dir'] }).catch(
    () => undefined,
  );
  return opened?.protectedHeader.source === sourceId ? Buffer.from(opened.plaintext).toString() : undefined;
}

/** Seals every URL with the new key, and returns the names of the sources that neither key opens. */
export async function resealUrls(
  transaction: Session,
  newKey: string,
  oldKey: string | undefined,
): Promise<string[]> {
  const unopened: string[] = [];
  for (const { id, name, sealed_url } of await transaction.all(ALL)) {
    if (await openUrl(newKey, id, sealed_url)) continue;
    const url = oldKey && (await openUrl(oldKey, id, sealed_url));
    if (url) await transaction.all(RESEAL, [id, await sealUrl(newKey, id, url)]);
    else unopened.push(name);
  }
  return unopened;
}
