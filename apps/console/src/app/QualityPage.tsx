import { Lock } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { links, type QualityRoute } from '../state/route.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { Empty } from '../ui/feedback.js';
import { Tabs } from '../ui/Tabs.js';
import { PageHeader } from './PageHeader.js';

const ReviewQueue = lazy(() => import('../feedback/ReviewQueue.js'));
const EvaluationList = lazy(() => import('../evaluations/EvaluationList.js'));
const Comparison = lazy(() => import('../evaluations/Comparison.js'));

/** Where editors learn how good the answers are. */
export default function QualityPage({ tab, runs }: QualityRoute): ReactNode {
  const t = useText();
  const may = useMay(tab === 'feedback' ? 'feedback.review' : 'evaluation.manage');
  const evaluations = runs.length > 0 ? <Comparison ids={runs} /> : <EvaluationList />;
  return (
    <>
      <PageHeader title={t.quality.title}>
        {may && <Tabs tabs={['feedback', 'evaluations']} current={tab} linkOf={(each) => links[each]} />}
      </PageHeader>
      {may ? (
        <Boundary key={tab}>{tab === 'feedback' ? <ReviewQueue /> : evaluations}</Boundary>
      ) : (
        <Empty icon={Lock} title={t.quality.forEditors} hint={t.quality.forEditorsHint} />
      )}
    </>
  );
}
