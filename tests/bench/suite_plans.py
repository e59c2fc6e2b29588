"""What a plan costs the host: being made from the cache in a fresh process, and being run."""

import json
import statistics
import subprocess


def run(bench):
    label = "plan for matmul f32 " + (size := "1024" if bench.kind == "cpu" else "4096")
    if not bench.wants(label):
        return
    command = [bench.find("latency"), bench.options.device, size]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(4)]
    warm = runs[1:]  # the first may have had to fill the cache
    bench.add_row(label, **{name: statistics.median(r[name] for r in warm) for name in runs[0]})
