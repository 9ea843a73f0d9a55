// The dashboard's own types. Those of the API are in api.d.ts.

/** A job type of the user's own may have any JSON as its spec and result. */
interface TypedJob<Type, Spec, Report> extends JobView {
  type: Type & string;
  spec: Spec;
  result: Report | null;
}

/** The options that a page reads by name. */
interface JoinSpec {
  leader: string;
  follower: string;
  joiner: string;
  window?: number;
  private?: boolean;
}

type JoinJob = TypedJob<"join", JoinSpec, JoinReport>;
type BuildJob = TypedJob<"build", { out: string }, BuildReport>;
type TrainJob = TypedJob<"train", unknown, TrainReport>;
type Side = "leader" | "follower";
type Fate = Exclude<keyof JoinReportCounts, "rows">;
type Timed = Pick<Block, "startTime" | "endTime">;

type Pattern<Path> = Path extends keyof Answers
  ? Path
  : Path extends `${infer List}/${string}/${infer Part}`
    ? `${List}/*/${Part}`
    : Path extends `${infer List}/${string}`
      ? `${List}/*`
      : Path;
type Answer<Path> = Pattern<Path> extends keyof Answers ? Answers[Pattern<Path>] : unknown;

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
interface ShownStage extends JobViewStage {
  items: TaskView[];
}

/** A stage, or the planning, whose one task has no index. */
interface Attempted {
  name: string;
  items: { index?: number; attempts: TaskViewAttempt[] }[];
}
