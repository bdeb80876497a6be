from concurrent.futures import ThreadPoolExecutor

import sqlalias


def test_threads_do_not_share_a_parser():
    def dealias(n):
        items = ", ".join(f"date_trunc('day', a.c{i})" for i in range(150))
        text = sqlalias.dealias(f"select {items} from t{n} a", dialect="postgres").text
        return text == f"select {items.replace('a.', f't{n}.')} from t{n}"

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(dealias, range(60)))
