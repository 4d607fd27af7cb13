import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { Library, LibraryPatch, NewLibrary, type Page, pageOf, PageQuery } from '@toolyard/contracts';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { pageOfList } from '../http/paging.js';
import { Libraries, LIBRARY } from './libraries.js';

@Controller('api/libraries')
export class LibrariesController {
  constructor(private readonly libraries: Libraries) {}

  @Requires('library.write')
  @Post()
  @Operation({ summary: 'Create a library', status: 201, returns: Library })
  create(@CurrentActor() actor: Actor, @Body({ schema: NewLibrary }) library: NewLibrary): Promise<Library> {
    return this.libraries.create(actor, library);
  }

  @Requires('library.read')
  @Get()
  @Operation({ summary: 'List libraries, oldest first', returns: pageOf(Library) })
  async list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Library>> {
    return pageOfList(await this.libraries.all(actor), page);
  }

  @Requires('library.read', LIBRARY)
  @Get(':id')
  @Operation({ summary: 'Get a library', returns: Library })
  get(@FoundId() id: string): Promise<Library> {
    return this.libraries.get(id);
  }

  @Requires('library.write', LIBRARY)
  @Patch(':id')
  @Operation({ summary: 'Rename or describe a library', returns: Library })
  update(@FoundId() id: string, @Body({ schema: LibraryPatch }) patch: LibraryPatch): Promise<Library> {
    return this.libraries.update(id, patch);
  }

  @Requires('library.write', LIBRARY)
  @Delete(':id')
  @Operation({ summary: 'Delete a library with its documents', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.libraries.delete(id);
  }
}
