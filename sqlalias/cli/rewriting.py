"""For `dealias` and `migrate`: sends each result to its file, a diff or standard output."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from sqlalias.cli.stops import Stops
from sqlalias.cli.tally import Tally
from sqlalias.project.discovery import STDIN
from sqlalias.project.files import reason, replace
from sqlalias.project.job import Result, Task, failed
from sqlalias.project.run import Run
from sqlalias.report.text import counted, printable, wants_colour

INTERRUPTED = 130


class Rewriting:
    def __init__(
        self,
        task: Task,
        paths: Sequence[str],
        write: bool,
        stdout: bool,
        lay_out: bool,
        output_format: str,
        jobs: int | None,
        **flags: Any,
    ) -> None:
        if write and (stdout or STDIN in paths):
            raise click.UsageError("--write edits files, so it cannot go with --stdout or `-`.")
        if stdout and output_format != "text":
            raise click.UsageError("--stdout and --output-format both print to standard output.")
        self.write, self.jobs = write, jobs
        self.prints = not write and output_format == "text"
        self.shows_diff = self.prints and not stdout and STDIN not in paths
        self.on_terminal = sys.stdout.isatty()
        task = task._replace(format=lay_out, keeps_text=self.prints and not self.shows_diff)
        if self.shows_diff:
            from sqlalias.report.diff import readable_diff, unified_diff

            task = task._replace(diff=readable_diff if self.on_terminal else unified_diff)
        self.tally = Tally(Run(task, paths, flags), output_format, sys.stderr)
        self.changed_files: list[str] = []
        self._open_ended = False
        self._stops = Stops()

    def run(self, report: Callable[[Result], None]) -> None:
        try:
            with self._stops:
                for result in self.tally.results(self.jobs):
                    report(self._deliver(result))
        except KeyboardInterrupt:
            self._stop()

    def _stop(self) -> None:
        self.tally.progress.clear()
        written = self.changed_files if self.write else []
        lines = [
            f"Interrupted. {counted(len(written), 'file')} written; all others are as they were."
        ]
        print(*lines, *(f"  {printable(path)}" for path in written), sep="\n", file=sys.stderr)
        sys.exit(INTERRUPTED)

    def _deliver(self, result: Result) -> Result:
        if self.prints and result.data:
            self.tally.progress.clear()
            self._print(result)
        if result.is_changed and self.write:
            with self._stops.delayed():  # Written and counted in one step, for the closing list.
                return self._write(result)
        if result.is_changed:
            self.changed_files.append(result.path)
        return result

    def _write(self, result: Result) -> Result:
        try:
            replace(result.path, result.data, result.stamp)
        except OSError as error:
            message = f"this file is left as it was: {reason(error)}"
            outcome, failure = result.outcome, failed(result.path, "not-written", message)
            diagnostics = [*outcome.diagnostics, *failure.outcome.diagnostics]
            left = max(outcome.left, outcome.changed)
            return Result(
                result.path, outcome._replace(diagnostics=diagnostics, changed=0, left=left)
            )
        self.changed_files.append(result.path)
        return result

    def _print(self, result: Result) -> None:
        colour = wants_colour(sys.stdout)
        if self.shows_diff and (self.on_terminal or colour):
            from sqlalias.report.diff import for_terminal

            sys.stdout.write(for_terminal(result.data, colour))
        elif self.on_terminal:
            from sqlalias.source import LINE_END, decode

            lines = LINE_END.split(decode(result.data)[0].lstrip("\ufeff"))
            sys.stdout.write("\n".join(map(printable, lines)) + "\n" * bool(lines[-1]))
        else:
            sys.stdout.buffer.writelines((b"\n" * self._open_ended, result.data))
            self._open_ended = not result.data.endswith((b"\n", b"\n\0"))
        sys.stdout.flush()

    def summary(self, verb: str) -> str:
        summary = self.tally.summary
        verb = f"would be {verb}" if self.shows_diff or not (self.prints or self.write) else verb
        line = (
            f"{summary['changed']:,} of {counted(summary['statements'], 'statement')} {verb},"
            f" in {len(self.changed_files):,} of {counted(summary['files'], 'file')}"
        )
        if self.tally.needing_person:
            places = self.tally.needing_person
            line += f"; {counted(places, 'place')} {'needs' if places == 1 else 'need'} a person"
        return line + (". Add --write to apply." if self.shows_diff and self.changed_files else ".")
