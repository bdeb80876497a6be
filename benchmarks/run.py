"""Times every command, beside the peers that are installed: python -m benchmarks.run [PART...]

The parts are `commands`, `api`, `growth` and `large`; the default is all. Prints Markdown tables.
For the peers, `pip install sqruff sqlfluff`.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.inputs import Files

READING = ["--dialect", "postgres", "sql"]
COMMANDS = {
    "dealias": ["sqlalias", "dealias", "--write", *READING],
    "--format": ["sqlalias", "dealias", "--write", "--format", *READING],
    "migrate": ["sqlalias", "migrate", "--map", "renames.yaml", "--write", *READING],
    "check": ["sqlalias", "check", *READING],
    "usages": ["sqlalias", "usages", "table1.t1_c0", *READING],
    "sqruff fix": ["sqruff", "fix", "sql"],
    "sqruff lint": ["sqruff", "lint", "sql"],
    "SQLFluff fix": ["sqlfluff", "fix", "--processes", "0", "sql"],
}
PEER_SETTINGS = """\
[{0}]
dialect = postgres
rules = AL07
large_file_skip_byte_limit = 0
[{0}:rules:aliasing.forbid]
force_enable = True
"""
WORKLOADS: dict[str, Callable[[], Files]] = {
    "one small file": lambda: inputs.tree(1),
    "a 1,000-line query": lambda: inputs.long_query(100),
    "a 20-file commit": lambda: inputs.tree(20, 5),
    "200 routines": lambda: inputs.routines(200),
    "200 dbt models": lambda: inputs.models(200),
    "2,000 files": lambda: inputs.tree(2000, 3),
}
PEERS_CANNOT_READ = ("200 routines", "200 dbt models")
TOO_SLOW = {("SQLFluff fix", "2,000 files")}


def _save(home: Path, make: Callable[[], Files]) -> None:
    peers = {f".{peer}": PEER_SETTINGS.format(peer) for peer in ("sqruff", "sqlfluff")}
    for name, text in (make() | peers).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    (home / "sql").rename(home / "original")


@contextmanager
def laid_out(make: Callable[[], Files]) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        # In a process of its own: a child's peak memory starts from that of its parent.
        saver = get_context("fork").Process(target=_save, args=(Path(folder), make))
        saver.start()
        saver.join()
        yield Path(folder)


def measure(command: list[str], home: Path, runs: int) -> tuple[float, float]:
    """Median seconds, and the largest process's megabytes, each run on a fresh copy."""
    seconds, megabytes = [], 0.0
    for _ in range(runs):
        shutil.rmtree(home / "sql", ignore_errors=True)
        shutil.copytree(home / "original", home / "sql")
        with open(home / "log", "w+") as log:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=home, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds.append(time.perf_counter() - start)
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(max(log.seek(0, os.SEEK_END) - 2000, 0))
            said = log.read()
        rewrites = command[0] == "sqlalias" and "--write" in command
        if process.returncode not in ((0,) if rewrites else (0, 1)) or "Traceback" in said:
            sys.exit(f"{' '.join(command)} did not do its work:\n{said}")
        megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return statistics.median(seconds), megabytes


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(first: str, others: Iterable[str]) -> None:
    names = [first, *others]
    print()
    row(*names)
    row(*["---"] * len(names))


def commands() -> None:
    present = {name: command for name, command in COMMANDS.items() if shutil.which(command[0])}
    heading("seconds", present)
    for workload, make in WORKLOADS.items():
        with laid_out(make) as home:
            cells = []
            for name, command in present.items():
                is_peer = command[0] != "sqlalias"
                skipped = (name, workload) in TOO_SLOW or (
                    is_peer and workload in PEERS_CANNOT_READ
                )
                runs = 1 if command[0] == "sqlfluff" else 3 if workload == "2,000 files" else 9
                cells.append("" if skipped else f"{measure(command, home, runs)[0]:.3f}")
            row(workload, *cells)
    files = {"new.sql": inputs.schema(1000, infix="col"), "old.sql": inputs.schema(1000)}
    others = {
        'python -c "import sqlglot, click"': ([sys.executable, "-c", "import sqlglot, click"], 9),
        "sqlalias --help": (["sqlalias", "--help"], 9),
        "map suggest, 40 tables": (
            ["sqlalias", "map", "suggest", "--old=schemas", "--new=few.sql"],
            3,
        ),
        "map suggest, 1,000 tables": (
            ["sqlalias", "map", "suggest", "--old=old.sql", "--new=new.sql"],
            1,
        ),
    }
    heading("command", ["seconds"])
    with laid_out(lambda: inputs.tree(1) | files | {"few.sql": inputs.schema(infix="col")}) as home:
        for name, (command, runs) in others.items():
            row(f"`{name}`", f"{measure(command, home, runs)[0]:.3f}")


def api() -> None:
    import sqlalias

    calls = {
        "dealias": lambda project, _: project.dealias(),
        "layout": lambda project, _: project.dealias(layout=sqlalias.Layout()),
        "migrate": lambda project, files: project.migrate(files["renames.yaml"]),
        "check": lambda project, _: project.check(),
        "usages": lambda project, _: project.usages("table1.t1_c0"),
    }
    heading("API, seconds", calls)
    for workload, make in WORKLOADS.items():
        files, cells = make(), []
        texts = {
            name: text
            for name, text in files.items()
            if name.startswith("sql/") and name.endswith(".sql")
        }
        for call in calls.values():
            seconds = []
            for _ in range(1 if workload == "2,000 files" else 5):
                start = time.perf_counter()
                call(
                    sqlalias.Project(texts, dialect="postgres", schema=files["schemas/schema.sql"]),
                    files,
                )
                seconds.append(time.perf_counter() - start)
            cells.append(f"{statistics.median(seconds):.3f}")
        row(workload, *cells)


def growth() -> None:
    heading(
        "500 to 5,000", ["dealias, seconds", "times", "migrate, seconds", "times", "memory, times"]
    )
    for name, make in inputs.GROWING.items():
        figures = []
        for size in (500, 5000):
            with laid_out(lambda make=make, size=size: make(size)) as home:
                figures.append(
                    [measure([*COMMANDS[c], "--jobs=1"], home, 1) for c in ("dealias", "migrate")]
                )
        pairs = list(zip(*figures))
        times = [
            cell for a, b in pairs for cell in (f"{a[0]:.2f} to {b[0]:.2f}", f"{b[0] / a[0]:.1f}")
        ]
        row(name, *times, f"{max(b[1] / a[1] for a, b in pairs):.1f}")


def large() -> None:
    timed = {name: COMMANDS[name] for name in ("dealias", "migrate", "check")}
    timed["migrate, as a diff"] = [word for word in COMMANDS["migrate"] if word != "--write"]
    workloads: dict[str, Callable[[], Files]] = {
        "a 200 MB dump, a row to a statement": lambda: inputs.dump(200, 1),
        "a 200 MB dump, 10,000 rows to a statement": lambda: inputs.dump(200, 10_000),
        "100,000 small files": lambda: inputs.tree(100_000),
    }
    heading("input", timed)
    for workload, make in workloads.items():
        with laid_out(make) as home:
            row(
                workload,
                *(
                    "{:.1f} s, {:.0f} MB".format(*measure(command, home, 1))
                    for command in timed.values()
                ),
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, growth, large, api)}
    for name in sys.argv[1:] or parts:
        parts[name]()
