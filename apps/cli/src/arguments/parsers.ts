import { InvalidArgumentError } from 'commander';
import { ROLE_NAMES } from '../roles.js';

export function parseRoles(list: string, earlier: string[] = []): string[] {
  const names = list.split(',').map((name) => name.trim());
  if (names.every((name) => ROLE_NAMES.includes(name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`Choose from ${ROLE_NAMES.join(', ')}.`);
}

export function parseList(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(',').flatMap((item) => item.trim() || [])];
}

export function parseName(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('Expected a name.');
}

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function parseWhole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number.');
}

/** A number above 1 can only be a percentage. */
export function parseShare(text: string): number {
  const [, digits, mark] = /^(\d*\.?\d+)\s*(%)?$/.exec(text.trim()) ?? [];
  const number = Number(digits);
  if (number <= 100) return mark || number > 1 ? number / 100 : number;
  throw new InvalidArgumentError('Expected a share, such as 0.9 or 90%.');
}
