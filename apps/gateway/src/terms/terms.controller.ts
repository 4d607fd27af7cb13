import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { NewTerm, type Page, pageOf, PageQuery, Term, TermPatch } from '@toolyard/contracts';
import { resource } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { pageOfList } from '../http/paging.js';
import { Terms } from './terms.js';

const TERM = resource('term', 'SELECT workspace_id FROM terms WHERE id = $1');

@Controller('api/terms')
export class TermsController {
  constructor(private readonly terms: Terms) {}

  @Requires('term.write')
  @Post()
  @Operation({ summary: 'Define a business term', status: 201, returns: Term })
  create(@CurrentActor() actor: Actor, @Body({ schema: NewTerm }) term: NewTerm): Promise<Term> {
    return this.terms.create(actor, term);
  }

  @Requires('term.read')
  @Get()
  @Operation({ summary: 'List terms, oldest first', returns: pageOf(Term) })
  async list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Term>> {
    return pageOfList(await this.terms.all(actor), page);
  }

  @Requires('term.read', TERM)
  @Get(':id')
  @Operation({ summary: 'Get a term', returns: Term })
  get(@FoundId() id: string): Promise<Term> {
    return this.terms.get(id);
  }

  @Requires('term.write', TERM)
  @Patch(':id')
  @Operation({ summary: 'Change a term', returns: Term })
  update(@FoundId() id: string, @Body({ schema: TermPatch }) patch: TermPatch): Promise<Term> {
    return this.terms.update(id, patch);
  }

  @Requires('term.write', TERM)
  @Delete(':id')
  @Operation({ summary: 'Delete a term', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.terms.delete(id);
  }
}
