leader:
  input: impressions
  time: ts
  where: not is_bot
  select: [imp_id, ts, user_id, item_id, slot, device, bid, page]
add:
  - label: {input: clicks.parquet, key: imp_id, time: ts, window: 1h, select: [dwell_ms], observed: all}
  - latest: {input: users.parquet, key: user_id, time: ts}
  - lookup: {input: items.parquet, key: item_id}
  - history:
      input: purchases.parquet
      key: user_id
      time: ts
      columns:
        bought_7d: {count: '*', window: 7d}
        spent_7d: {sum: cents, window: 7d}
out: out
