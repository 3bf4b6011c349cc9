"""The peer for `kdeck check`: read, join and de-duplicate a tree's tables with pandas.

It only finds duplicates, and writes no merged file, so it does less than aiter's loader.
"""

import sys
from pathlib import Path

import pandas as pd


def count_duplicates(root, family):
    models = root.glob(f"model_configs/*{family}*.csv")
    paths = [root / f"{family}.csv", *(path for path in models if "untuned" not in path.name)]
    frames = [pd.read_csv(path) for path in paths if path.exists()]
    for frame in frames:
        if "gfx" not in frame:
            frame["gfx"] = frame["cu_num"].map({256: "gfx950"}).fillna("gfx942")
    table = pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)
    untuned = root / ("untuned".join(family.rsplit("tuned", 1)) + ".csv")
    names = dict.fromkeys([*pd.read_csv(untuned, nrows=0).columns, "cu_num", "gfx", "_tag"])
    return len(table) - len(table.drop_duplicates([name for name in names if name in table]))


if __name__ == "__main__":
    tree = Path(sys.argv[1])
    families = [path.stem.replace("untuned", "tuned") for path in tree.glob("*untuned*.csv")]
    print(sum(count_duplicates(tree, family) for family in families))
