import type { Rating, TurnState } from '@toolyard/client';
import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { Thread } from '../chat/thread.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { IconButton } from '../ui/IconButton.js';

const FeedbackDialog = lazy(() => import('./FeedbackDialog.js'));

export const THUMBS = { up: ThumbsUp, down: ThumbsDown };

/** A click sends nothing yet: feedback shares the turn, and the dialog says so first. */
export function Thumbs({ thread, turn }: { thread: Thread; turn: TurnState }): ReactNode {
  const t = useText();
  const [rating, setRating] = useState<Rating>();
  return (
    <>
      {(['up', 'down'] as const).map((each) => (
        <IconButton
          key={each}
          icon={THUMBS[each]}
          label={t.feedback.ratings[each]}
          aria-pressed={turn.feedback?.rating === each}
          onClick={() => setRating(each)}
        />
      ))}
      {rating && (
        <Boundary>
          <Suspense>
            <FeedbackDialog
              thread={thread}
              turn={turn}
              rating={rating}
              onClose={() => setRating(undefined)}
            />
          </Suspense>
        </Boundary>
      )}
    </>
  );
}
