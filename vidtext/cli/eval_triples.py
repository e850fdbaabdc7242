"""`vidtext eval triples`."""

from collections.abc import Iterable
from pathlib import Path

import click

from vidtext.cli.base import print_json, printable

TITLES = {
    "methods": "Methods (Tables 2 and 3)",
    "detectable": "The same, nouns that the detector has",
    "corpora": "Corpora (Tables 5 and 6)",
    "weights": "Weights (Figure 6)",
}
ELSEWHERE = "  paper, another test set"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also score an SVO model of each text file here alone. Repeat for several.",
)
@click.option("--json", "as_json", is_flag=True, help="Print our figures as JSON.")
def command(data: Path, corpora: tuple[Path, ...], as_json: bool) -> None:
    """The accuracy of subject, verb and object, beside the paper's.

    DATA holds clips and captions.json, and may hold other-captions.json, of clips that are not there.
    """
    from vidtext.evaluation.triple_tables import PUBLISHED, PUBLISHED_SENTENCES, TripleTables
    from vidtext.mining.corpus import find_corpora

    files = find_corpora(corpora)
    tables = TripleTables(data, progress=True).tables(files)
    if as_json:
        print_json(tables)
        return
    ours = {row["name"] for name in TITLES for row in tables[name]}
    for name, title in TITLES.items():
        if not tables[name]:
            continue
        click.echo(f"{title}, {tables[name][0]['clips']} clips")
        click.echo(f"{'':34}{'binary %':^32}{'WUP %':^32}\n{'':34}{' subject    verb  object     all' * 2}")
        for row in tables[name]:
            _line(row["name"], [*row["binary"].values(), *row["wup"].values()])
            if row["name"] in PUBLISHED and name != "detectable":
                _line(ELSEWHERE, PUBLISHED[row["name"]])
        for corpus in PUBLISHED if name == "corpora" else ():
            if corpus not in ours | {"Train Desc."}:
                _line(f"  paper's {corpus}", PUBLISHED[corpus])
        click.echo()
    click.echo(f"{'Sentences (Table 4)':34}  BLEU-4  METEOR")
    for row in tables["sentences"]:
        _line(row["name"], [row["bleu4"], row["meteor"]])
        if row["name"] in PUBLISHED_SENTENCES:
            _line(ELSEWHERE, PUBLISHED_SENTENCES[row["name"]])


def _line(name: str, figures: Iterable[float]) -> None:
    click.echo(f"{printable(name):34}" + "".join(f"{figure:8.2f}" for figure in figures))
