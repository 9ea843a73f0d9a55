leader: {input: shown.csv, time: ts}
add:
  - label: {input: clicks.csv, key: id, window: 1h}
  - latest: {input: homes.csv, key: user, dates: start}
  - history:
      input: purchases.csv
      key: user
      columns:
        spent_7d: {sum: cents, window: 7d}
out: out
