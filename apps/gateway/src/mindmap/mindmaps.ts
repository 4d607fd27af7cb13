import { Injectable } from '@nestjs/common';
import { Mindmap } from '@toolyard/contracts';
import { Database, IsoTime, statement } from '@toolyard/store';

const LATEST = statement(
  'SELECT content AS mindmap_content, document_names, truncated, warning, updated_at FROM mindmaps WHERE conversation_id = $1',
  Mindmap.extend({ updated_at: IsoTime }),
);

@Injectable()
export class Mindmaps {
  constructor(private readonly database: Database) {}

  async latest(conversationId: string): Promise<Mindmap> {
    const map = await this.database.first(LATEST, [conversationId]);
    return (
      map ?? { mindmap_content: null, document_names: [], truncated: false, warning: null, updated_at: null }
    );
  }
}
