import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createWorker, OEM, PSM, type Worker } from 'tesseract.js';
import { around, Bitmap, heightOf, widthOf } from './bitmap.js';
import type { Rect } from './scan.js';
import { sum } from './statistics.js';

/** The build puts them there. Without a folder, Tesseract would download them. */
const LANGUAGES = join(
  dirname(createRequire(import.meta.url).resolve('toolyard/package.json')),
  'dist/ocr-languages',
);

const LAYOUTS = { page: PSM.AUTO, block: PSM.SINGLE_BLOCK };
/** Confidences, of 100. */
const [LEGIBLE, SURE] = [60, 85];
/** In pixels: the paper around a line that is read alone. */
const MARGIN = 16;

export interface Word extends Rect {
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

/** Tesseract, for English and Simplified Chinese. */
export class Engine {
  private chineseOnly?: Promise<Worker>;

  private constructor(private readonly worker: Worker) {}

  static async start(): Promise<Engine> {
    // English comes first: the other order reads it worse.
    return new Engine(await startWorker('eng+chi_sim'));
  }

  /** The words of each line. A `page` may have columns and pictures; a `block` is one line under another. */
  async read(picture: Bitmap, layout: keyof typeof LAYOUTS): Promise<Word[][]> {
    const lines = await linesIn(this.worker, picture, LAYOUTS[layout]);
    const hasChinese = chineseIn(lines.flat().filter(({ confidence }) => confidence >= SURE)) > 1;
    for (const [i, line] of lines.entries()) {
      const hasDoubtfulLetters = line.some(
        ({ text, confidence }) => /[a-z]/i.test(text) && confidence < SURE,
      );
      if (hasDoubtfulLetters && (hasChinese || certaintyOf(line) < LEGIBLE))
        lines[i] = await this.asChinese(picture, line);
    }
    return lines;
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
    await (await this.chineseOnly)?.terminate();
  }

  /** Tesseract picks a language by a run's worst character, so one rare character turns a Chinese line into capitals. */
  private async asChinese(picture: Bitmap, line: Word[]): Promise<Word[]> {
    const area = around(line);
    const strip = new Bitmap(widthOf(area) + 2 * MARGIN, heightOf(area) + 2 * MARGIN);
    strip.paste(picture.cropped(area), MARGIN, MARGIN);
    const worker = await (this.chineseOnly ??= startWorker('chi_sim'));
    const words = (await linesIn(worker, strip, PSM.SINGLE_LINE)).flat();
    const isBetter =
      chineseIn(words) > chineseIn(line) + 1 && certaintyOf(words) > Math.max(LEGIBLE, certaintyOf(line));
    if (!isBetter) return line;
    const [x, y] = [area.left - MARGIN, area.top - MARGIN];
    return words.map(({ left, top, right, bottom, ...word }) => ({
      ...word,
      left: left + x,
      top: top + y,
      right: right + x,
      bottom: bottom + y,
    }));
  }
}

function startWorker(languages: string): Promise<Worker> {
  return new Promise((resolve, reject) => {
    // A failure to load reaches only `errorHandler`.
    createWorker(languages, OEM.LSTM_ONLY, { langPath: LANGUAGES, cacheMethod: 'none', errorHandler: reject })
      .then(async (worker) => {
        await worker.setParameters({ user_defined_dpi: '300' });
        resolve(worker);
      })
      .catch(reject);
  });
}

async function linesIn(worker: Worker, picture: Bitmap, mode: PSM): Promise<Word[][]> {
  await worker.setParameters({ tessedit_pageseg_mode: mode });
  const { data } = await worker.recognize(picture.toPgm(), {}, { text: false, blocks: true });
  return (data.blocks ?? [])
    .flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines))
    .map(({ words }) =>
      words
        .filter(({ text }) => text.trim())
        .map(({ text, confidence, bbox }) => ({
          text,
          confidence,
          left: bbox.x0,
          top: bbox.y0,
          right: bbox.x1,
          bottom: bbox.y1,
        })),
    )
    .filter((words) => words.length > 0);
}

function chineseIn(words: Word[]): number {
  return sum(words, ({ text }) => text.match(/\p{sc=Han}/gu)?.length ?? 0);
}

/** The mean confidence of the characters. */
export function certaintyOf(words: Word[]): number {
  return (
    sum(words, ({ text, confidence }) => text.length * confidence) /
    (sum(words, ({ text }) => text.length) || 1)
  );
}
