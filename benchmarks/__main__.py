"""Print the benchmarks as Markdown tables: `python -m benchmarks [--data FOLDER] [NAME...]`."""

import argparse
import importlib
from pathlib import Path

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, help="the public test sets; without them, only generated inputs are timed")
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
options = parser.parse_args()

for name in options.names or NAMES:
    print(f"\n## {name}\n\n| Task | svdlab | Peer | Its time | Speed-up | Remark |\n|---|---|---|---|---|---|")
    for row in importlib.import_module(f"benchmarks.bench_{name}").run(options.data):
        print(row, flush=True)
