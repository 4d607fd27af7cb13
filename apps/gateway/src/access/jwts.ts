import { Injectable } from '@nestjs/common';
import { Text } from '@toolyard/contracts';
import { ApiError, logger, messageOf, Settings } from '@toolyard/platform';
import type { JWTVerifyGetKey, JWTVerifyResult } from 'jose';
import { z } from 'zod';
import { unavailable } from '../http/refusal.js';
import { type NamedClaims, readNamedClaims, refusedJwt } from './claims.js';

/** How far the issuer's clock may be ahead of ours. */
const CLOCK_SKEW_SECONDS = 60;

const Claims = z.object({
  sub: Text.min(1).max(255),
  exp: z.number(),
  iat: z.number().nonnegative().optional().catch(undefined),
  name: Text.trim().min(1).max(200).optional().catch(undefined),
});
type Claims = z.infer<typeof Claims> & NamedClaims;

@Injectable()
export class Jwts {
  private remoteKeys: JWTVerifyGetKey | undefined;

  constructor(private readonly settings: Settings) {}

  /** Undefined for a token that is no JWT. API keys have no dots. */
  async verify(token: string): Promise<Claims | undefined> {
    const { JWT_SECRET, JWKS_URL } = this.settings.env;
    if (!(JWT_SECRET || JWKS_URL) || !token.includes('.')) return undefined;

    const { payload } = await this.check(token).catch((error: unknown) => {
      throw error instanceof ApiError ? error : refusedJwt(messageOf(error));
    });
    const claims = Claims.safeParse(payload);
    if (!claims.success) throw refusedJwt('"sub" must be a string of 1 to 255 characters');
    // jose extends `exp` by the tolerance too, but sockets and streams end at `exp` itself.
    if (claims.data.exp * 1000 <= Date.now()) throw refusedJwt('its "exp" has passed');
    return { ...claims.data, ...readNamedClaims(payload, this.settings.env) };
  }

  private async check(token: string): Promise<JWTVerifyResult> {
    const { errors, jwtVerify } = await import('jose');
    const { JWT_ISSUER: issuer, JWT_AUDIENCE: audience } = this.settings.env;
    const options = { issuer, audience, requiredClaims: ['sub', 'exp'], clockTolerance: CLOCK_SKEW_SECONDS };
    try {
      return await jwtVerify(token, this.findKey, options);
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // While keys rotate, a token with no `kid` fits several. jose leaves it to us to try each.
      for await (const key of error) {
        try {
          return await jwtVerify(token, key, options);
        } catch (fault) {
          if (!(fault instanceof errors.JWSSignatureVerificationFailed)) throw fault;
        }
      }
      throw new errors.JWSSignatureVerificationFailed();
    }
  }

  /** The secret serves HMAC alone and the key set all else, so that a public key is never taken for a secret. */
  private readonly findKey: JWTVerifyGetKey = async (header, token) => {
    const { JWT_SECRET, JWKS_URL } = this.settings.env;
    const isHmac = header.alg.startsWith('HS');
    if (isHmac && JWT_SECRET) return Buffer.from(JWT_SECRET);
    if (isHmac || !JWKS_URL) throw refusedJwt(`no key is set for the algorithm ${header.alg}`);

    const { createRemoteJWKSet, errors } = await import('jose');
    this.remoteKeys ??= createRemoteJWKSet(new URL(JWKS_URL));
    try {
      return await this.remoteKeys(header, token);
    } catch (error) {
      const tokensFaults = [
        errors.JWKSNoMatchingKey,
        errors.JWKSMultipleMatchingKeys,
        errors.JOSENotSupported,
      ];
      if (tokensFaults.some((kind) => error instanceof kind)) throw error;
      logger.warn({ cause: messageOf(error) }, 'cannot read the keys at JWKS_URL');
      throw unavailable('The keys at JWKS_URL are out of reach. Try again shortly.');
    }
  };
}
