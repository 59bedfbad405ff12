/**
 * Only "passed" uncovers a picture. "waiting" is worth asking again; "absent" means that there is
 * nothing to judge for now, such as an icon or a file that did not load.
 */
type Outcome = "passed" | "flagged" | "unreadable" | "waiting" | "absent";

type Category = "explicit" | "covert" | "suggestive";

/** Each has a sentence in _locales, named `reason_…`. */
type Reason = Category | "correction" | "server" | "protected" | "unreadable";

interface Fingerprint {
  /** The server's name for the network and the method that made it. */
  network: string;
  hex: string;
}

type Scores = Record<string, number>;

interface Verdict {
  outcome: Outcome;
  reason?: Reason;
  score?: number;
  scores?: Scores;
  fingerprint?: Fingerprint;
  /** The stored corrections that hold for it. The last one decided; without any, the server's did. */
  corrections?: Fingerprint[];
}

interface Size {
  width: number;
  height: number;
}

type Bytes = Uint8Array<ArrayBuffer>;

/** What a response's headers say of its file. */
interface FileFacts {
  /** Without parameters. */
  type: string;
  length: number | null;
  tag: string | null;
  /** Whether a cache keeps it, and for how long without asking again. */
  caching: "none" | "briefly" | "unstated" | "promised";
  /** By a header that differs between the page's request and a second one. */
  varies: boolean;
}

/** The response that the page itself got. */
interface PageResponse extends FileFacts {
  /** After any redirects. */
  url: string;
  /** Whether the address has given this page another file before. */
  changed: boolean;
}

/** A picture's file, or its beginning. */
interface PictureFile extends FileFacts {
  bytes: Bytes;
  whole: boolean;
}

interface FrameState {
  filtering: boolean;
  blur: boolean;
  /** Changes whenever verdicts may, other than by corrections. */
  revision: string;
  /** Changes with the corrections. */
  corrections: string;
}

/** What a frame may ask of the worker: each question, then its answer. */
interface FrameQuestions {
  state: [null, FrameState];
  reinforce: [null, { inserted: boolean }];
  /** The model's input sizes, or null while the server cannot be used. */
  inputSizes: [null, Size[] | null];
  judge: [{ id: string; file: Bytes }, Verdict];
  /** The picture with this id has gone. */
  withdraw: [string, unknown];
  unreadable: [boolean, unknown];
  /** For each address, null if that is not known. Of one that no cache keeps, it always is. */
  responses: [string[], (PageResponse | null)[]];
  /** Chromium only. */
  openVideoCopies: [null, unknown];
  /** Chromium only. */
  fileKeys: [null, { withCookies: string; withoutCookies: string }];
  /** Firefox only. */
  download: [{ url: string; limit: number; kind: "picture" | "sheet" }, PictureFile | null];
}

type FrameToWorker = {
  [Type in keyof FrameQuestions]: { type: Type; detail: FrameQuestions[Type][0] };
}[keyof FrameQuestions];

/** What the extension's own pages get when they ask the worker for "server-state". */
interface ServerState {
  /** Why pictures cannot be judged, for the person. */
  problem: string | null;
  health: Health | null;
  /** How to start it, if it belongs on this machine and is not running. */
  start?: { advice: string; command: string };
}

interface Health {
  sizes: Size[];
  model: string;
  network: string;
  precision: string;
  strictness: string;
  threshold: number;
  /** The model's own, by strictness. */
  thresholds?: Record<string, number>;
  flag_covert?: boolean;
  /** Unchecked: see background/start-command.js. */
  command?: unknown;
  /** Null if it gives no covert score. */
  covert_model: string | null;
}

/** Each frame's answer on the port "count". */
interface Tally {
  frame: string;
  passed: number;
  flagged: number;
  waiting: number;
  unreadable: number;
}

interface Candidate {
  id: string;
  /** The lowest is the likeliest to be meant. */
  rank: number;
  verdict: Verdict;
  revealed: boolean;
}

/** A frame's answer on the ports "pointed" and "on-screen". It replaces that frame's last. */
interface Offer {
  frame: string;
  candidates: Candidate[];
}

type ChooserToFrame = { highlight: string } | { reveal: string } | { coverAgain: string };

/** What a frame asks of the hidden copy of its video. The answer is a frame as a BMP file, or null. */
interface VideoQuestion extends Size {
  currentTime: number;
  duration: number;
  paused: boolean;
  playbackRate: number;
  /** Whether the frame must be the very one, as after a seek. */
  exact: boolean;
  inputs: Size[];
}
