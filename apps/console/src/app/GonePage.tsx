import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useText } from '../text/index.js';
import { Empty } from '../ui/feedback.js';
import { PageHeader } from './PageHeader.js';

interface Props {
  icon: LucideIcon;
  words: { title: string; gone: string; all: string };
  /** The link to the list that it was in. */
  list: string;
}

export function GonePage({ icon, words, list }: Props): ReactNode {
  return (
    <>
      <PageHeader title={words.title} />
      <Empty icon={icon} title={words.gone} hint={useText().common.goneHint}>
        <a className="button" href={list}>
          {words.all}
        </a>
      </Empty>
    </>
  );
}
