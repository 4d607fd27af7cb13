import { browserStore, savedStore } from './saved.js';

export type Theme = 'light' | 'dark';
export type Language = 'en' | 'zh';

export const theme = browserStore<Theme>('theme', (saved) => {
  if (saved === 'light' || saved === 'dark') return saved;
  return matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
});

export const language = browserStore<Language>('language', (saved) =>
  (saved ?? navigator.language).startsWith('zh') ? 'zh' : 'en',
);

export const mode = savedStore('mode', (saved) => (saved === 'simple' ? 'simple' : 'agent'));

/** Empty for the server's default. */
export const model = savedStore('model', (saved) => saved ?? '');

/** For today's date and for SQL, so that a statement gives the same rows in a turn and by itself. */
export function timezone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}
