import type { ReactNode } from 'react';
import { Explanation } from '../ui/Explanation.js';
import { Notice } from '../ui/feedback.js';

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <Explanation error={{ code: 'source_warning', message: warnings.join('\n') }} />
    </Notice>
  );
}
