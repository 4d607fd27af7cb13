/** For English: `1 row`, `1,200 rows`. */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
}

/** For Chinese, where the noun doesn't change. */
export function figure(n: number): string {
  return n.toLocaleString('zh');
}
