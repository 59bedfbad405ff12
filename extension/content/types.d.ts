/** A kind of element that shows pictures. */
interface Surface {
  selector: string;
  /** A matching element has entered the page, or come to match. It has not been painted since. */
  found(element: Element): void;
}

type Root = Document | ShadowRoot;

/** Judges what an element shows. It may reject once the signal is aborted. */
type Job = (signal: AbortSignal) => Promise<Verdict>;

type Drawable = HTMLImageElement | HTMLVideoElement | HTMLCanvasElement | ImageBitmap;

interface Box extends Size {
  x: number;
  y: number;
}

/** CSS properties, named as in a keyframe. */
type Style = Record<string, string>;

/** A picture that has been drawn on a canvas. */
interface Placed {
  /** On the canvas. */
  box: Box;
  /** If it was drawn from a file. */
  address?: string;
  /** The part of the file, if it was not all of it. */
  crop?: Box;
}

/** What hooks/canvas.js knows of a canvas. */
interface CanvasFacts {
  onGpu: boolean;
  inWorker: boolean;
  placed: Placed[];
}

interface Element {
  /** Firefox only. */
  readonly openOrClosedShadowRoot?: ShadowRoot | null;
}

declare module "*.css" {
  const text: string;
  export default text;
}
