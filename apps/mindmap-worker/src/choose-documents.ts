import { Injectable } from '@nestjs/common';
import type { InputOf } from '@toolyard/catalog';
import type { generateMindmap } from '@toolyard/catalog/mindmap/generate-mindmap.tool';
import { toolError, type ToolResult } from '@toolyard/contracts';
import { DocumentRecords, type FoundDocument, narrowLibraries, type Reach } from '@toolyard/documents';
import { storable } from '@toolyard/platform';

const NAMED_AT_MOST = 20;

export type Choice =
  | { refusal: ToolResult }
  | {
      refusal?: never;
      readable: FoundDocument[];
      /** The library whose documents these are, if the call is for all of one. */
      wholeLibrary: string | null;
      note: string;
      leftOut: string[];
    };

@Injectable()
export class DocumentChooser {
  constructor(private readonly records: DocumentRecords) {}

  /** A call that names nothing means the conversation's own documents or, if it has none, those of the libraries. */
  async choose(
    { document_ids = [], library }: InputOf<typeof generateMindmap>,
    reach: Reach,
  ): Promise<Choice> {
    const narrowed = narrowLibraries(await this.records.libraries(reach), library);
    if (narrowed.refusal) return narrowed;
    const shared = narrowed.libraries.map(({ id }) => id);
    const own = reach.conversationId && !library ? [reach.conversationId] : [];

    if (document_ids.length > 0) {
      const { documents } = await this.records.find([...own, ...shared], {
        fileIds: document_ids.map(storable),
      });
      const known = new Set(documents.map(({ file_id }) => file_id));
      const unknown = document_ids.filter((id) => !known.has(id));
      if (unknown.length === 0) return withText(documents, null);
      const message = `There is no document with the id ${unknown.join(', ')}. list_documents gives the ids.`;
      return { refusal: toolError('unknown_documents', message, { unknown_ids: unknown }) };
    }

    for (const libraryIds of [own, shared]) {
      const documents = (await this.records.find(libraryIds)).documents.filter(({ stands_by }) => !stands_by);
      const [holder = null, another] = new Set(documents.map(({ library_id }) => library_id));
      if (documents.length > 0) return withText(documents, another ? null : holder);
    }
    const message = `${library ? 'The library has' : 'There are'} no documents. Upload one to get a mind map.`;
    return { refusal: toolError('no_documents', message) };
  }
}

function whyUnread({ filename, status, error }: FoundDocument): string {
  return status === 'failed' ? `${filename} could not be read (${error})` : `${filename} is still being read`;
}

/** Those that have text, with a note on those that don't. A file that is in two libraries counts once. */
function withText(documents: FoundDocument[], wholeLibrary: string | null): Choice {
  const keyOf = ({ sha256, file_id, filename }: FoundDocument): string => `${sha256 ?? file_id} ${filename}`;
  const readable = new Map<string, FoundDocument>();
  for (const document of documents)
    if (document.indexed && !readable.has(keyOf(document))) readable.set(keyOf(document), document);
  const unread = documents.filter((document) => !readable.has(keyOf(document)));
  const named = unread.slice(0, NAMED_AT_MOST);
  const more = unread.length > named.length ? [`${unread.length - named.length} more`] : [];
  const causes = [...named.map(whyUnread), ...more].join('; ');
  if (readable.size === 0) {
    const unfinished_documents = unread.filter(({ status }) => status !== 'failed').length;
    return { refusal: toolError('no_text', `There is no text to map: ${causes}.`, { unfinished_documents }) };
  }
  return {
    readable: [...readable.values()],
    wholeLibrary,
    note: causes && ` Left out: ${causes}.`,
    leftOut: named.map(({ filename }) => filename),
  };
}
