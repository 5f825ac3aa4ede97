// What data.c puts in the page.

type Level = 'error' | 'warning' | 'note';
type Verdict = 'faulty' | 'unknown' | 'conditional' | 'clean';
/** A constant, an expression of the host's, or unknown. */
type Size = number | string | null;
type Dim3 = [number, number, number];

/** A line of `files[file]`. */
interface Spot {
  file: number;
  line: number;
}

interface Place {
  role: 'other' | 'access' | 'branch' | 'origin' | 'barrier';
  message: string | null;
  statement: string | null;
  ptx: Spot;
  source: Spot | null;
  callers: Spot[];
}

interface Witness {
  story: string | null;
  given: string | null;
  block: Dim3;
  threads: Dim3[];
  inTwoBlocks: boolean;
  variable: string | null;
  offset: number;
  /** The barriers that bound a race. */
  before: Place | null;
  after: Place | null;
  /** Where the host code launches the kernel. */
  launch: Spot | null;
}

interface Finding {
  /** Its fingerprint, which no other finding of the report has. */
  id: string;
  rule: string;
  level: Level;
  message: string;
  help: string | null;
  kernels: string[];
  /** Its own, then the related ones. */
  places: Place[];
  witness: Witness | null;
  /** With `--diff`: what has been compiled and checked, as a unified diff. */
  fix: {summary: string; patch: string} | null;
}

interface Kernel {
  name: string;
  /** Of the PTX, as are the lines of its gaps and conditions. */
  file: string;
  arch: string;
  verdict: Verdict;
  block: Dim3 | null;
  blockFrom: string;
  /** Their ids. Those in the baseline are not in the report. */
  findings: string[];
  gaps: {reason: string; line: number}[];
  conditions: {assumption: string; message: string; ptx: {line: number}}[];
  proved: string[];
  launches: {source: {path: string; line: number} | null; block: Size[]; grid: Size[]; dynamic_shared: Size}[];
}

interface Rule {
  group: string;
  summary: string;
  why: string | null;
  silentOn: string | null;
  bad: string | null;
  fixed: string | null;
}

interface Problem {
  file: string | null;
  line: number;
  message: string;
}

interface LintReport {
  summary: string;
  findings: Finding[];
  files: {path: string; lines: Record<number, string>}[];
  rules: Record<string, Rule>;
  kernels: Kernel[];
  errors: Problem[];
  notices: Problem[];
}

/** Content for an element. Strings become text, and what is empty is left out. */
type Child = Node | string | null | false;

/** A line to point out in a listing. `tone` is a class of style.css. */
interface Mark {
  spot: Spot;
  label: string;
  tone: string;
}
