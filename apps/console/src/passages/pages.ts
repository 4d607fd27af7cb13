/** A rectangle, in fractions of its page. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** An original as pictures. It is only ever drawn on a canvas, so nothing in it can run. */
export interface Pages {
  count: number;
  /** Gives the page, `width` pixels wide, and where these sentences stand on it. */
  draw(
    page: number,
    width: number,
    sentences: string[],
  ): Promise<{ picture: HTMLCanvasElement; boxes: Box[] }>;
  close(): void;
}

/** Safari draws nothing on a larger canvas. */
const MAX_PIXELS = 16_000_000;

/** A canvas of this shape, as wide as wanted if it can be. */
export function canvasFor(shape: { width: number; height: number }, wanted: number): HTMLCanvasElement {
  const ratio = shape.height / shape.width;
  const width = Math.floor(Math.min(wanted, Math.sqrt(MAX_PIXELS / ratio)));
  return Object.assign(document.createElement('canvas'), { width, height: Math.floor(width * ratio) });
}

export async function openPicture(file: Blob): Promise<Pages> {
  const bitmap = await createImageBitmap(file);
  return {
    count: 1,
    draw(_page, width) {
      const picture = canvasFor(bitmap, width);
      picture.getContext('2d')?.drawImage(bitmap, 0, 0, picture.width, picture.height);
      return Promise.resolve({ picture, boxes: [] });
    },
    close: () => bitmap.close(),
  };
}
