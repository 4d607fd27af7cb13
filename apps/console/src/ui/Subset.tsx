import './subset.css';
import { type ReactNode, useState } from 'react';
import { useText } from '../text/index.js';
import { matches, SearchField } from './SearchField.js';
import { Segmented } from './Segmented.js';

const SEARCHED_FROM = 13;

export interface Option {
  value: string;
  label: string;
  fact?: string;
}

interface Props {
  label: string;
  /** Says what choosing all of them means. */
  allHint: string;
  options: Option[];
  /** Null for all, those that come later included. */
  value: string[] | null;
  onChange: (value: string[] | null) => void;
}

export function Subset({ label, allHint, options, value, onChange }: Props): ReactNode {
  const t = useText();
  // So that a look at All doesn't lose the ticks.
  const [earlier, setEarlier] = useState<string[]>([]);
  const choose = (scope: 'all' | 'some'): void => {
    if (value) setEarlier(value);
    onChange(scope === 'all' ? null : (value ?? earlier));
  };

  return (
    <fieldset className="subset" aria-label={label}>
      <div className="row">
        <strong className="grow">{label}</strong>
        <Segmented
          label={label}
          value={value ? 'some' : 'all'}
          options={[
            { value: 'all', label: t.subset.all },
            { value: 'some', label: t.subset.some },
          ]}
          onChange={choose}
        />
      </div>
      {value ? (
        <Ticks options={options} value={value} onChange={onChange} />
      ) : (
        <p className="muted">{allHint}</p>
      )}
    </fieldset>
  );
}

function Ticks({
  options,
  value,
  onChange,
}: Pick<Props, 'options' | 'onChange'> & { value: string[] }): ReactNode {
  const t = useText();
  const [typed, setTyped] = useState('');
  const chosen = new Set(value);
  const shown = options.filter(({ label }) => matches(typed, label));
  const tick = (some: Option[], ticked: boolean): void => {
    const changed = new Set(some.map((each) => each.value));
    const others = value.filter((each) => !changed.has(each));
    onChange(ticked ? [...others, ...changed] : others);
  };

  return (
    <>
      {options.length >= SEARCHED_FROM && (
        <SearchField label={t.subset.search} value={typed} onChange={setTyped} />
      )}
      {shown.length > 0 && (
        <div className="ticks">
          {shown.map((option) => (
            <label key={option.value} className="row">
              <input
                type="checkbox"
                checked={chosen.has(option.value)}
                onChange={({ target }) => tick([option], target.checked)}
              />
              <span className="grow">{option.label}</span>
              <span className="eyebrow">{option.fact}</span>
            </label>
          ))}
        </div>
      )}
      <div className="row">
        <span className="grow muted" role="status">
          {t.subset.count(options.filter((each) => chosen.has(each.value)).length, options.length)}
        </span>
        {shown.length > 2 &&
          [true, false].map((ticked) => (
            <button
              key={String(ticked)}
              type="button"
              className="button quiet"
              onClick={() => tick(shown, ticked)}
            >
              {ticked ? t.subset.tick : t.subset.clear}
            </button>
          ))}
      </div>
    </>
  );
}
