# shellcheck shell=bash disable=SC2034 # Not every benchmark uses every setting.
# What the benchmarks share. BENCH_DIR keeps the generated input; BENCH_OUT should be a tmpfs.
set -euo pipefail
bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tenon=$bench/../tenon
rows=${BENCH_ROWS:-5000000}
rounds=${BENCH_ROUNDS:-5}
data=${BENCH_DIR:-$bench/target/data}
out=$(mktemp -d "${BENCH_OUT:-/dev/shm}/tenon-bench.XXXXXX")
started=()
stop() {
  for pid in ${started[@]+"${started[@]}"}; do { kill -9 "$pid" && wait "$pid"; } 2>/dev/null || true; done
  started=()
}
finish() {
  stop
  rm -rf "$out"
}
trap finish EXIT
"$tenon" --version >/dev/null

# workload ROWS FORMAT LAYOUT: prints the folder of that input, made once. Its _matches holds the true count.
workload() {
  local folder=$data/$2-$3-$1
  if [ ! -s "$folder/_matches" ]; then
    mkdir -p "$folder"
    java "$bench/MakeLogs.java" "$folder" "$@" >"$folder/_matches"
    sync
  fi
  echo "$folder"
}

# duckdb SQL: prints the last statement's rows.
duckdb() {
  python3 -c 'import duckdb, sys
offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
database = duckdb.connect(config=offline)
database.execute("set enable_progress_bar = false")  # It would be printed among the rows.
print(database.execute(sys.argv[1]).fetchall())' "$1"
}

# Prints the folder of the ads workload, made once. BENCH_HOT is the percentage of its events that one user gets.
ads() {
  local hot=${BENCH_HOT:-0}
  local folder=$data/ads-$rows-$hot
  if [ ! -f "$folder/_done" ]; then
    rm -rf "$folder" && mkdir -p "$folder"
    duckdb "$(sed "s|\$DIR|$folder|g; s/\$ROWS/$rows/g; s/\$SEED/1/g; s/\$HOT/$hot/g" "$bench/ads.sql")" >"$folder/_log"
    touch "$folder/_done"
  fi
  echo "$folder"
}

# timed NAME COMMAND...: runs a whole process into an empty $out/result, and notes its seconds under NAME.
timed() {
  local name=$1 TIMEFORMAT=%R
  shift
  rm -rf "$out/result"
  { time "$@" >"$out/stdout" 2>&3; } 3>&2 2>>"$out/$name.seconds"
}

warm() { find "$1" -type f -exec cat {} + >/dev/null; }
copy_durably() { cp -r "$1" "$2" && sync; }

median() { sort -n "$out/$1.seconds" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
ratio() { awk "BEGIN { printf \"%.2f\", $(median "$1") / $(median "$2") }"; }

# timed_join NAME FOLDER OPTION...: one join with a 1 GB heap, which must find every match.
timed_join() {
  local name=$1 folder=$2
  shift 2
  JAVA_OPTS="-Xmx1g ${JAVA_OPTS:-}" timed "$name" "$tenon" join --json \
    --leader "$folder/leader" --follower "$folder/follower" --out "$out/result" "$@"
  grep -q "\"pairs\":$(cat "$folder/_matches")," "$out/stdout" || { echo "$name: wrong count of pairs" >&2; exit 1; }
}

# cluster: starts a master and two one-slot workers on ports 25701 and 25080, at $server.
server=http://127.0.0.1:25080
cluster() {
  mkdir -p "$data"
  "$tenon" master --data-dir "$out/tracker" --port 25701 --http-port 25080 --root "$out" --root "$data" 2>>"$out/log" &
  started+=($!)
  for name in one two; do
    JAVA_OPTS="-Xmx1g ${JAVA_OPTS:-}" "$tenon" worker --join 127.0.0.1:25701 --name $name --slots 1 --root "$out" --root "$data" 2>>"$out/log" &
    started+=($!)
  done
  for _ in $(seq 120); do
    if curl -s "$server/api/v1/workers" | grep -q '"one".*"two"'; then return; fi
    sleep 0.5
  done
  cat "$out/log" >&2
  exit 1
}
