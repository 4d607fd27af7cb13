export * from './chunks.js';
export * from './document-records.js';
export * from './document-store.module.js';
export * from './graph-view.js';
export * from './library-locks.js';
export * from './named-library.js';
export * from './reach.js';
export * from './snapshots.js';
