"""The results of `vidtext eval feelings` as text, with the paper's figures beside them."""

from collections.abc import Iterable, Sequence
from typing import Any

from vidtext.feelings.index import WINDOWS

# The paper's Table 4: precision, recall and F of F1, then of CWSA-F1.
PAPER_MODELS = {
    "unif": (0.107, 0.750, 0.187, 0.284, 0.289, 0.286),
    "freq": (0.107, 0.750, 0.187, 0.362, 0.352, 0.355),
    "sent": (0.194, 0.293, 0.227, 0.366, 0.376, 0.368),
    "vec": (0.226, 0.145, 0.175, 0.399, 0.392, 0.393),
    "coref": (0.264, 0.251, 0.253, 0.382, 0.461, 0.416),
    "event": (0.231, 0.303, 0.256, 0.446, 0.488, 0.463),
    "ens": (0.259, 0.296, 0.274, 0.488, 0.517, 0.500),
}
# Table 5: CWSA-F1, its difference from coref's, and the p-value.
PAPER_WINDOWS = {
    "win-0": (0.389, -0.028, 0.007),
    "win-1": (0.415, -0.001, 0.463),
    "win-2": (0.400, -0.016, 0.031),
    "win-3": (0.393, -0.023, 0.003),
}
# Table 6: the CWSA-F1 of unif and of ens.
PAPER_CATEGORIES = {
    "children": (0.208, 0.360),
    "police": (0.331, 0.601),
    "sports": (0.232, 0.413),
    "others": (0.316, 0.546),
}


def format_tables(results: dict[str, Any]) -> str:
    models = results["models"]
    tables = [
        _table(
            "Models (the paper's Table 4)",
            ["model", "videos", "F1 p", "F1 r", "F1", "CWSA p", "CWSA r", "CWSA-F1", "SA-F1"],
            (
                [
                    name,
                    results["videos"][name],
                    *_beside(row["f1"] + row["cwsa_f1"], PAPER_MODELS.get(name)),
                    row["sa_f1"][2],
                ]
                for name, row in models.items()
                if name not in WINDOWS
            ),
        ),
        _table(
            "Windows (Table 5)",
            ["model", "CWSA-F1", "versus coref", "p-value"],
            (
                [
                    row["model"],
                    *_beside(
                        [models[row["model"]]["cwsa_f1"][2], row["gain"], row["p_value"]],
                        PAPER_WINDOWS[row["model"]],
                    ),
                ]
                for row in results["windows"]
            ),
        ),
        _table(
            "CWSA-F1 by kind of video (Table 6)",
            ["kind", "videos", "unif", "ens", "default"],
            (
                [
                    name,
                    row["videos"],
                    *_beside([row["unif"], row["ens"]], PAPER_CATEGORIES[name]),
                    row["default"],
                ]
                for name, row in results["categories"].items()
            ),
        ),
        _table(
            "CWSA-F1 of each role against that role's own labels",
            ["model", "subject", "object", "videos in which that beats the swap"],
            ([name, *row.values()] for name, row in results["roles"].items()),
        ),
        _table(
            "One-tailed bootstrap tests of the difference in CWSA-F1",
            ["model", "versus", "difference", "p-value"],
            (list(row.values()) for row in results["tests"]),
        ),
    ]
    return "\n\n".join(["The paper's figures, on its 26 chase videos, are in brackets.", *tables])


def _beside(ours: Sequence[float], papers: Sequence[float] | None) -> list[str]:
    if papers is None:
        return [f"{value:.3f}" for value in ours]
    return [f"{value:.3f} ({paper:.3f})" for value, paper in zip(ours, papers, strict=True)]


def _table(title: str, header: list[str], rows: Iterable[list[Any]]) -> str:
    cells = [
        header,
        *([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join([title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)])
