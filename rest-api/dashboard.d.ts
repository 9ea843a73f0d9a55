// Types for the dashboard's scripts. The API's documents follow the Java records of the same names, with only
// the fields that the scripts read. A view sends its nulls; a job's spec and result leave them out.

type Role = "NONE" | "READER" | "ADMIN";
type JobState = "RUNNING" | "SUCCEEDED" | "FAILED" | "CANCELLED";
type ErrorCode =
  | "BAD_INPUT"
  | "UNMET"
  | "UNAUTHORIZED"
  | "FORBIDDEN"
  | "NOT_FOUND"
  | "CONFLICT"
  | "LEASE_LOST"
  | "UNAVAILABLE"
  | "TIME_LIMIT"
  | "FAILED";

interface Page<T> {
  items: T[];
  next: string | null;
}

interface Problem {
  code: ErrorCode;
  detail: string;
  errors: { field: string; detail: string }[];
}

interface Failure {
  code: ErrorCode;
  message: string;
}

interface ClusterView {
  name: string;
  masters: string[];
  expectedMasters: number;
  store: string;
  notReady: string | null;
  members: { address: string; worker: string | null }[];
}

interface WorkerView {
  name: string;
  mode: "ENABLED" | "DISABLED" | "DRAINING";
  slots: number;
  running: number;
  labels: string[];
  heartbeatAgeMillis: number;
  usage: { heapUsed: number; heapMax: number };
  tasks: { job: number; stage: number; index: number; progress: number }[];
}

/** A job type of the user's own may have any JSON as its spec and result. */
interface JobView {
  id: number;
  type: string;
  spec: unknown;
  state: JobState;
  phase: "INIT" | "PROCESSING" | "READY" | "FINISHED" | "FAILED";
  waitingFor: string | null;
  waitingSince: number;
  stages: Stage[];
  result: unknown;
  failure: Failure | null;
  submittedAt: number;
  endedAt: number;
  replacedBy?: number;
}

interface JoinJob extends JobView {
  type: "join";
  spec: JoinSpec;
  result: JoinReport | null;
}

interface TrainJob extends JobView {
  type: "train";
  result: TrainReport | null;
}

interface Stage {
  name: string;
  tasks: number;
  done: number;
  running: number;
  progress: number;
  rows: number;
}

interface TaskView {
  index: number;
  partition: number;
  state: "QUEUED" | "RUNNING" | "PARKED" | "DONE" | "FAILED";
  worker: string | null;
  waitingFor: string | null;
  rows: number;
  attempts: Attempt[];
}

interface Attempt {
  token: number;
  worker: string;
  startedAt: number;
  endedAt: number;
  ending: "RUNNING" | "DONE" | "PARKED" | "FAILED" | "LOST" | "HANDED_BACK";
  failure: Failure | null;
  log: string | null;
}

interface JoinSpec {
  leader: string;
  follower: string;
}

type Side = "leader" | "follower";
type Fate = "matched" | "unmatched" | "duplicate" | "late" | "invalid" | "censored" | "filtered";
type Counts = Record<"rows" | Fate, number>;

interface JoinReport {
  pairs: number;
  negatives: number;
  blocks: number;
  partitions: number;
  warnings: string[];
  leader: Counts;
  follower: Counts;
  windows: { window: string; matched: number }[];
  stats: Record<string, Record<string, { matched: number; unmatched: number }>>;
  stages?: JoinStage[];
}

interface JoinStage {
  name: string;
  millis: number;
  bytesRead: number;
  bytesWritten: number;
}

interface Quality {
  rows: number;
  loss: number;
  auc?: number;
}

interface TrainReport {
  rows: number;
  loss: number;
  auc: number;
  holdout?: Quality;
  entities?: { training: Quality; holdout?: Quality };
  features: Record<string, string>;
  leftOut: Record<string, string>;
}

interface Measured {
  version: number;
  loss: number;
  metrics: Partial<Record<string, number>>;
}

interface RoundsView {
  round: number;
  phase: "WARM_UP" | "MAIN" | "CLOSING" | "DONE";
  tasks: number;
  reported: Record<string, string>;
  version: number;
  holders: Record<string, number>;
  batchSize: number;
  batches: number;
  bestVersion: number | null;
  bestLoss: number | null;
  history: Measured[];
}

interface Timed {
  startTime: number;
  endTime: number;
}

interface Block extends Timed {
  partition: number;
  number: number;
  id: string;
  rows: number;
  files: { length: number }[];
}

interface DatasetView {
  job: number;
  path: string;
  folders: string[];
  state: JobState;
  partitions: number;
  extent: Timed & { blocks: number; rows: number; bytes: number };
  replacedBy?: number;
}

interface Track {
  step: "FREE" | "HELD" | "DONE";
  holder: string | null;
}

interface SourceView {
  spec: { name: string; partitions: number; key: string[]; watch: string | null };
  id: string;
  publications: number;
  closing: boolean;
  partitions: {
    partition: number;
    files: number;
    completeThrough: number | null;
    finished: boolean;
    sync: Track;
    join: Track;
  }[];
}

interface Publication {
  path: string | null;
  partition: number | null;
  completeThrough: number | null;
}

interface Reader {
  name: string;
  alive: boolean;
  leased: number;
  acknowledged: number;
  waitingMillis: number;
  padded: number;
  dropped: number;
}

interface FeedView {
  spec: {
    name: string;
    dataset: string;
    mode: "SHARED" | "PARALLEL" | "LOCKSTEP";
    epochs: number;
    seed: number;
  };
  id: string;
  state: "INDEXING" | "OPEN" | "USED_UP" | "FAILED";
  waitingFor: string | null;
  blocks: number;
  rows: number;
  growing: boolean;
  epochs: { epoch: number; blocks: number; acknowledged: number; leased: number }[];
  readers: Reader[];
}

/** What a GET answers, by its path with `*` for an id or a name. */
interface Answers {
  access: { role: Role };
  cluster: ClusterView;
  "cluster/throughput": Page<{ at: number; rowsPerSecond: number }>;
  workers: Page<WorkerView>;
  jobs: Page<JobView>;
  "jobs/counts": Record<JobState, number>;
  "jobs/*": JobView;
  "jobs/*/planning": Page<Attempt>;
  "jobs/*/tasks": Page<TaskView>;
  "jobs/*/rounds": RoundsView;
  "jobs/*/model": unknown;
  datasets: Page<DatasetView>;
  "datasets/*": DatasetView;
  "datasets/*/blocks": Page<Block>;
  sources: Page<SourceView>;
  "sources/*": SourceView;
  "sources/*/publications": Page<Publication>;
  feeds: Page<FeedView>;
  "feeds/*": FeedView;
}

type Pattern<Path> = Path extends keyof Answers
  ? Path
  : Path extends `${infer List}/${string}/${infer Part}`
    ? `${List}/*/${Part}`
    : Path extends `${infer List}/${string}`
      ? `${List}/*`
      : Path;
type Answer<Path> = Pattern<Path> extends keyof Answers ? Answers[Pattern<Path>] : unknown;

// The dashboard's own.

type Query = Partial<Record<string, string>>;
type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>;
type Draw = (query: Query, item: string) => Child | Promise<Child>;
type Column<Row> = [heading: string, value: (row: Row) => Child, classes?: string];
type Tile = [label: string, value: string, detail?: Child, href?: string];
type Point = [x: number, y: number];
type Label = (value: number) => string;

interface Bar {
  from: number;
  to: number;
  kind: string;
  title: string;
}

/** A stage with its first tasks. */
interface ShownStage extends Stage {
  items: TaskView[];
}

/** A stage, or the planning, whose one task has no index. */
interface Attempted {
  name: string;
  items: { index?: number; attempts: Attempt[] }[];
}
