import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/IconButton.js';

interface Props {
  /** From 1. */
  value: number;
  count: number;
  words: { previous: string; next: string; place: (value: number, count: number) => string };
  onChange: (value: number) => void;
}

export function Pager({ value, count, words, onChange }: Props): ReactNode {
  if (count < 2) return null;
  return (
    <div className="row pager">
      <IconButton
        icon={ChevronLeft}
        label={words.previous}
        disabled={value <= 1}
        onClick={() => onChange(value - 1)}
      />
      <span className="eyebrow" role="status">
        {words.place(value, count)}
      </span>
      <IconButton
        icon={ChevronRight}
        label={words.next}
        disabled={value >= count}
        onClick={() => onChange(value + 1)}
      />
    </div>
  );
}
