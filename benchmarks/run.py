"""Run every benchmark. Each file also runs alone."""

import balance
import cluster
import compiled
import dashboard
import deals
import engines
import false_alarms
import loops
import opponents
import plain
import scaling
import solver

for benchmark in (
    compiled,
    plain,
    loops,
    balance,
    false_alarms,
    scaling,
    opponents,
    solver,
    deals,
    dashboard,
    engines,
    cluster,
):
    benchmark.main()
