import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { getDocument, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { UnreadableDocument } from '../limits.js';

export type Pdf = PDFDocumentProxy;

/** For reading text. Decoding a photograph takes far longer than reading a page, and only its place is needed. */
export const MAX_DECODED_PIXELS = 10_000;

const PDFJS = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));

/** Pictures of more than `maxImageSize` pixels are left out. */
export async function openPdf(bytes: Uint8Array, maxImageSize: number, verbosity = 0): Promise<Pdf> {
  try {
    return await getDocument({
      // pdf.js rejects a Buffer, and empties the array that it is given.
      data: new Uint8Array(bytes),
      // Without these, Chinese fonts give empty pages and JPEG 2000 pictures blank ones.
      cMapUrl: `${PDFJS}/cmaps/`,
      wasmUrl: `${PDFJS}/wasm/`,
      standardFontDataUrl: `${PDFJS}/standard_fonts/`,
      maxImageSize,
      isEvalSupported: false,
      verbosity,
    }).promise;
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'PasswordException') throw error;
    throw new UnreadableDocument(
      'The PDF is protected by a password. Save a copy without one, and upload that.',
    );
  }
}
