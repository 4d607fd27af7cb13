import { loadImage } from '@napi-rs/canvas';
import { OPS, type PDFPageProxy, type RenderTask, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { areaOf, type Box, boxOf, type Matrix } from '../extraction/pdf/geometry.js';
import { MAX_DECODED_PIXELS, openPdf, type Pdf } from '../extraction/pdf/open.js';
import { readPage } from '../extraction/pdf/page.js';
import { type ScanPlan, scanPlanOf } from '../extraction/pdf/scan-plan.js';
import { isPicture } from '../extraction/signatures.js';
import { Bitmap, whiteCanvas, WORKING_PIXELS } from './bitmap.js';
import { MAX_PIXELS } from './scan.js';

const DOTS_PER_POINT = 300 / 72;
/** PDF.js leaves out what it cannot decode, and only warns. */
const LEFT_OUT = /Unable to decode|exceeded maximum|dimensions are missing|ignoring XObject|Invalid stream/;

type PageViewport = ReturnType<PDFPageProxy['getViewport']>;

export interface Picture {
  bitmap: Bitmap;
  /** A part of the page is missing from it. */
  isDamaged: boolean;
}

/** The pictures of a file's pages. */
export interface Pages {
  picture(page: number): Promise<Picture>;
  close(): Promise<void>;
}

export async function openPages(bytes: Uint8Array): Promise<Pages> {
  if (isPicture(bytes)) return { picture: () => decode(bytes), close: () => Promise.resolve() };
  const pdf = await openPdf(bytes, MAX_PIXELS, VerbosityLevel.WARNINGS);
  // Opened again as it is for its text, so that a page gets the same plan, and no picture is decoded twice.
  let forText: Pdf | undefined;
  const planOf = async (page: number): Promise<ScanPlan | undefined> =>
    scanPlanOf(
      await readPage((forText ??= await openPdf(bytes, MAX_DECODED_PIXELS, VerbosityLevel.WARNINGS)), page),
    );
  return {
    picture: (page) => render(pdf, page, planOf),
    close: async () => {
      await Promise.all([pdf.destroy(), forText?.destroy()]);
    },
  };
}

/** The decoder applies a photograph's EXIF orientation. */
async function decode(bytes: Uint8Array): Promise<Picture> {
  const image = await loadImage(bytes);
  const scale = Math.min(1, Math.sqrt(WORKING_PIXELS / (image.width * image.height)));
  const [canvas, context] = whiteCanvas(image.width * scale, image.height * scale);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return { bitmap: Bitmap.of(canvas), isDamaged: false };
}

/** Without the text that the page holds as text: that is known exactly, and as a watermark it would be in the way. */
async function render(
  pdf: Pdf,
  number: number,
  planOf: (page: number) => Promise<ScanPlan | undefined>,
): Promise<Picture> {
  const page = await pdf.getPage(number);
  const hasText = (await page.getTextContent()).items.some((item) => 'str' in item && item.str.trim());
  const plan = hasText ? await planOf(number) : undefined;
  const hidesText = hasText && plan?.part !== 'unmapped';
  const frame = plan?.part === 'pictures' ? plan.frame : boxOf(page.view);
  const scale = Math.min(DOTS_PER_POINT, Math.sqrt(WORKING_PIXELS / areaOf(frame)) / page.userUnit);
  const shown = areaIn(page.getViewport({ scale }), frame);
  const viewport = page.getViewport({ scale, offsetX: -shown[0], offsetY: -shown[1] });
  const [canvas, context] = whiteCanvas(shown[2], shown[3]);
  // PDF.js would enlarge a coarse scan into square pixels.
  Object.defineProperty(context, 'imageSmoothingEnabled', { get: () => true, set: () => {} });

  const { warn } = console;
  let isDamaged = false;
  console.warn = (message) => void (isDamaged ||= LEFT_OUT.test(String(message)));
  try {
    const task: RenderTask = page.render({
      canvas: canvas as never,
      viewport,
      operationsFilter: (index) => !hidesText || operatorsOf(task)[index] !== OPS.showText,
    });
    await task.promise;
    if (plan?.part !== 'pictures') return { bitmap: Bitmap.of(canvas), isDamaged };
    const [pictures, pen] = whiteCanvas(canvas.width, canvas.height);
    for (const area of plan.pictures.map((box) => areaIn(viewport, box)))
      pen.drawImage(canvas, ...area, ...area);
    return { bitmap: Bitmap.of(pictures), isDamaged };
  } finally {
    console.warn = warn;
    page.cleanup();
    await pdf.cleanup();
  }
}

function areaIn(viewport: PageViewport, box: Box): [x: number, y: number, width: number, height: number] {
  const { left, bottom, right, top } = boxOf(
    [box.left, box.bottom, box.right, box.top],
    viewport.transform as Matrix,
  );
  return [Math.round(left), Math.round(bottom), Math.round(right - left), Math.round(top - bottom)];
}

/** The filter is given only an index into this private list. The public one is numbered otherwise, and decodes each picture again. */
function operatorsOf(task: RenderTask): number[] {
  const inner: unknown = Reflect.get(task, '_internalRenderTask');
  return (inner as { operatorList: { fnArray: number[] } }).operatorList.fnArray;
}
