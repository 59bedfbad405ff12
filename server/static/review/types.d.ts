type Decision = "fine" | "flag" | null;

interface Segment {
  start: number;
  end: number;
  verdict: string;
  score: number;
}

interface Item {
  /** Its place in the server's list, which is the worst first. */
  number: number;
  name: string;
  folder: string;
  /** Copies of one picture share it. */
  group: number;
  highest: number;
  flagged: boolean;
  verdict?: string;
  decided_by?: string;
  scores?: Record<string, number | null>;
  region?: number[];
  part?: string;
  time?: number;
  segments?: Segment[];
  error?: string;
  since?: string;
  decision: Decision;
  held: boolean;
}

/** The copies of one picture that a tab shows. */
type Group = Item[];

interface States {
  decisions: Decision[];
  held: boolean[];
  /** By number, the verdicts that the scan had from corrections, as they are now. */
  corrected: [number, Pick<Item, "verdict" | "flagged" | "decided_by">][];
}

interface Scan extends States {
  name: string;
  total: number;
  threshold: number;
  flagged_by_threshold: number[];
  quarantine: string;
  /** The dates of the scans that found something, after the first. The newest is first. */
  later_scans: string[];
  items: Item[];
}

interface Covert {
  score: number;
  base: number;
  kernels: Record<string, number>;
}
