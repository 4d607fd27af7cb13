import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';

const TYPING_PAUSE_MS = 200;

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchField({ label, value, onChange }: Props): ReactNode {
  return (
    <div className="search">
      <Search />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={({ target }) => onChange(target.value)}
        // In a form, Enter would submit it.
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />
    </div>
  );
}

/** What was typed, once typing has paused. For a search that asks the server. */
export function usePaused(typed: string): string {
  const [search, setSearch] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return search;
}

export function matches(typed: string, ...texts: (string | null | undefined)[]): boolean {
  const wanted = typed.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}
