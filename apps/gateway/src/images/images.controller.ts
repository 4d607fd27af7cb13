import { Controller, Delete, Get, Param, Post, Query, Req, Res } from '@nestjs/common';
import { Image, type Page, pageOf, PageQuery } from '@toolyard/contracts';
import { Images } from '@toolyard/images';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { resource } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Public, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { pageById } from '../http/paging.js';
import { ImageFiles } from './image-files.js';

const IMAGE = resource(
  'image',
  'SELECT workspace_id FROM images JOIN files USING (id) WHERE id = $1 AND user_id = $2',
);

const Signed = z.object({ signature: z.string().default('') });

@Controller()
export class ImagesController {
  constructor(
    private readonly images: Images,
    private readonly files: ImageFiles,
  ) {}

  @Requires('ask')
  @Post('api/images')
  @Operation({
    summary: 'Upload an image for `analyze_image`',
    status: 201,
    returns: Image,
    upload: { files: 'one' },
  })
  upload(@CurrentActor() actor: Actor, @Req() request: Request): Promise<Image> {
    return this.files.receive(request, actor);
  }

  @Requires('ask')
  @Get('api/images')
  @Operation({
    summary: "List the user's generated and uploaded images, newest first",
    returns: pageOf(Image),
  })
  list(@CurrentActor() actor: Actor, @Query({ schema: PageQuery }) page: PageQuery): Promise<Page<Image>> {
    return pageById(page, (before, count) => this.images.list(actor, before, count));
  }

  @Requires('ask', IMAGE)
  @Delete('api/images/:id')
  @Operation({ summary: 'Delete an image', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.images.delete(id);
  }

  @Public()
  @Get('images/:name')
  @Operation({
    summary: 'Get an image by its `image_url`',
    produces: ['image/png', 'image/jpeg', 'image/webp', 'image/gif'],
  })
  download(
    @Param('name') name: string,
    @Query({ schema: Signed }) { signature }: z.infer<typeof Signed>,
    @Res() response: Response,
  ): Promise<void> {
    return this.files.send(name, signature, response);
  }
}
