import { useState } from 'react';

interface Edits<Values> {
  values: Values;
  /** Only these are saved, so that what another member changed meanwhile stays. */
  changes: Partial<Values>;
  edit: <Name extends keyof Values>(name: Name) => (value: Values[Name]) => void;
}

/** A form's values: what the user has edited, over what is stored. */
export function useEdits<Values extends object>(stored: Values): Edits<Values> {
  const [changes, setChanges] = useState<Partial<Values>>({});
  return {
    values: { ...stored, ...changes },
    changes,
    edit: (name) => (value) => setChanges((before) => ({ ...before, [name]: value })),
  };
}
