"""How the benchmarks print their figures."""

import pandas as pd


def show(title: str, table: pd.DataFrame, digits: int = 3) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:.{digits}f}"
        return str(value)

    lines = [[table.index.name or "", *table.columns], ["---", *["--:"] * table.shape[1]]]
    lines += [list(row) for row in table.itertuples()]
    print(f"### {title}\n")
    print("".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines), flush=True)
