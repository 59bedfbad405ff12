/** What is known of a picture. Only "passed" uncovers it; "waiting" is worth asking again. */
type Outcome = "passed" | "flagged" | "unreadable" | "waiting";

type PageToWorker =
  | { type: "frame-started" }
  /** Pixels or a file that the page already has, as a data: URL. */
  | { type: "judge-data"; dataUrl: string }
  /** Another site's picture, which the page shows at this size but may not read. */
  | { type: "judge-address"; url: string; width: number; height: number; scaled: boolean };

/** A worker cannot draw SVG, so it hands that back to be drawn and sent as pixels. */
type WorkerToPage = { outcome: Outcome } | { svg: string };

/** A kind of element that shows pictures. */
interface Surface {
  selector: string;
  /** Attributes whose change, on any element, may change what one of these shows. */
  attributes: string[];
  /** Events that do not bubble out of a shadow root, and so are listened for in each. */
  events: string[];
  /** A matching element has entered the page. */
  found(element: Element): void;
  mutated(mutation: MutationRecord): void;
  handleEvent(event: Event): void;
}
