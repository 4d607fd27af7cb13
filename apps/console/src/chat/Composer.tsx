import './composer.css';
import { ArrowUp, Paperclip, Square, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode } from 'react';
import { AgentSelect } from '../agents/AgentSelect.js';
import { askOptions, useAgentChoice } from '../agents/choice.js';
import { DocumentCount } from '../documents/DocumentCount.js';
import { useAction } from '../state/actions.js';
import { useModels } from '../state/queries.js';
import { api } from '../state/session.js';
import { useStore } from '../state/store.js';
import { refreshHere } from '../state/topics.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { chooseFiles } from '../ui/files.js';
import { IconButton } from '../ui/IconButton.js';
import { ask } from './ask.js';
import { attach } from './attach.js';
import { Choices } from './Choices.js';
import { addToDraft, draftOf, takeDraft } from './drafts.js';
import type { Thread } from './thread.js';

/** Safari ends a composition before the Enter that confirms it, and marks that key only by this code. */
const IME_KEY_CODE = 229;
const hasKeyboard = matchMedia('(pointer: fine)').matches;

export function Composer({ thread, activeTurnId }: { thread?: Thread; activeTurnId?: string }): ReactNode {
  const t = useText();
  const models = useModels();
  const choice = useAgentChoice(thread);
  const mayImport = useMay('table.write');
  const draft = draftOf(thread?.id);
  const { text, images } = useStore(draft);
  const { busy, run } = useAction();
  const canSend = text.trim() !== '' && !busy;

  const send = async (): Promise<void> => {
    const query = [text.trim(), ...images.map((url) => `![](${url})`)].join('\n');
    const sent = takeDraft(thread?.id);
    try {
      await ask(thread, query, askOptions(choice, models));
    } catch (error) {
      addToDraft(thread?.id, sent);
      refreshHere('agents');
      throw error;
    }
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const composing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key !== 'Enter' || event.shiftKey || composing) return;
    event.preventDefault();
    if (canSend) run(send);
  };

  return (
    <div className="composer">
      <div className="row wrap attachments">
        <AgentSelect choice={choice} />
        {thread && <DocumentCount conversationId={thread.id} />}
        {images.map((url) => (
          <div key={url} className="thumbnail">
            <img src={url} alt={t.chat.image} />
            <IconButton
              icon={X}
              label={t.common.deleteNamed(t.chat.image)}
              onClick={() => draft.set({ text, images: images.filter((each) => each !== url) })}
            />
          </div>
        ))}
      </div>
      {/* The hidden copy of the text gives the field its height. */}
      <div className="message-field" data-text={`${text} `}>
        <textarea
          rows={1}
          aria-label={t.chat.message}
          placeholder={t.chat.placeholder}
          autoFocus={hasKeyboard}
          value={text}
          onChange={(event) => draft.set({ text: event.target.value, images })}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData }) => {
            // Cells copied from a spreadsheet come with a picture of themselves.
            if (!clipboardData.types.includes('text/plain')) attach(thread, [...clipboardData.files]);
          }}
        />
      </div>
      <div className="row">
        <IconButton
          icon={Paperclip}
          label={mayImport ? t.chat.attach : t.chat.attachToRead}
          onClick={() => chooseFiles((files) => attach(thread, files))}
        />
        <Choices models={models} choice={choice} />
        {activeTurnId && (
          <IconButton
            className="stop"
            icon={Square}
            label={t.chat.stop}
            onClick={() => run(() => api.turns.cancel(activeTurnId))}
          />
        )}
        <IconButton
          className="primary"
          icon={ArrowUp}
          label={t.chat.send}
          disabled={!canSend}
          onClick={() => run(send)}
        />
      </div>
    </div>
  );
}
