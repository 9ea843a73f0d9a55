type: trip-report
spec: {input: examples/trip-report/trips.txt, rangeBytes: 64}
