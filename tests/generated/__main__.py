"""The long run: python -m tests.generated --statements 100000"""

import argparse
import gc
import sys
from collections import Counter
from contextlib import ExitStack, closing
from itertools import count

from tests.generated.engines import FEATURES, Engine, ServerLostError
from tests.generated.trials import MODES, Fault, Tally, Trial
from tests.servers import MariaDB, Postgres

SERVERS = {"postgres": Postgres, "mysql": MariaDB}


def run(dialect: str, statements: int, first_seed: int, batch: int, job: str | None) -> Tally:
    tally, seeds = Tally(), count(first_seed)
    while tally.accepted.total() < statements:
        with ExitStack() as stack:
            server = stack.enter_context(SERVERS[dialect]()) if dialect in SERVERS else None
            engine = stack.enter_context(closing(Engine(dialect, server)))
            while tally.accepted.total() < statements:
                seed, trial = next(seeds), Tally()
                if job not in (None, (mode := MODES[seed % len(MODES)]).job):
                    continue
                try:
                    Trial(engine, seed, mode, trial).run(batch)
                except ServerLostError as error:
                    print(f"{dialect}: seed {seed} is left out; the engine crashed on: {error}")
                    break
                tally.add(trial)
    return tally


def show_shortest(faults: list[Fault], most: int) -> None:
    for kind, total in Counter(fault.kind for fault in faults).most_common():
        print(f"  {total} x {kind}")
        alike = sorted((f for f in faults if f.kind == kind), key=lambda fault: len(fault.sql))
        print(*alike[:most], sep="", end="")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.generated", description=__doc__)
    parser.add_argument("--statements", type=int, default=100_000, help="over all engines")
    parser.add_argument("--dialect", action="append", choices=FEATURES)
    parser.add_argument("--job", choices=sorted({mode.job for mode in MODES}))
    parser.add_argument("--seed", type=int, default=0, help="the first; each schema takes the next")
    parser.add_argument("--batch", type=int, default=150, help="statements for each schema")
    parser.add_argument("--show", type=int, default=3, help="examples of each kind of fault")
    parser.add_argument("--show-declined", type=int, default=0)
    options = parser.parse_args()
    gc.set_threshold(200_000)
    dialects, faults = options.dialect or list(FEATURES), 0
    for dialect in dialects:
        share = -(-options.statements // len(dialects))
        tally = run(dialect, share, options.seed, options.batch, options.job)
        print(f"{dialect}: {tally.accepted.total()} statements, {len(tally.faults)} faults")
        show_shortest(tally.faults, options.show)
        for group, accepted in sorted(tally.accepted.items()):
            declined = tally.declined.get(group, [])
            changed, rate = tally.changed[group], len(declined) / accepted
            print(f" {group}: {accepted}, {changed} changed, {len(declined)} declined ({rate:.2%})")
            if options.show_declined:
                show_shortest(declined, options.show_declined)
        sys.stdout.flush()
        faults += len(tally.faults)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
