"""What every section of the report uses."""

import subprocess
import sys
from collections.abc import Iterable


def output_of(*words: object) -> str:
    done = subprocess.run(list(map(str, words)), check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, words))} failed: {done.stderr}")
    return done.stdout


def print_table(title: str, head: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{float(f'{seconds * 1e3:.3g}'):g} ms"
