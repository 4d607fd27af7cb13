import { imageMeta } from 'image-meta';
import { MAX_PIXELS } from '../ocr/scan.js';
import type { Extracted } from './block.js';
import { UnreadableDocument } from './limits.js';
import { layOut } from './pdf/layout.js';
import { type Scans, withScans } from './pdf/scans.js';
import { isCutOff } from './signatures.js';

/** A PNG or a JPEG is a scan of one page. It is not decoded here. */
export function readPicture(bytes: Uint8Array, scans: Scans): Extracted {
  const { width, height } = imageMeta(bytes);
  if (width * height > MAX_PIXELS) {
    throw new UnreadableDocument(
      `The picture is too large: it has ${width} × ${height} pixels, and the limit is ${MAX_PIXELS / 1e6} million. Scale it down.`,
    );
  }
  if (isCutOff(bytes)) throw new UnreadableDocument('The picture is damaged: its end is missing.');
  const lines = withScans([[]], new Map([[1, { part: 'page' }]]), scans);
  return { blocks: layOut(lines, []), pages: 1, scannedPages: [1] };
}
