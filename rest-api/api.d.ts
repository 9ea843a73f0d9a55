// Written by ApiTypesTest from the routes' Java types.

interface Page<T> { items: T[]; next: string | null }
interface Allocation { job: number; stage: string; partition: number; worker: string; token: number; since: number }
interface BadField { field: string; detail: string }
interface BatchSize { batchSize: number }
interface Block { partition: number; number: number; id: string; rows: number; startTime: number; endTime: number; files: Array<BlockData> }
interface BlockData { length: number; crc32: number }
interface BuildReport { version: number; state: JobViewState; rows: number; blocks: number; digest: string; warnings: Array<string>; leader: BuildReportLeader; steps: Array<BuildReportStep>; columns: Array<BuildReportColumn>; days?: Array<BuildReportDay>; remarks?: Array<string>; stages?: Array<JoinReportStage> }
interface BuildReportColumn { name: string; type: string; origin: string; label: boolean }
interface BuildReportDay { date: string; outcome: BuildReportOutcome; rows: number }
interface BuildReportLeader { rows: number; written: number; thinned: number; censored: number; filtered: number; invalid: number; skipped: JoinReportSkipped }
type BuildReportOutcome = "WRITTEN" | "KEPT" | "OPEN";
interface BuildReportStep { name: string; kind: string; found: number; share: number; ages: Array<JoinReportWindow>; input: JoinReportCounts; skipped: JoinReportSkipped; nans: number }
interface Caller { role: TokensRole }
interface ClusterView { name: string; masters: Array<string>; expectedMasters: number; store: string; notReady?: string | null; members: Array<ClusterViewMember>; insecure?: boolean }
interface ClusterViewMember { address: string; worker?: string | null }
interface DatasetView { job: number; path: string; folders: Array<string>; state: JobViewState; partitions: number; extent: DatasetViewExtent; replacedBy?: number | null }
interface DatasetViewExtent { blocks: number; rows: number; bytes: number; startTime: number; endTime: number }
type DeclaredKind = "TEXT" | "PATH" | "CHOICE" | "SWITCH" | "WHOLE" | "NUMBER" | "SIZE" | "SPAN" | "NAMES" | "LINES" | "LINES_OF_NAMES" | "PAIRS" | "OBJECT" | "OBJECTS" | "STEPS";
type ErrorCode = "BAD_INPUT" | "UNAUTHORIZED" | "FORBIDDEN" | "NOT_FOUND" | "CONFLICT" | "LEASE_LOST" | "UNAVAILABLE" | "TIME_LIMIT" | "FAILED" | "UNMET";
interface Failure { code: ErrorCode; message: string }
interface FeedSpec { name: string; dataset: string; mode: FeedSpecMode; epochs?: number | null; seed: number; from?: number | null; to?: number | null; follow: boolean; after?: string | null; leaseMillis: number; reindex: boolean; keepRowOrder?: boolean }
type FeedSpecMode = "SHARED" | "PARALLEL" | "LOCKSTEP";
interface FeedView { spec: FeedSpec; id: string; state: FeedViewState; job: number; waitingFor?: string | null; blocks: number; rows: number; growing: boolean; epochs: Array<FeedViewEpoch>; readers: Array<FeedViewReader>; lost?: Array<FeedViewLost>; missingRanks?: Array<number> }
interface FeedViewEpoch { epoch: number; blocks: number; acknowledged: number; leased: number }
interface FeedViewLost { name: string; heardAt: number; blocks: number }
interface FeedViewReader { name: string; rank?: number | null; alive: boolean; leased: number; acknowledged: number; waitingMillis: number; padded: number; dropped: number }
type FeedViewState = "INDEXING" | "OPEN" | "USED_UP" | "FAILED";
interface JobRequest { type: string; spec: unknown; key?: string | null; labels: Array<string>; maxAttempts: number; timeLimitMillis: number }
interface JobView { id: number; type: string; spec: unknown; state: JobViewState; phase: JobViewPhase; waitingFor?: string | null; waitingSince: number; stages: Array<JobViewStage>; result: unknown; failure?: Failure | null; submittedAt: number; endedAt: number; replacedBy?: number | null; progress?: JoinProgress | null }
type JobViewPhase = "INIT" | "PROCESSING" | "READY" | "FINISHED" | "FAILED";
interface JobViewStage { name: string; tasks: number; done: number; running: number; progress: number; rows: number }
type JobViewState = "RUNNING" | "SUCCEEDED" | "FAILED" | "CANCELLED";
interface JoinProgress { pairs: number; leader?: JoinProgressSide | null; follower?: JoinProgressSide | null; warnings: Array<string> }
interface JoinProgressSide { read: number; decided: JoinReportCounts; matchRate?: number | null; watermark?: number | null; source?: string | null; publications: number }
interface JoinReport { version: number; state: JobViewState; pairs: number; negatives: number; blocks: number; partitions: number; digest: string; warnings: Array<string>; leader: JoinReportCounts; follower: JoinReportCounts; windows: Array<JoinReportWindow>; stats: Record<string, Record<string, JoinReportSplit>>; stages?: Array<JoinReportStage>; skipped?: Record<string, JoinReportSkipped>; keys?: JoinReportKeys | null }
interface JoinReportCounts { rows: number; matched: number; unmatched: number; duplicate: number; late: number; invalid: number; censored: number; filtered: number }
interface JoinReportKeys { pairs?: Record<string, number>; steps?: Record<string, Array<string>>; distinct?: JoinReportOverlap | null }
interface JoinReportOverlap { leader: number; follower: number; shared: number }
interface JoinReportSkipped { files: number; rows: number }
interface JoinReportSplit { matched: number; unmatched: number }
interface JoinReportStage { name: string; millis: number; bytesRead: number; bytesWritten: number }
interface JoinReportWindow { window: string; matched: number }
interface Position { version: number; list: string; passes: unknown }
interface Preview { side: string; columns: Array<PreviewColumn>; rows: Array<Array<string | null>> }
interface PreviewColumn { name: string; type: string }
interface Problem { title: string; status: number; code: ErrorCode; detail: string; errors: Array<BadField> }
interface Publication { request: string; path?: string | null; partition?: number | null; timestamp?: number | null; size?: number | null; modified?: number | null; completeThrough?: number | null; tag?: string | null }
interface RoundStateMeasured { version: number; loss: number; metrics: Record<string, number> }
type RoundStatePhase = "WARM_UP" | "MAIN" | "CLOSING" | "DONE";
interface RoundsView { round: number; phase: RoundStatePhase; tasks: number; reported: Record<number, string>; version: number; holders: Record<string, number>; batchSize: number; batches: number; bestVersion?: number | null; bestLoss?: number | null; history: Array<RoundStateMeasured> }
interface Sample { at: number; rowsPerSecond: number }
interface SourceSpec { name: string; partitions: number; key: Array<string>; startTime?: number | null; endTime?: number | null; watch?: string | null; settleMillis: number }
interface SourceView { spec: SourceSpec; id: string; publications: number; closing: boolean; partitions: Array<SourceViewPartition>; withdrawn?: Array<Publication> }
interface SourceViewPartition { partition: number; files: number; latestTimestamp?: number | null; completeThrough?: number | null; finished: boolean; sync: SourceViewTrack; join: SourceViewTrack }
type SourceViewStep = "FREE" | "HELD" | "DONE";
interface SourceViewTrack { step: SourceViewStep; holder?: string | null }
interface SpecField { name: string; flag: string; description: string; kind: DeclaredKind; choices: Array<string>; usual: unknown; required: boolean; common: boolean }
interface TaskView { index: number; partition: number; state: TaskViewState; worker?: string | null; token: number; waitingFor?: string | null; failure?: Failure | null; progress: number; rows: number; attempts: Array<TaskViewAttempt> }
interface TaskViewAttempt { token: number; worker: string; startedAt: number; endedAt: number; ending: TaskViewEnding; failure?: Failure | null; log?: string | null }
type TaskViewEnding = "RUNNING" | "DONE" | "PARKED" | "FAILED" | "LOST" | "HANDED_BACK";
type TaskViewState = "QUEUED" | "RUNNING" | "PARKED" | "DONE" | "FAILED";
type TokensRole = "NONE" | "READER" | "ADMIN";
interface TrainReport { version: number; run: string; state: JobViewState; auc: number; loss: number; rounds: number; bestRound: number; rows: number; holdout?: TrainReportQuality | null; entities?: TrainReportEntities | null; features: Record<string, string>; leftOut: Record<string, string>; warnings?: Array<string> }
interface TrainReportEntities { fitted: number; kept: number; training: TrainReportQuality; holdout?: TrainReportQuality | null }
interface TrainReportQuality { rows: number; loss: number; auc?: number | null }
interface WorkerView { name: string; mode: WorkerViewMode; slots: number; running: number; labels: Array<string>; jobTypes: Array<string>; heartbeatAgeMillis: number; usage: WorkerViewUsage; tasks: Array<WorkerViewTask>; url?: string | null }
interface WorkerViewLost { name: string; heardAt: number; tasks: Array<WorkerViewTask> }
type WorkerViewMode = "ENABLED" | "DISABLED" | "DRAINING";
interface WorkerViewTask { job: number; stage: number; index: number; progress: number }
interface WorkerViewUsage { heapUsed: number; heapMax: number; budget: number; rows: number }

/** What a GET answers, by its path with `*` for an id or a name. */
interface Answers {
  "access": Caller;
  "allocations": Page<Allocation>;
  "cluster": ClusterView;
  "cluster/throughput": Page<Sample>;
  "datasets": Page<DatasetView>;
  "datasets/*": DatasetView;
  "datasets/*/blocks": Page<Block>;
  "datasets/*/partitions": Record<number, DatasetViewExtent>;
  "datasets/*/preview": Page<Preview>;
  "feeds": Page<FeedView>;
  "feeds/*": FeedView;
  "feeds/*/position": Position;
  "jobs": Page<JobView>;
  "jobs/*": JobView;
  "jobs/*/batch-size": BatchSize;
  "jobs/*/blocks": Page<Block>;
  "jobs/*/planning": Page<TaskViewAttempt>;
  "jobs/*/request": JobRequest;
  "jobs/*/rounds": RoundsView;
  "jobs/*/stages": Page<JobViewStage>;
  "jobs/*/tasks": Page<TaskView>;
  "jobs/counts": Record<JobViewState, number>;
  "jobs/options": Page<SpecField>;
  "sources": Page<SourceView>;
  "sources/*": SourceView;
  "sources/*/publications": Page<Publication>;
  "workers": Page<WorkerView>;
  "workers/lost": Page<WorkerViewLost>;
}
