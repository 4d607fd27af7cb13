import './calls.css';
import { type CallState, hasEnded, type ToolResult } from '@toolyard/client';
import { ChevronRight } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { cellText } from '../data/cells.js';
import { Code } from '../data/Code.js';
import { SqlActions } from '../sql/SqlActions.js';
import { Hints } from '../sql/SqlResult.js';
import { useText } from '../text/index.js';
import { lookup } from '../text/lookup.js';
import { ToolIcon } from '../tools/ToolIcon.js';
import { Boundary } from '../ui/Boundary.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice } from '../ui/feedback.js';
import { Approval } from './Approval.js';
import { CallStatus } from './CallStatus.js';
import { kindOf } from './kinds.js';
import type { Asked, CallProps } from './props.js';

export default memo(function CallCard({
  turnId,
  question,
  isFollowUp,
  ...props
}: CallProps & Asked & { turnId: string }): ReactNode {
  const t = useText();
  const { call } = props;
  const kind = kindOf(call.tool_name);
  const [toggled, setToggled] = useState<boolean>();
  const awaiting = call.status === 'awaiting_approval';
  const open = toggled ?? (awaiting || call.status === 'failed' || !!kind.open || !!props.origin);
  const { sql } = call.arguments;
  const source = kind.hasSource && (call.result?.source ?? call.arguments.source);
  const subject =
    (kind.subject && call.arguments[kind.subject]) || (open ? '' : (sql ?? call.result?.message));

  return (
    <div className="card call" data-status={call.status} data-tool={call.tool_name}>
      <button className="call-header" aria-expanded={open} onClick={() => setToggled(!open)}>
        <ToolIcon name={call.tool_name} />
        <strong className="truncate" title={call.tool_name}>
          {lookup(t.calls.names, call.tool_name) ?? call.tool_name}
        </strong>
        {typeof source === 'string' && (
          <span className="badge call-source" title={t.calls.source(source)}>
            <span className="truncate">{source}</span>
          </span>
        )}
        <span className="grow truncate muted">{cellText(subject)}</span>
        <CallStatus call={call} />
        <ChevronRight className="chevron" />
      </button>
      {!hasEnded(call) && !awaiting && call.progress && (
        <div className="row call-progress muted">
          <span className="grow">{call.progress.message}</span>
          {call.progress.fraction !== undefined && (
            <progress value={call.progress.fraction} aria-label={call.progress.message} />
          )}
        </div>
      )}
      {open && (
        <div className="call-body parts">
          {typeof sql === 'string' && <Code text={sql} language="sql" />}
          {typeof sql === 'string' && kind.isQuery && hasEnded(call) && (
            <SqlActions
              statement={{ sql, source: typeof source === 'string' ? source : null }}
              succeeded={call.status === 'completed'}
              question={question}
              isFollowUp={isFollowUp}
            />
          )}
          <Boundary>
            <kind.Result {...props} />
          </Boundary>
          {call.result?.status === 'error' && <Problem call={call} result={call.result} />}
          <Hints result={call.result} />
          {awaiting && <Approval call={call} turnId={turnId} />}
        </div>
      )}
    </div>
  );
});

function Problem({ call, result }: { call: CallState; result: ToolResult }): ReactNode {
  const t = useText();
  if (result.error !== 'denied')
    return (
      <Notice tone={call.status === 'failed' ? 'danger' : 'warning'}>
        <Explanation error={{ code: result.error, message: result.message }} />
      </Notice>
    );
  if (result.expired) return <Notice tone="warning">{t.approval.expired}</Notice>;
  // The message is worded for the model.
  const reason = /reason: ([^]*)/.exec(result.message)?.[1];
  return (
    <Notice tone="warning">
      {t.approval.denied} {reason && <q>{reason}</q>}
    </Notice>
  );
}
