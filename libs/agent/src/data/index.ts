export * from './data-index.js';
export * from './describe-data.js';
export { shownValues, sqlName, sqlTableName } from './describe-table.js';
export * from './infer-joins.js';
export { EMBEDDED_CHARS, textsToEmbed } from './meaning.js';
export * from './query-index.js';
export { KnownQuery, needsOf } from './query-needs.js';
export * from './search-tables.js';
export type { KnownTerm } from './term-index.js';
