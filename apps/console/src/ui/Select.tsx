import { type ReactNode, useId } from 'react';

interface Props {
  label: string;
  /** What the empty value is called. */
  none: string;
  names: Iterable<string>;
  value: string;
  onChange: (value: string) => void;
}

/** A field for one of some names, or none. */
export function Select({ label, none, names, value, onChange }: Props): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} className="input" value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">{none}</option>
        {Array.from(names, (name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}
