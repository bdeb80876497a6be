"""Messages for people."""

import os
import re
from typing import IO, Any

import click

from sqlalias.diagnostics import Diagnostic

# Control characters, and those that reorder text or are half of a character.
UNSAFE = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Users' text, with whatever a terminal would act on spelled out."""
    return text if text.isprintable() else re.sub(UNSAFE, lambda found: ascii(found[0])[1:-1], text)


def wants_colour(stream: IO[Any]) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb"
    )


def styled(text: str, colour: bool, **style: Any) -> str:
    return click.style(text, **style) if colour else text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    path, line, column, code, message, hint, needs_person, _, excerpt, (start, end) = diagnostic
    tint = "red" if needs_person else "cyan"
    place = styled(f"{printable(path)}:{line}:{column}:", colour, bold=True)
    lines = [f"{place} {styled(code + ':', colour, fg=tint, bold=True)} {printable(message)}"]
    if excerpt:
        before, found, after = (
            printable(part.replace("\t", "    "))
            for part in (excerpt[:start], excerpt[start:end], excerpt[end:])
        )
        marks = styled("^" * max(_width(found), 1), colour, fg=tint, bold=True)
        lines.append(f"{styled(f'{line:>5} |', colour, dim=True)} {before}{found}{after}")
        gutter = styled(" " * max(len(str(line)), 5) + " |", colour, dim=True)
        lines.append(f"{gutter} {' ' * _width(before)}{marks}")
    if hint:
        lines.append(f"   {styled('help:', colour, bold=True)} {printable(hint)}")
    return "\n".join(lines) + "\n"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
