import { normalizeUnicode } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { asShownIn } from '../common/symbols.js';
import { apply, IDENTITY, type Matrix, multiply, type Point } from './geometry.js';

const NO_CHARACTER = /(?![\t\n\r])[\p{Cc}\p{Co}\p{Cn}\p{Cs}\uFFFD]/u;
/** Seldom written, but where the numbers of a Chinese font's glyphs fall. */
const RARE = /[\u1400-\u16FF\u2800-\u2DFF\u3400-\u4DFF\uA000-\uABFF]/;

/** What PDF.js knows of a font. */
export interface Font {
  name?: string;
  loadedName?: string;
  fontMatrix?: number[];
  bbox?: number[];
  vertical?: boolean;
  isType3Font?: boolean;
}

/** A glyph, or a step back in thousandths of the font's size. */
export type Shown = number | { unicode: string; width: number; isSpace: boolean; vmetric?: number[] };

export interface Letter {
  text: string;
  /** It is no character that text has. */
  isOdd: boolean;
  /** The start of its baseline. */
  origin: Point;
  /** One unit along the direction of writing. */
  along: Point;
  width: number;
  size: number;
  fontName: string;
  /** Chrome splits one typeface into many Type 3 fonts, so those count as one. */
  typeface: string;
}

/** The settings of text, which are saved and restored with the rest of the graphics state. */
export interface TextState {
  font: Font;
  fontSize: number;
  charSpacing: number;
  wordSpacing: number;
  stretch: number;
  leading: number;
  rise: number;
}

export const INITIAL_TEXT: TextState = {
  font: {},
  fontSize: 0,
  charSpacing: 0,
  wordSpacing: 0,
  stretch: 1,
  leading: 0,
  rise: 0,
};

/** The place at which the next letter is drawn. */
export class TextCursor {
  private line = IDENTITY;
  private place = IDENTITY;

  startAt(matrix: ArrayLike<number>): void {
    this.place = this.line = multiply(IDENTITY, matrix);
  }

  newLine(x: number, y: number): void {
    this.startAt(multiply(this.line, [1, 0, 0, 1, x, y]));
  }

  show(glyphs: Shown[], state: TextState, toPage: Matrix): Letter[] {
    const { font, fontSize, stretch } = state;
    const matrix = multiply(toPage, this.place);
    const [a, b, c, d] = matrix;
    const unit = fontSize * (font.fontMatrix?.[0] ?? 0.001);
    // Vertical writing runs down the text's y, and is read as a line that is turned.
    const [dx, dy] = font.vertical ? [0, -1] : [stretch, 0];
    const step: Point = [a * dx + c * dy, b * dx + d * dy];
    const scale = Math.hypot(...step) * Math.sign(fontSize);
    const along: Point = [step[0] / scale, step[1] / scale];
    const size = Math.abs((a * d - b * c) / Math.hypot(a, b)) * emOf(font, Math.abs(fontSize));
    const letters: Letter[] = [];
    let advance = 0;
    for (const glyph of glyphs) {
      if (typeof glyph === 'number') {
        advance += ((font.vertical ? glyph : -glyph) * fontSize) / 1000;
        continue;
      }
      const width = (font.vertical ? -(glyph.vmetric?.[0] ?? -1000) : glyph.width) * unit;
      const spacing = state.charSpacing + (glyph.isSpace ? state.wordSpacing : 0);
      const text = textOf(glyph.unicode, font);
      letters.push({
        text,
        isOdd: NO_CHARACTER.test(text) || RARE.test(text),
        typeface: font.isType3Font ? 'Type 3' : (font.loadedName ?? ''),
        origin: apply(matrix, advance * dx, advance * dy + state.rise),
        along,
        // Letters that are spaced out a little are still one word.
        width: (width + Math.min(state.charSpacing, Math.abs(width) / 2)) * scale,
        size,
        fontName: font.loadedName ?? '',
      });
      advance += width + (font.vertical ? -spacing : spacing);
    }
    this.place = multiply(this.place, [1, 0, 0, 1, advance * dx, advance * dy]);
    return letters;
  }
}

/** TeX's bitmap fonts have their size in their glyphs, and none in the setting. */
function emOf(
  { isType3Font, bbox: [, bottom = 0, , top = 0] = [], fontMatrix }: Font,
  fontSize: number,
): number {
  const height = Math.abs((top - bottom) * (fontMatrix?.[3] ?? 0));
  return isType3Font && height > 3 ? fontSize * height : fontSize;
}

/** A symbol font's glyph often has only a private code. */
function textOf(unicode: string, { name = '' }: Font): string {
  if (unicode < '\u0080') return unicode;
  if (!/^[\uF021-\uF0FF]$/.test(unicode)) return String(normalizeUnicode(unicode));
  const [, family = '', number] = /(Symbol|Webdings|Wingdings)[- ]?([23])?/i.exec(name) ?? [];
  return asShownIn(number ? `${family} ${number}` : family, unicode);
}
