/** Samples by the name of a tier. */
export type Tiers = Record<string, number>;

/** Lines and columns count from 1. */
export interface Place {
  url: string;
  line: number | null;
  column: number | null;
}

/** In nanoseconds. */
export interface Spread {
  count: number;
  min: number;
  max: number;
  average: number;
  sum: number;
}

/** What `perf-js report --format json` prints. */
export interface Report {
  version: number;
  event: string;
  samples: number;
  intervalUs: number | null;
  sampler: 'kernel' | 'timer';
  engine: string | null;
  tiers: Tiers;
  states: Record<'js' | 'gc' | 'parser' | 'compiler' | 'external' | 'other', number>;
  quality: Record<'lost' | 'throttled' | 'unresolved' | 'truncated' | 'callerLost', number>;
  warnings: string[];
  functions: (Place & { name: string; self: number; total: number; tiers: Tiers })[];
  bytecodes: (Place & {
    function: string;
    tier: string;
    offset: number | null;
    endOffset: number | null;
    opcode: string | null;
    inlinedInto: string | null;
    samples: number;
  })[];
  native: { name: string; module: string | null; tier: string; self: number; total: number }[];
  threads: {
    pid: number;
    tid: number;
    name: string;
    contextIndex: number | null;
    samples: number;
    missedSamples: number;
    sampleBias: Spread | null;
    sampleDuration: Spread | null;
  }[];
  deopts:
    | (Place & { function: string; tier: string; kind: string; reason: string; count: number })[]
    | null;
  findings: (Place & { kind: string; function: string; samples: number; explanation: string })[];
}

/** The format of Chrome's DevTools. */
export interface CpuProfile {
  nodes: {
    id: number;
    callFrame: {
      functionName: string;
      scriptId: string;
      url: string;
      lineNumber: number;
      columnNumber: number;
    };
    hitCount: number;
    children: number[];
    positionTicks?: { line: number; ticks: number }[];
  }[];
  startTime: number;
  endTime: number;
  samples: number[];
  timeDeltas: number[];
}

export interface SamplingProfile {
  /** The top functions, as text. */
  functions: string;
  /** The tiers and the hottest bytecodes, as text. */
  bytecodes: string;
  /** The stacks with the most samples, each with a frame on a line, innermost first. */
  stackTraces: string[];
  report: Report;
  cpuprofile: CpuProfile;
}

/** Samples the calling thread while `fn` runs, or until the promise that it returns settles. */
export function profile<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  sampleIntervalUs?: number,
  ...args: Args
): Result extends PromiseLike<unknown> ? Promise<SamplingProfile> : SamplingProfile;

/** A stopwatch over the kernel's counters. A count that is not measured reads as -1. */
export class PerfMeasurement {
  static readonly CPU_CYCLES: 0x001;
  static readonly INSTRUCTIONS: 0x002;
  static readonly CACHE_REFERENCES: 0x004;
  static readonly CACHE_MISSES: 0x008;
  static readonly BRANCH_INSTRUCTIONS: 0x010;
  static readonly BRANCH_MISSES: 0x020;
  static readonly BUS_CYCLES: 0x040;
  static readonly PAGE_FAULTS: 0x080;
  static readonly MAJOR_PAGE_FAULTS: 0x100;
  static readonly CONTEXT_SWITCHES: 0x200;
  static readonly CPU_MIGRATIONS: 0x400;
  static readonly ALL: 0x7ff;
  static readonly NUM_MEASURABLE_EVENTS: 11;

  static canMeasureSomething(): boolean;

  /** Measures the calling thread. `events` is a mask of the constants above. */
  constructor(events: number);

  /** Those that were asked for and can be counted here. */
  readonly eventsMeasured: number;

  cpu_cycles: number;
  instructions: number;
  cache_references: number;
  cache_misses: number;
  branch_instructions: number;
  branch_misses: number;
  bus_cycles: number;
  page_faults: number;
  major_page_faults: number;
  context_switches: number;
  cpu_migrations: number;

  canMeasureSomething(): boolean;
  start(): void;
  /** Adds what was counted since `start()`. */
  stop(): void;
  reset(): void;
  /** Releases the descriptors. The counts stay. */
  close(): void;
  [Symbol.dispose](): void;
}

declare global {
  interface SymbolConstructor {
    readonly dispose: unique symbol;
  }
}
