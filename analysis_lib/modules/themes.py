"""What the names of gene sets say: a theme for a group of sets, and a module for a theme."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from ..errors import NotApplicable
from ._kernels.hypergeometric import log_upper_tail
from .enrichment import Enrichment

IN_SIGNATURE, OUTSIDE_SIGNATURE = "in the signature", "outside the signature"
# Databases have several names for one subject.
SYNONYMS = {
    "cell cycle": ("mitotic", "mitosis", "m phase", "g2m"),
    "dna damage": ("dna repair",),
    "e2f": ("e2f1", "e2f4"),
    "glycolysis": ("glycolytic",),
    "oct1": ("pou2f1",),
    "proteasome": ("proteasomal",),
}
_TERMS = 3  # in a theme, at most
_FILLERS = re.compile(
    r"go(bp|cc|mf)?|reactome|wp|kegg|biocarta|hallmark|pid|module|[a-z]|q?\d+|of|to|in|by|and|the"
    r"|via|or|for|from|on|with|process(es)?|pathways?|regulation|positive|negative|activity"
    r"|mediated|dependent|involved|up|dn|unknown"
)
_ABBREVIATIONS = re.compile(r"\b(\w*\d\w*|\w{2,3})\b|rna\b")


def words(name: str) -> list[str]:
    """The lower-case words of a name."""
    return re.findall(r"[^\W_]+", name.lower())


def named(phrases: str | Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that hold a phrase or its synonym as whole words, in any case and punctuation."""
    plain = [" ".join(words(p)) for p in ([phrases] if isinstance(phrases, str) else phrases)]
    wanted = [f" {form} " for phrase in plain for form in (phrase, *SYNONYMS.get(phrase, ()))]
    spaced = {name: f" {' '.join(words(name))} " for name in names}
    return [name for name, text in spaced.items() if any(form in text for form in wanted)]


def pick_module(
    phrase: str, modules: Enrichment, signature: Iterable[str], ranking: Iterable[str] = ()
) -> pd.Series:
    """The first ``module`` whose closest gene set is named after ``phrase``.

    Those of the ``signature`` come first, then those of ``ranking``, then the others.
    """
    closest, signature = modules.closest(), list(signature)
    about = closest.index[closest.isin(named(phrase, closest))]
    if about.empty:
        raise NotApplicable(f"No module is closest to a gene set named after {phrase!r}.")
    module = next(name for name in [*signature, *ranking, *about] if name in about)
    pick = {
        "module": module,
        "closest set": closest[module],
        "-log10 p": modules.scores[module].max(),
        "status": IN_SIGNATURE if module in signature else OUTSIDE_SIGNATURE,
    }
    return pd.Series(pick, name=phrase)


def theme(group: Sequence[str], collection: Sequence[str]) -> str:
    """The words, or pairs of words, most over-represented in a group of the collection's names.

    A term must be in two of the group's names and in a tenth of them. With none, it is "mixed".
    """
    vocabulary = {word for name in collection for word in words(name)}
    inside, overall = (
        Counter(term for name in names for term in _terms(name, vocabulary))
        for names in (group, collection)
    )
    common = sorted(term for term, count in inside.items() if count >= max(2, len(group) / 10))
    if not common:
        return group[0] if len(group) == 1 else "mixed"
    hits, marked = ([counts[term] for term in common] for counts in (inside, overall))
    log_p = log_upper_tail(hits, len(collection), marked, len(group)).round(6)
    chosen: list[str] = []
    for _, _, term in sorted(zip(log_p, (-len(term) for term in common), common, strict=True)):
        # A word that mostly comes in one pair stands for it: "cell cycle", not "cycle".
        pairs = [t for t in common if term in t.split() and 2 * inside[t] > inside[term]]
        term = max(pairs, key=lambda t: (inside[t], len(t)), default=term)
        if not set(term.split()) & set(" ".join(chosen).split()):
            chosen.append(term)
    return _ABBREVIATIONS.sub(lambda found: found[0].upper(), ", ".join(chosen[:_TERMS]))


def _terms(name: str, vocabulary: set[str]) -> set[str]:
    kept = ["" if _FILLERS.fullmatch(word) else word for word in words(name)]
    kept = [w[:-1] if len(w) > 4 and w[-1] == "s" and w[:-1] in vocabulary else w for w in kept]
    pairs = (f"{a} {b}" for a, b in itertools.pairwise(kept) if a and b)
    return {*filter(None, kept), *pairs}
