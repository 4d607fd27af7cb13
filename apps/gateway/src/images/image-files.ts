import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import type { Image } from '@toolyard/contracts';
import { FORMAT_NAMES, Images, ImageUrls, mediaTypeOf, readHeader } from '@toolyard/images';
import { Allowance, ApiError, logger, messageOf, notFound } from '@toolyard/platform';
import { Database, FileStore } from '@toolyard/store';
import { z } from 'zod';
import { MB } from '../http/input.js';
import { InFlight } from '../streams/in-flight.js';
import { Uploads } from '../uploads/uploads.js';

/** A file is read a piece at a time, and a piece comes as text first. */
const SENDING_BYTES = 2 * MB;

/** An image's bytes, on their way in and out. */
@Injectable()
export class ImageFiles {
  /** An upload is held whole while its header is read. */
  private readonly inspections = new Allowance(1);

  constructor(
    private readonly images: Images,
    private readonly urls: ImageUrls,
    private readonly uploads: Uploads,
    private readonly files: FileStore,
    private readonly database: Database,
    private readonly inFlight: InFlight,
  ) {}

  /** The content decides the format, whatever the name or the declared type says. */
  async receive(request: IncomingMessage, actor: Actor): Promise<Image> {
    const userId = actor.user_id;
    const rules = { sizeLimit: 'MAX_IMAGE_MB', files: 'one', fields: z.object({}), isPrivate: true } as const;
    const [file] = (await this.uploads.receive(request, actor, rules)).files;
    const header = await this.inspections.during(userId, async () =>
      readHeader(await buffer(this.files.read(file.id))),
    );
    if (!header) {
      await this.files.delete([file.id]);
      throw new ApiError(415, 'unsupported_image', `${file.filename} is not a ${FORMAT_NAMES} image.`);
    }
    return this.database.transaction((session) =>
      this.images.add(session, { ...header, fileId: file.id, userId }),
    );
  }

  async send(filename: string, signature: string, response: ServerResponse): Promise<void> {
    const [id = ''] = filename.split('.');
    const image = this.urls.isSigned(id, signature) && (await this.images.find(id));
    if (!image) throw notFound('image');
    response.writeHead(200, {
      'Content-Type': mediaTypeOf(image.format),
      'Content-Length': image.size,
      'Cache-Control': 'private, max-age=86400, immutable',
      'X-Content-Type-Options': 'nosniff',
      'Cross-Origin-Resource-Policy': 'cross-origin',
    });
    // Whoever has the link may ask, so it draws on an allowance of the owner's that only images use.
    const bytes = Math.min(image.size, SENDING_BYTES);
    const pieces = this.inFlight.pull(
      `images of ${image.user_id}`,
      response,
      bytes,
      this.files.read(image.id),
    );
    // Once the headers are out, a fault can only cut the reply short, which `pipeline` does.
    await pipeline(pieces, response).catch((error: unknown) =>
      logger.debug({ image_id: image.id, cause: messageOf(error) }, 'image was not sent in full'),
    );
  }
}
