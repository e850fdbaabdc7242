"""How long a large report takes to write, to open, and to answer a click, in headless Chromium."""

import math
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.annotation_copies import annotated, argument_parser, copy_over
from benchmarks.browsing import chromium
from benchmarks.measuring import vidtext
from vidtext.collection.store.records import record_lines

ACTIONS = {
    "type a word": "changeView({ words: 'playing' })",
    "clear the filters": "byId('clear').click()",
    "least confident first": "changeView({ order: 'least' })",
    "next page": "byId('next').click()",
    "open a clip": "document.querySelector('.card h2 button').click()",
}
UNTIL_PAINTED = """async () => {
    const started = performance.now();
    %s;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def measure(annotations: Path, output: Path) -> None:
    started = time.perf_counter()
    subprocess.run(vidtext("report", annotations, "-o", output), check=True, capture_output=True)
    seconds, page_megabytes = time.perf_counter() - started, output.stat().st_size / 1e6
    peak_kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"write: {seconds:.1f} s, {peak_kilobytes / 1024:.0f} MB; page of {page_megabytes:.0f} MB")
    with chromium() as browser:
        page = browser.new_page()
        started = time.perf_counter()
        page.goto(output.as_uri(), timeout=0)
        page.evaluate(UNTIL_PAINTED % "")
        print(f"open: {time.perf_counter() - started:.1f} s; {page.inner_text('#totals')}")
        for name, action in ACTIONS.items():
            print(f"{name}: {page.evaluate(UNTIL_PAINTED % action):.0f} ms")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--clips", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = annotated(arguments, Path(scratch))
        copies = math.ceil(arguments.clips / len(list(record_lines(source))))
        measure(copy_over(source, Path(scratch, "large.jsonl"), copies), Path(scratch, "report.html"))


if __name__ == "__main__":
    main()
