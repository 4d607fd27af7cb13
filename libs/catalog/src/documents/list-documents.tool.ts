import { z } from 'zod';
import { defineTool } from '../declaration.js';

export const listDocuments = defineTool({
  name: 'list_documents',
  description:
    'List the documents uploaded to this conversation, with their ids and whether each has been read. It does not give their content.',
  category: 'documents',
  queue: 'tools-graph',
  input: z.object({}),
  effect: 'read',
  worksOn: 'documents',
  rateLimit: 10,
  needsConversation: true,
  forModel: ({ documents: _documents, ...rest }) => rest,
});
