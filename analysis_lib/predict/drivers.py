"""What pushes each patient's risk furthest, as columns of a table."""

from typing import Any

import numpy as np
import pandas as pd

from .reference import Reference, row_chunks

DRIVERS = 3


def of_processes(
    shares: pd.DataFrame, parts: pd.DataFrame, risk: pd.Series, percentile: pd.Series
) -> pd.DataFrame:
    """From ``parts``, each with a ``direction`` and ``genes``. All effects make the risk."""
    shares = shares[parts.index]
    table = _ranked(shares, np.sign(shares) * parts["direction"], percentile, parts["genes"])
    return table.assign(remainder=risk - table.filter(like="effect_").fillna(0).sum(axis=1))


def of_modules(
    method: Any, expression: pd.DataFrame, cohort: pd.DataFrame, percentile: pd.Series
) -> pd.DataFrame:
    """For a paper's classifier: its modules, each with where its genes lie on the whole."""
    reference, tables = Reference.of(cohort), []
    # Each call reads the whole reference again, so the chunks grow with it.
    for chunk in row_chunks(expression, len(cohort) // 4):
        shares, z = method.contributions(chunk, cohort), reference.z_scores(chunk)
        sums = method.modules_.select(shares.columns).membership(z.columns) @ z.to_numpy().T
        tables.append(_ranked(shares, sums.T, percentile.loc[chunk.index]))
    return pd.concat(tables)


def _ranked(
    shares: pd.DataFrame, levels: Any, percentile: pd.Series, genes: pd.Series | None = None
) -> pd.DataFrame:
    """The largest shares towards each patient's side of the reference's median."""
    # Shares of 0, which push nobody, fill the places of a model with too few parts.
    values, levels = (
        np.pad(np.asarray(a, float), ((0, 0), (0, DRIVERS))) for a in (shares, levels)
    )
    names = np.array([*shares.columns, *[""] * DRIVERS], object)
    side, patients, columns = np.where(percentile >= 50, 1, -1), np.arange(len(shares)), {}
    order = np.argsort(-side[:, None] * values, axis=1, kind="stable")[:, :DRIVERS]
    for rank, chosen in enumerate(order.T, start=1):
        effects, level = values[patients, chosen], levels[patients, chosen]
        pushes = effects * side > 0
        direction = np.select([level > 0, level < 0], ["up", "down"], "")
        columns[f"driver_{rank}"] = np.where(pushes, names[chosen], "")
        columns[f"direction_{rank}"] = np.where(pushes, direction, "")
        columns[f"effect_{rank}"] = np.where(pushes, effects, np.nan)
        if genes is not None:
            columns[f"genes_{rank}"] = genes.reindex(columns[f"driver_{rank}"], fill_value="").array
    return pd.DataFrame(columns, shares.index)
