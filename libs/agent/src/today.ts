import { LRUCache } from 'lru-cache';

export interface Day {
  weekday: string;
  /** As 2026-03-01. */
  date: string;
}

/** Days change on the minute in every zone, and formatting one costs more than the rest of a prompt. */
const days = new LRUCache<string, Day>({ max: 1000 });

export function dayIn(now: Date, timeZone: string): Day {
  const key = `${timeZone} ${Math.floor(now.getTime() / 60_000)}`;
  let found = days.get(key);
  if (!found) {
    const format = { timeZone, weekday: 'long', year: 'numeric', month: '2-digit', day: '2-digit' } as const;
    const parts = new Intl.DateTimeFormat('en', format).formatToParts(now);
    const {
      weekday = '',
      year,
      month,
      day,
    } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
    days.set(key, (found = { weekday, date: `${year}-${month}-${day}` }));
  }
  return found;
}
