/**
 * Recorded with each index. Raise it when the same file would now give other passages, terms or entities: after a change
 * to extraction, OCR, chunking, or the rules that find terms and names. Stored documents are then read again.
 */
export const READER_VERSION = 3;
