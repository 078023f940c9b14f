"""A predictor as JSON text: versioned, readable, checksummed, and never code."""

import gzip
import hashlib
import json
import math
import os
from importlib import import_module
from pathlib import Path
from typing import Any

from .._runtime.paths import DATA
from ..errors import InputError
from ..gene_sets import GeneSets
from .frozen import SavedModel
from .reference import MIN_REFERENCE

KIND = "module-compendium predictor"
FORMAT = 2
MODELS = DATA / "models"
MAX_BYTES = 500 * 2**20
# The public name of each method's estimator, which is imported only when a file asks for it.
ESTIMATORS = {
    "risk": "RiskModel",
    "ridge-cox": "RidgeCox",
    "signature": "Signature",
    "van-vliet": "VanVliet",
    "simple-bayes": "SimpleBayes",
    "li": "OverlapClassifier",
    "top-genes": "TopGenesClassifier",
}
_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def write_model(estimator: Any, path: str | os.PathLike[str]) -> None:
    """Save a fitted estimator."""
    Path(path).write_bytes(to_json(SavedModel(estimator)).encode())


def shipped_models() -> dict[str, Path]:
    """The file of each model that comes with the library, by its disease."""
    return {path.name.split(".")[0]: path for path in sorted(MODELS.glob("*.json.gz"))}


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """The model in a file that ``compendium train`` or ``save`` wrote, or a shipped one."""
    if not Path(path).is_file() and (shipped := shipped_models().get(str(path).casefold())):
        return from_json(gzip.decompress(shipped.read_bytes()), f"The {path} model")
    if not Path(path).exists() or Path(path).is_dir():
        raise InputError(
            f"{path} is no model file, nor a shipped model: {', '.join(shipped_models())}."
        )
    if Path(path).stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over 500 MB, which no model is. Give the model first.")
    return from_json(Path(path).read_bytes(), str(path))


def to_json(model: SavedModel) -> str:
    """The text of a model file, with one module or one weight on each line."""
    estimator = model.estimator
    document = {
        "kind": KIND,
        "format": FORMAT,
        "method": estimator.method,
        "about": model.about,
        "marks": getattr(estimator, "marks_", []),
        "parameters": estimator.parameters(),
        "modules": {str(name): sorted(genes) for name, genes in estimator.modules_.items()},
    }
    return _lay_out(document | {"sha256": _checksum(document)}) + "\n"


def from_json(text: str | bytes, source: str = "The model") -> SavedModel:
    """The model in a file's text. ``source`` names the file in errors."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source} is not a model, or is damaged: it is not JSON ({error}). "
            "Give the whole file that `compendium train` wrote."
        ) from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InputError(
            f"{source} is JSON, but not a model of this project. Make one with `compendium train`."
        )
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{source} is in format {version}, newer than this version reads ({FORMAT}). "
            "Upgrade module-compendium, or train the model again."
        )
    damaged, fix = f"{source} is damaged or was edited", "Use the original, or train it again."
    if document.pop("sha256", None) != _checksum(document):
        raise InputError(f"{damaged}: it does not match its checksum. {fix}")
    try:
        document = _from_format_1(document) if version == 1 else document
        kind = getattr(import_module("analysis_lib"), ESTIMATORS[document["method"]])
        estimator = kind.restore(GeneSets(document["modules"]), document["parameters"])
        estimator.marks_ = document["marks"]
        return SavedModel(estimator, document["about"])
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{damaged}: a part cannot be read ({error}). {fix}") from None


def _from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """The same model in format 2. It keeps its risks, and knows its cohorts only by name."""
    cohorts, parameters = document["about"].get("trained_on", []), dict(document["parameters"])
    if document["method"] == "risk":
        line, patients = parameters["calibration"], sum(c["patients"] for c in cohorts)
        rate = 1 / (1 + math.exp(-line["intercept"]))
        # The usual error of a logistic slope; the spread between cohorts was not kept.
        error = (max(patients, MIN_REFERENCE) * rate * (1 - rate)) ** -0.5
        parameters["calibration"] = {"rate": rate, "slope": line["slope"], "error": error}
        parameters = {"horizon": document["about"].get("horizon_years") or 5.0} | parameters
        parameters |= {"damping": None, "clinical": None}
        if own := parameters.get("training"):
            parameters["training"] = own | {"shares": [0] * len(own["centre"])}
    marks = [{"cohort": cohort["cohort"]} for cohort in cohorts]
    return document | {"format": 2, "marks": marks, "parameters": parameters}


def _checksum(document: dict[str, Any]) -> str:
    """Of the content and not the layout, so that other line ends or indents do no harm."""
    return hashlib.sha256(json.dumps(document).encode()).hexdigest()


def _lay_out(value: Any, indent: str = "") -> str:
    """Indented JSON in which a list of numbers, or a record of a table, stays on one line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_line(key)}: {_lay_out(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _line(item) for item in value) + f"\n{indent}]"
    return _line(value)
