"""`evgrade tag` and `evgrade tagger`. They need no database."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evgrade.cli.common import Format, Out, output_format, print_rows
from evgrade.cli.console import progress_display, say
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.progress import Progress
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.sentences.abstracts import SplitDocument
    from evgrade.sentences.tagger import Tagger
    from evgrade.sentences.training.pretraining import Pretrained
    from evgrade.sentences.training.train import TaggerRecipe

tagger_app = typer.Typer(help="Train and evaluate sentence taggers.")

Corpus = Annotated[
    Path, typer.Argument(metavar="FILE", help="Labelled JSON lines, or the ALTA 2012 task's CSV.")
]
TaggerFolder = Annotated[
    Path | None,
    typer.Option("--tagger", metavar="FOLDER", help="Your own tagger, not the packaged one."),
]
RecipeName = Annotated[
    str | None, typer.Option("--recipe", help="fast (the default), or the paper's: lui2012.")
]
FeatureSets = Annotated[
    list[str] | None,
    typer.Option(
        "--feature-set", help="Replaces the recipe's, as in pos:prior-2. May be repeated."
    ),
]
PlainRecords = Annotated[
    list[Path] | None,
    typer.Option("--records", help="Learn headings and word vectors from these. May be repeated."),
]
Excluded = Annotated[
    list[Path] | None,
    typer.Option(
        "--exclude", help="Keep this labelled file's PMIDs out of --records. May be repeated."
    ),
]


def tag(
    file: Annotated[
        Path,
        typer.Argument(
            help="PubMed records, JSON lines of split abstracts, or the ALTA 2012 task's CSV. "
            "- is standard input."
        ),
    ],
    out: Out = None,
    format: Annotated[
        str | None,
        typer.Option(help="jsonl (the default), or a row per sentence: table, csv or xlsx."),
    ] = None,
    tagger: TaggerFolder = None,
) -> None:
    """Label each sentence: background, population, intervention, outcome, study design, other."""
    from evgrade.reports.tables.rows import write_json_lines, write_rows
    from evgrade.sentences.files.records import tag_file
    from evgrade.sentences.sentence import LABELS

    as_rows = out is not None and out.suffix.lower() in (".csv", ".xlsx")
    format = output_format(format or (None if as_rows else "jsonl"), out)
    if out and out.exists() and file.exists() and out.samefile(file):
        raise InputError(f"{out} is the input. Write to another file.")
    loaded = _load(tagger)
    faults: list[EvgradeError] = []
    with progress_display() as progress:
        tagged = tag_file(sys.stdin.buffer if str(file) == "-" else file, loaded, progress)
        tagged = _until_cut_off(tagged, faults)
        if format == "jsonl":
            write_json_lines(tagged, out)
        else:
            shown = () if format == "table" else LABELS
            columns = ("pmid", "sentence", "labels", *shown, "text")
            write_rows(_sentence_rows(tagged), columns, format, out)
    if faults:
        raise faults[0]


def _until_cut_off(
    tagged: Iterator[dict[str, Any]], faults: list[EvgradeError]
) -> Iterator[dict[str, Any]]:
    """Lets the output of a cut-off file's whole records be finished before the error."""
    from evgrade.pubmed.parsing.files import CutOffFile

    try:
        yield from tagged
    except CutOffFile as error:
        faults.append(error)


def _sentence_rows(tagged: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for abstract in tagged:
        for number, sentence in enumerate(abstract["sentences"], 1):
            place = {"pmid": abstract["pmid"], "sentence": number}
            yield place | sentence | sentence["probabilities"]


@tagger_app.command()
def train(
    file: Corpus,
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to save the tagger.")
    ],
    recipe: RecipeName = None,
    feature_sets: FeatureSets = None,
    records: PlainRecords = None,
    exclude: Excluded = None,
) -> None:
    """Train a tagger for `evgrade tag --tagger`."""
    from evgrade.sentences.files.documents import read_corpus
    from evgrade.sentences.training.train import TaggerTrainer

    chosen = _recipe(recipe, feature_sets)
    _check_destination(folder)
    with progress_display() as progress:
        documents = read_corpus(file, progress)
        pretrained = _pretrained(records, exclude, documents, progress)
        trainer = TaggerTrainer(documents, chosen, pretrained)
        progress.note(f"Training on {counted(len(documents), 'abstract')}.")
        tagger = trainer.fit_tagger()
    tagger.save(folder)
    used = [feature_set.name for feature_set in tagger.categories.feature_sets]
    if unused := [name for name in chosen.feature_sets if name not in used]:
        say(f"Left out for lack of headings, --records or terms: {', '.join(unused)}.")
    say(f"Saved a tagger with {counted(len(used), 'feature set')} in {folder}.")


@tagger_app.command()
def evaluate(
    file: Corpus,
    tagger: TaggerFolder = None,
    train_file: Annotated[
        Path | None, typer.Option("--train", help="Train on this file, then score FILE.")
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(metavar="N", min=2, max=100, help="Cross-validate on FILE, by abstract."),
    ] = None,
    recipe: RecipeName = None,
    feature_sets: FeatureSets = None,
    records: PlainRecords = None,
    exclude: Excluded = None,
    hide_headings: Annotated[
        bool, typer.Option("--hide-headings", help="Hide the scored sentences' headings.")
    ] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Score a tagger by AUC and F1. With --train or --folds, compare it with concatenation."""
    from evgrade.sentences.files.documents import read_corpus
    from evgrade.sentences.training import evaluation

    if sum(option is not None for option in (tagger, train_file, folds)) > 1:
        raise InputError("Choose one of --tagger, --train and --folds.")
    if not (train_file or folds) and (recipe or feature_sets or records or exclude):
        raise InputError("Options for training need --train or --folds.")
    format = output_format(format, out)
    chosen = _recipe(recipe, feature_sets)
    with progress_display() as progress:
        test = read_corpus(file, progress)
        training = read_corpus(train_file, progress) if train_file else []
        pretrained = _pretrained(records, exclude, [*training, *test], progress)
        if folds:
            rows = evaluation.cross_validate(
                test, chosen, pretrained, folds, hide_headings=hide_headings, progress=progress
            )
        elif train_file:
            progress.note(f"Training on {counted(len(training), 'abstract')}.")
            rows = evaluation.score_split(
                training, test, chosen, pretrained, hide_headings=hide_headings
            )
        else:
            rows = evaluation.score_tagger(_load(tagger), test, hide_headings=hide_headings)
    say(f"Scored {counted(len(test), 'abstract')}. Under each label stands its F1.")
    print_rows(rows, evaluation.COLUMNS, format, out)


def _load(folder: Path | None) -> "Tagger":
    from evgrade.sentences.tagger import Tagger
    from evgrade.sentences.tagging import packaged_tagger

    return Tagger.load(folder) if folder else packaged_tagger()


def _recipe(name: str | None, feature_sets: list[str] | None) -> "TaggerRecipe":
    from evgrade.sentences.training.train import get_recipe

    return get_recipe(name or "fast", feature_sets or ())


def _check_destination(folder: Path) -> None:
    from evgrade.learning.model_files import read_kind
    from evgrade.sentences.tagger import KIND

    if not next(path for path in (folder, *folder.parents) if path.exists()).is_dir():
        raise InputError(f"{folder} cannot be a folder: a file is in the way.")
    if (folder / "model.json").exists() and read_kind(folder) != KIND:
        raise InputError(f"{folder} holds another kind of model. Choose another folder.")


def _pretrained(
    records: list[Path] | None,
    exclude: list[Path] | None,
    annotated: Sequence["SplitDocument"],
    progress: Progress,
) -> "Pretrained | None":
    from evgrade.sentences.files.documents import read_corpus
    from evgrade.sentences.files.records import unlabelled_abstracts
    from evgrade.sentences.training.pretraining import pretrain

    if not records:
        return None
    excluded = [document for path in exclude or () for document in read_corpus(path, progress)]
    abstracts = unlabelled_abstracts(records, [*annotated, *excluded], progress)
    progress.note(f"Learning headings and word vectors from {counted(len(abstracts), 'record')}.")
    return pretrain(abstracts)
