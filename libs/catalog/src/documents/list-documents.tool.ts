import { z } from 'zod';
import { defineTool } from '../declaration.js';

export const listDocuments = defineTool({
  name: 'list_documents',
  description:
    "List the documents of this conversation and of the workspace's libraries, with their ids and whether each has been read. It does not give their content.",
  category: 'documents',
  queue: 'tools-graph',
  input: z.object({
    library: z.string().trim().optional().describe("A library's name. Leave it out for all."),
    search: z.string().trim().optional().describe('Part of a file name'),
    offset: z.int().min(0).optional().describe('For the rest of a list that was cut'),
  }),
  effect: 'read',
  worksOn: 'documents',
  rateLimit: 10,
  forModel: ({ documents: _documents, libraries: _libraries, ...rest }) => rest,
});
