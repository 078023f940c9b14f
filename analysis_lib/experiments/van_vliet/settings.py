"""Everything that a reader may choose in van Vliet's analyses."""

from dataclasses import dataclass
from numbers import Real

from ..._runtime.arguments import check_count, check_rate
from ...errors import InputError, unknown
from ...modules.activity import FAMILIES, FAMILY, FDR
from ...modules.discretize import RULE, RULES
from ..settings import SharedSettings


@dataclass(frozen=True, kw_only=True)
class Settings(SharedSettings):
    """The parameters of notebooks 01 to 06. Vary one with ``dataclasses.replace``.

    Empty names take the study's roles, and a horizon of 0 each cohort's own.
    """

    training: str = ""
    validation: str = ""
    gene_sets: str = "gene_sets"
    discretization: str = RULE
    fdr: float = FDR
    fdr_family: str = FAMILY
    single_sets: bool = True
    common_genes: bool = True
    max_features: int = 200
    repeats: int = 100
    min_tpr: float = 0.5
    splits: int = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.training and self.training == self.validation:
            raise InputError(
                f"training and validation are both {self.training!r}. Name two cohorts."
            )
        if not (isinstance(self.min_tpr, Real) and 0 <= self.min_tpr < 1):
            raise InputError(f"min_tpr is a rate from 0 to below 1, not {self.min_tpr!r}.")
        if self.discretization not in RULES:
            raise unknown("discretization", self.discretization, RULES)
        if self.fdr_family not in FAMILIES:
            raise unknown("FDR family", self.fdr_family, FAMILIES)
        check_rate("fdr", self.fdr)
        for name in "max_features", "repeats", "splits":
            check_count(name, getattr(self, name))
