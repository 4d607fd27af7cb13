export * from './workspace-data.js';
