"""Run every benchmark. Each file also runs alone."""

import compiled
import plain
import scaling

for benchmark in (compiled, plain, scaling):
    benchmark.main()
