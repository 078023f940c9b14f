"""The ``compendium`` command. Each subcommand imports what it needs, so help is instant."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import CompendiumError

STUDY_HELP = "'bundled', 'full', 'atlas', or the path of a study .toml file"
READING = {
    "scale": "log, log10, ln, linear or counts",
    "genes_in": "rows or columns",
    "gene_column": "the column that names the genes",
    "sheet": "the workbook's sheet",
    "decimal": "the decimal mark",
}
# Parameters of notebook 12, which has their types and defaults.
VALIDATING = {
    "disease": ("NAME", "needed if the study has more than one, and the score names none"),
    "cohorts": ("NAMES", "only these, with commas between"),
    "horizon": ("YEARS", "default: the study's"),
    "max_stage": ("N", "leave out patients at a later stage; default: each cohort's own limit"),
    "base_rate": ("P", "for a model's probabilities: the expected share with an event"),
    "seed": ("N", "draws the random signatures"),
}
OUTCOME = {
    "event": "the column of events, or none",
    "time": "the column of follow-up times",
    "time_unit": "days, weeks, months or years",
}


def build_parser() -> argparse.ArgumentParser:
    """The command's arguments."""
    parser = argparse.ArgumentParser(
        prog="compendium", description="Predict cancer outcome from gene modules."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="execute the notebooks on a study, and write a report")
    run.add_argument("study", nargs="?", default="bundled", metavar="STUDY", help=STUDY_HELP)
    run.add_argument("--out", type=Path, metavar="DIR", help="default: results/NAME_OF_STUDY")
    run.add_argument("--only", nargs="+", default=[], metavar="NN", help="notebooks, as in 04 09")
    run.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in every notebook that has it; may be repeated",
    )
    run.add_argument("--sweep", type=Path, metavar="FILE", help="a TOML grid of parameters")
    run.add_argument("--scheduler", metavar="ADDRESS", help="an existing Dask scheduler")
    run.set_defaults(command=_run)

    check = commands.add_parser("check", help="say what is understood of a study's files")
    check.add_argument("study", metavar="STUDY", help=STUDY_HELP)
    check.set_defaults(command=_check)

    train = commands.add_parser("train", help="train a predictor, and save it as JSON")
    train.add_argument("study", metavar="STUDY", help=STUDY_HELP)
    train.add_argument("--out", type=Path, required=True, metavar="MODEL")
    train.add_argument("--disease", help="needed if the study has more than one")
    train.add_argument(
        "--method",
        choices=["risk", "van-vliet", "li"],
        default="risk",
        help="the risk model (default), or one paper's classifier",
    )
    train.add_argument("--horizon", type=float, metavar="YEARS", help="default: the study's")
    train.add_argument(
        "--max-stage",
        type=int,
        default=0,
        metavar="N",
        help="leave out patients at a later stage; default: each cohort's own limit",
    )
    train.add_argument(
        "--start-from", metavar="MODEL", help="a shipped or saved risk model, to be updated"
    )
    train.add_argument("--seed", type=int, default=0)
    train.set_defaults(command=_train)

    predict = commands.add_parser("predict", help="score patients with a saved predictor")
    predict.add_argument("model", metavar="MODEL", help="a model file, or a disease such as breast")
    predict.add_argument("expression", type=Path, metavar="EXPRESSION")
    predict.add_argument("--out", type=Path, required=True, metavar="CSV")
    predict.add_argument(
        "--reference",
        type=Path,
        metavar="EXPRESSION",
        help="a cohort from the same platform; default: the file itself, if large enough",
    )
    predict.add_argument(
        "--clinical",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="variables and any outcomes of the patients and the reference; may be repeated",
    )
    for name, meaning in OUTCOME.items():
        predict.add_argument(f"--{name.replace('_', '-')}", help=f"in --clinical: {meaning}")
    predict.add_argument(
        "--base-rate",
        metavar="P",
        help="the share of the reference with an event by the model's horizon, as 0.25 or 25%%",
    )
    predict.add_argument("--endpoint", default="", help="the name of that event, such as relapse")
    predict.add_argument("--probe-map", type=Path, metavar="FILE", help="probes to genes")
    predict.add_argument("--keep-normal", action="store_true", help="score normal tissue too")
    for name, meaning in READING.items():
        predict.add_argument(
            f"--{name.replace('_', '-')}", help=f"if a table is ambiguous: {meaning}"
        )
    predict.set_defaults(command=_predict)

    validate = commands.add_parser("validate", help="test whether a score is prognostic")
    validate.add_argument(
        "score",
        metavar="SCORE",
        help="a file of genes, weights, or up and down sets; a saved model; a shipped model's "
        "disease; a published signature's name; or genes with commas between",
    )
    validate.add_argument(
        "study", nargs="?", metavar="STUDY", help=f"{STUDY_HELP}; default: by the disease"
    )
    validate.add_argument("--out", type=Path, required=True, metavar="DIR")
    for name, (value, meaning) in VALIDATING.items():
        validate.add_argument(f"--{name.replace('_', '-')}", metavar=value, help=meaning)
    validate.set_defaults(command=_validate)

    cache = commands.add_parser("cache", help="list or clear the cache")
    cache.add_argument("action", nargs="?", choices=["list", "clear"], default="list")
    cache.add_argument("--downloads", action="store_true", help="clear the downloads too")
    cache.set_defaults(command=_cache)

    student = commands.add_parser("student", help="write the notebooks without their solutions")
    student.add_argument("--out", type=Path, default=Path("student"), metavar="DIR")
    student.set_defaults(command=_student)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    options = build_parser().parse_args(arguments)
    try:
        return options.command(options) or 0
    except (CompendiumError, OSError) as error:
        print(f"compendium: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("compendium: interrupted. The same command resumes.", file=sys.stderr)
        return 130


def _run(options: argparse.Namespace) -> int:
    from .cluster import use_cluster
    from .run import run
    from .sweep import sweep

    use_cluster(options.scheduler)
    request = (options.study, options.out, options.only, dict(options.parameters))
    succeeded = sweep(options.sweep, *request) if options.sweep else run(*request).succeeded
    return 0 if succeeded else 1


def _check(options: argparse.Namespace) -> int:
    from ..check import check_study

    report = check_study(options.study)
    print(report)
    return 0 if report.ok else 1


def _train(options: argparse.Namespace) -> None:
    from .train import train

    choices = (options.disease, options.method, options.horizon, options.seed, options.max_stage)
    train(options.study, options.out, *choices, options.start_from)


def _predict(options: argparse.Namespace) -> None:
    from .predict import Background, predict

    files = (options.model, options.expression, options.out, options.reference, options.probe_map)
    outcome = {name: getattr(options, name) for name in OUTCOME}
    known = Background(options.clinical, outcome, options.base_rate, options.endpoint)
    predict(
        *files, options.keep_normal, known, **{name: getattr(options, name) for name in READING}
    )


def _validate(options: argparse.Namespace) -> None:
    from .validate import validate

    given = {name: value for name in VALIDATING if (value := getattr(options, name)) is not None}
    validate(options.score, options.study, options.out, given)


def _cache(options: argparse.Namespace) -> None:
    from .cache_command import clear, describe

    if options.action == "clear":
        clear(options.downloads)
    print(describe())


def _student(options: argparse.Namespace) -> None:
    from .student import write_student_notebooks

    write_student_notebooks(options.out)
    print(f"The student notebooks are in {options.out}")


if __name__ == "__main__":
    sys.exit(main())
