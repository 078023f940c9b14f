"""Each scoring method for one set, as its paper words it."""

import numpy as np
import pandas as pd
from scipy import stats

import analysis_lib as al
from analysis_lib.modules import Discretizer


def z_scores(train, table, genes):
    return ((table - train.mean()) / train.std())[genes]


def mean(train, labels, test, genes, *_):
    return z_scores(train, test, genes).mean(axis=1)


def ssgsea(train, labels, test, genes, *_):
    def walk(sample):
        rank = sample.dropna().rank().sort_values(ascending=False)
        hit = rank.index.isin(genes)
        up = np.cumsum(hit * rank**0.25) / np.sum(hit * rank**0.25)
        return np.sum(up - np.cumsum(~hit) / np.sum(~hit))

    return test.apply(walk, axis=1)


def singscore(train, labels, test, genes, *_):
    def rescaled(sample):
        rank = sample.dropna().rank()
        own, ordered = rank[rank.index.isin(genes)], np.arange(1, len(rank) + 1)
        least, most = ordered[: len(own)].mean(), ordered[-len(own) :].mean()
        return (own.mean() - least) / (most - least) - 0.5

    return test.apply(rescaled, axis=1)


def plage(train, labels, test, genes, *_):
    vector = np.linalg.svd(z_scores(train, train, genes).astype(float))[2][0]
    return z_scores(train, test, genes).fillna(0) @ (vector * np.sign(vector.sum()))


def corg(train, labels, test, genes, *_):
    def t(values):
        return stats.ttest_ind(values[labels == 1], values[labels == 0]).statistic

    z = z_scores(train, train, genes)
    each = pd.Series(t(z), genes)
    side = np.sign(each.mean())
    queue = list((side * each).sort_values(ascending=False).index)
    size = 1
    while size < len(queue):
        now, then = (side * t(z[queue[:n]].sum(axis=1)) for n in (size, size + 1))
        if then <= now:
            break
        size += 1
    return z_scores(train, test, queue[:size]).sum(axis=1) / np.sqrt(size)


def activity(train, labels, test, genes, sets, name):
    return al.module_activity(Discretizer.fit(train).transform(test), sets)[name]
