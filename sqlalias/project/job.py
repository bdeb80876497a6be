"""One run's work as plain data, and doing it for one file."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from sqlalias.catalog.schemas import SchemaText
from sqlalias.diagnostics import Diagnostic
from sqlalias.dialects import dialect_named
from sqlalias.engine.knowledge import Knowledge, Learned
from sqlalias.engine.outcome import DEFAULT_RULES, Layout, Outcome
from sqlalias.project.discovery import STDIN
from sqlalias.project.files import Stamp, read_bytes, reason, stamp_of
from sqlalias.project.settings import Profile
from sqlalias.source import NotTextError, decode

if TYPE_CHECKING:
    from sqlalias.maps.changes import Changes

Database = tuple[str, tuple[str, ...] | None, tuple[str, ...]]
"""Files with the same dialect, schema and search path know each other's tables."""


def database_of(profile: Profile) -> Database:
    return profile.dialect, profile.schema, profile.search_path


class Task(NamedTuple):
    command: str
    format: bool = False
    dealias: bool = False
    rename_outputs: bool = False
    target: str = ""
    map: SchemaText | None = None
    new_schema: tuple[SchemaText, ...] = ()
    keeps_text: bool = False
    """The whole text is wanted even where nothing changed."""
    diff: Callable[[str, bytes, bytes], bytes] | None = None


class Job(NamedTuple):
    task: Task
    databases: Mapping[Database, tuple[list[SchemaText], Learned]]
    given: Mapping[str, bytes]


class Result(NamedTuple):
    path: str
    outcome: Outcome
    """Without its text, which `data` has where it is needed."""
    is_changed: bool = False
    data: bytes = b""
    """The new content, or its diff."""
    stamp: Stamp = (0, 0)


def failed(path: str, code: str, message: str, hint: str = "") -> Result:
    return Result(path, Outcome("", [Diagnostic(shown(path), 1, 1, code, message, hint)]))


def shown(path: str) -> str:
    return "<stdin>" if path == STDIN else path


class Workbench:
    """A job with its catalogs built. They are built once a process, never once a file."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.knowledge = {
            database: Knowledge(dialect_named(database[0]), schema, learned, database[2])
            for database, (schema, learned) in job.databases.items()
        }
        if job.task.target:
            from sqlalias.engine.usages import require_target

            require_target(job.task.target, list(self.knowledge.values()))
        self.changes: dict[Database, Changes] = {}
        if job.task.map:
            from sqlalias.engine.mapping import apply_map

            task = job.task
            mapped = apply_map(
                job.task.map, list(self.knowledge.values()), task.new_schema, task.rename_outputs
            )
            self.changes = dict(zip(self.knowledge, mapped))

    def run(self, path: str, profile: Profile) -> Result:
        task = self.job.task
        try:
            data = self.job.given[path] if path in self.job.given else read_bytes(path)
            stamp, (text, encoding) = stamp_of(data), decode(data)
            del data  # A dump is large; its bytes can be had again from its text.
            outcome = self._outcome(text, shown(path), profile)
            is_changed, new = outcome.text != text, b""
            if is_changed or task.keeps_text:
                old = text.encode(encoding) if task.diff else b""
                del text
                new, outcome = outcome.text.encode(encoding), outcome._replace(text="")
                new = task.diff(path, old, new) if task.diff else new
        except (OSError, NotTextError) as error:
            return failed(path, "unreadable", f"cannot read this file: {reason(error)}")
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            message = f"`{character}` cannot be written in this file's encoding, {encoding}"
            return failed(path, "not-written", message, "save the file as UTF-8, and run again")
        except MemoryError:
            return failed(path, "unreadable", "there is not enough memory for this file")
        return Result(path, outcome._replace(text=""), is_changed, new, stamp)

    def _outcome(self, text: str, path: str, profile: Profile) -> Outcome:
        task, database = self.job.task, database_of(profile)
        knowledge = self.knowledge[database]
        layout = Layout(profile.line_length, profile.keyword_case) if task.format else None
        if task.command == "dealias":
            from sqlalias.engine.dealias import dealias

            return dealias(text, path, knowledge, layout)
        if task.command == "migrate":
            from sqlalias.engine.migrate import migrate

            return migrate(text, path, knowledge, self.changes[database], task.dealias, layout)
        if task.command == "check":
            from sqlalias.engine.check import check

            rules = {*DEFAULT_RULES, *profile.select, "old-name"} - set(profile.ignore)
            changes = self.changes.get(database) if "old-name" in rules else None
            return check(text, path, knowledge, rules - {"old-name"}, changes)
        from sqlalias.engine.usages import usages

        return usages(text, path, knowledge, task.target)
