import { getDocument, GlobalWorkerOptions, type PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { locate } from './locate.js';
import { type Box, canvasFor, type Pages } from './pages.js';

GlobalWorkerOptions.workerSrc = new URL('pdfjs-dist/legacy/build/pdf.worker.min.mjs', import.meta.url).href;

/** Chinese fonts' character maps, the standard fonts, and the decoders of scans. Each is fetched when a page needs it. */
const DATA_URLS = import.meta.glob<string>(
  '../../../../node_modules/pdfjs-dist/{cmaps,standard_fonts,wasm}/*.{bcmap,pfb,ttf,wasm}',
  {
    query: '?url',
    import: 'default',
    eager: true,
    exhaustive: true,
  },
);

/** pdf.js expects these files in folders, but the build puts a hash in each name. */
class BinaryDataFactory {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const [, url] = Object.entries(DATA_URLS).find(([path]) => path.endsWith(`/${filename}`)) ?? [];
    const response = url && (await fetch(url));
    if (!response || !response.ok) throw new Error(`${filename} could not be loaded.`);
    return new Uint8Array(await response.arrayBuffer());
  }
}

export async function openPdf(file: Blob): Promise<Pages> {
  const task = getDocument({
    data: await file.arrayBuffer(),
    BinaryDataFactory,
    useWorkerFetch: false,
    isEvalSupported: false,
    verbosity: 0,
  });
  const close = (): void => void task.destroy();
  const pdf = await task.promise.catch((error: unknown) => {
    close();
    throw error;
  });
  return {
    count: pdf.numPages,
    async draw(number, width, sentences) {
      const page = await pdf.getPage(number);
      const shape = page.getViewport({ scale: 1 });
      const picture = canvasFor(shape, width);
      await page.render({
        canvas: picture,
        viewport: page.getViewport({ scale: picture.width / shape.width }),
      }).promise;
      return { picture, boxes: await boxesOf(page, sentences) };
    },
    close,
  };
}

async function boxesOf(page: PDFPageProxy, sentences: string[]): Promise<Box[]> {
  const viewport = page.getViewport({ scale: 1 });
  const items = (await page.getTextContent()).items.filter((item) => 'str' in item);
  const measure = document.createElement('canvas').getContext('2d');
  const widthOf = (text: string): number => measure?.measureText(text).width ?? text.length;

  return locate(
    items.map(({ str }) => str),
    sentences,
  ).flatMap(({ piece, start, end }) => {
    const item = items[piece];
    if (!item) return [];
    const { str, width, height, transform } = item;
    const [a = 1, b = 0, , , x = 0, y = 0]: number[] = transform;
    const [cos, sin] = [a / Math.hypot(a, b), b / Math.hypot(a, b)];
    // A piece tells only its whole width, so a place within it is estimated in another font.
    const corner = (index: number, rise: number): number[] => {
      const along = (width * widthOf(str.slice(0, index))) / widthOf(str);
      return viewport.convertToViewportPoint(x + along * cos - rise * sin, y + along * sin + rise * cos);
    };
    const [x1 = 0, y1 = 0] = corner(start, -0.25 * height);
    const [x2 = 0, y2 = 0] = corner(end, 0.95 * height);
    return {
      left: Math.min(x1, x2) / viewport.width,
      top: Math.min(y1, y2) / viewport.height,
      width: Math.abs(x2 - x1) / viewport.width,
      height: Math.abs(y2 - y1) / viewport.height,
    };
  });
}
