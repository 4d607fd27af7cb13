import { z } from 'zod';
import type { Extracted } from '../block.js';
import { checkPageCount, checkTextLength, type Limits } from '../limits.js';
import { type Bookmark, layOut } from './layout.js';
import type { Line } from './lines.js';
import { MAX_DECODED_PIXELS, openPdf, type Pdf } from './open.js';
import { readPage } from './page.js';
import { type ScanPlan, scanPlanOf } from './scan-plan.js';
import { type Scans, withScans } from './scans.js';

type Outline = Awaited<ReturnType<Pdf['getOutline']>>;

const MAX_OUTLINE_DEPTH = 5;
/** It names its page by reference, or by index. */
const Destination = z.tuple(
  [z.union([z.object({ num: z.number(), gen: z.number() }), z.int()])],
  z.unknown(),
);

export async function readPdf(bytes: Uint8Array, limits: Limits, scans: Scans): Promise<Extracted> {
  const pdf = await openPdf(bytes, MAX_DECODED_PIXELS);
  try {
    checkPageCount(pdf.numPages, limits);
    const pages: Line[][] = [];
    const plans = new Map<number, ScanPlan>();
    const garbledPages: number[] = [];
    let characters = 0;
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await readPage(pdf, number);
      for (const { text } of page.lines) characters += text.length;
      checkTextLength(characters, limits);
      pages.push(page.lines);
      const plan = scanPlanOf(page);
      if (plan) plans.set(number, plan);
      if (page.unmappedShare > 0 && plan?.part !== 'unmapped') garbledPages.push(number);
    }
    const bookmarks = await bookmarksOf(pdf, await pdf.getOutline(), 1);
    return {
      blocks: layOut(withScans(pages, plans, scans), bookmarks),
      pages: pdf.numPages,
      scannedPages: [...plans.keys()],
      garbledPages,
    };
  } finally {
    await pdf.destroy();
  }
}

async function bookmarksOf(pdf: Pdf, outline: Outline | null, level: number): Promise<Bookmark[]> {
  const bookmarks: Bookmark[] = [];
  for (const { title, dest, items } of outline ?? []) {
    // A bookmark may point to a page that was since removed.
    const index = await pageIndexOf(pdf, dest).catch(() => undefined);
    if (index !== undefined) bookmarks.push({ title, level, page: index + 1 });
    if (level < MAX_OUTLINE_DEPTH) bookmarks.push(...(await bookmarksOf(pdf, items, level + 1)));
  }
  return bookmarks;
}

async function pageIndexOf(pdf: Pdf, dest: unknown): Promise<number> {
  const [page] = Destination.parse(typeof dest === 'string' ? await pdf.getDestination(dest) : dest);
  return typeof page === 'number' ? page : pdf.getPageIndex(page);
}
