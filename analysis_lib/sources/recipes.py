"""What each ``source:`` table of a study file is made from, and how."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import atlas, breast, colorectal, knowledge, other_cancers, plain


@dataclass(frozen=True)
class Form:
    """A kind of plain table."""

    suffix: str
    write: Callable[..., None]


EXPRESSION = Form(".parquet", plain.write_expression)
CLINICAL = Form(".csv", plain.write_clinical)
GENE_SETS = Form(".gmt", plain.write_gene_sets)
NETWORK = Form(".csv", plain.write_network)
GENE_LIST = Form(".txt", plain.write_gene_list)


@dataclass(frozen=True)
class Recipe:
    """``convert`` takes the paths of ``files``, in order, and then ``options``."""

    form: Form
    convert: Callable[..., Any]
    files: list[str]
    options: dict[str, str] = field(default_factory=dict)


U133A = "knowledge/scores.hgu133a.RData"
U133PLUS2 = "knowledge/scores.hgu133plus2.RData"
U95AV2 = "knowledge/scores.hgu95av2.RData"
SURVCOMP = "breast/breastCancerData.RData"
WANG = ["breast/xtest.txt", "breast/GSE2034_reduced_expression.csv", U133A]
HATZIS = "breast/Breast.rda"
SCANB = "breast/samplesBC.rda"
SMITH = ["colorectal/supervised_Tumors_df.rda", "colorectal/supervised_patInfo_df.rda"]
SMITH_GEO = "colorectal/GSE17536_full_pdata.csv"
AMC = ["colorectal/silh.RData", "colorectal/GSE33113_full_pdata.csv"]
SVEEN = "colorectal/GSE24549.GPL5175_eset.rda"
SVEEN_GEO = "colorectal/GSE24549-GPL5175_full_pdata.csv"
CANONICAL = "knowledge/c2.cp.v2.5.symbols.gmt"
CURATED = "knowledge/c2.all.v3.0.entrez.gmt"
INTERACTIONS = ["knowledge/HPRD.rda", "knowledge/HumanBioGRIDInteractionEntrezId.rda"]

# MSigDB 2.5 tells its pathways' databases only by the style of their names.
KEGG_NAME = r"HSA\d{5}_.*"
BIOCARTA_NAME = r".*[^_]PATHWAY"
OTHER_NAME = rf"(?!{KEGG_NAME}$|{BIOCARTA_NAME}$).*"


def _series(stem: str, convert: Callable[..., Any] = other_cancers.curated) -> Recipe:
    return Recipe(EXPRESSION, convert, [f"other_cancers/{stem}_eset.rda"])


def _outcome(stem: str, convert: Callable[..., Any] = atlas.curated_clinical) -> Recipe:
    return Recipe(CLINICAL, convert, _series(stem).files)


def _glioma(stem: str, clinical: Callable[..., Any] = atlas.gliovis_clinical) -> dict[str, Recipe]:
    files = [f"atlas/{stem}.Rds"]
    return {
        stem.lower(): Recipe(EXPRESSION, atlas.gliovis, files),
        f"{stem.lower()}_clinical": Recipe(CLINICAL, clinical, files),
    }


def _signals(stem: str, probes: str) -> Recipe:
    return Recipe(EXPRESSION, other_cancers.signals, [f"other_cancers/{stem}.RData", probes])


def _sets(file: str, named: str = ".*") -> Recipe:
    return Recipe(GENE_SETS, knowledge.gene_sets, [file], {"named": named})


RECIPES = {
    "nki_clinical": Recipe(CLINICAL, breast.nki_clinical, ["breast/nejm_table1.zip", SURVCOMP]),
    "wang": Recipe(EXPRESSION, breast.wang, WANG),
    "wang_clinical": Recipe(CLINICAL, breast.wang_clinical, [*WANG, SURVCOMP]),
    "gse2034_clinical": Recipe(CLINICAL, breast.gse2034_clinical, [SURVCOMP]),
    "hatzis": Recipe(EXPRESSION, breast.hatzis, [HATZIS, U133A]),
    "hatzis_clinical": Recipe(CLINICAL, breast.hatzis_clinical, [HATZIS]),
    "scanb": Recipe(EXPRESSION, breast.scanb, ["breast/exprBC.rda", SCANB]),
    "scanb_clinical": Recipe(CLINICAL, breast.scanb_clinical, [SCANB]),
    "gse17536": Recipe(EXPRESSION, colorectal.gse17536, [*SMITH, SMITH_GEO]),
    "gse17536_clinical": Recipe(CLINICAL, colorectal.gse17536_clinical, [SMITH_GEO]),
    "gse33113": Recipe(EXPRESSION, colorectal.gse33113, AMC),
    "gse33113_clinical": Recipe(CLINICAL, colorectal.gse33113_clinical, AMC),
    "gse24549": Recipe(EXPRESSION, colorectal.gse24549, [SVEEN]),
    "gse24549_clinical": Recipe(CLINICAL, colorectal.gse24549_clinical, [SVEEN_GEO]),
    "bladder_gse89": _series("GSE89"),
    "bladder_gse1827": _series("GSE1827"),
    "bladder_gse5287": _series("GSE5287"),
    "bladder_gse37317": _series("GSE37317"),
    "bladder_pmid17099711": _series("PMID17099711.GPL8300"),
    "ovary_gse6822": _series("GSE6822"),
    "ovary_gse8842": _series("GSE8842"),
    "ovary_gse12418": _series("GSE12418"),
    "ovary_gse12470": _series("GSE12470"),
    "ovary_gse19829": _series("GSE19829.GPL8300"),
    "ovary_gse51088": _series("GSE51088", other_cancers.curated_log10),
    "lung_gordon": _signals("gordon", U95AV2),
    "sarcoma_nakayama": _signals("nakayama", U133A),
    "breast_colon_chowdary": _signals("chowdary", U133A),
    **_glioma("Freije", atlas.gliovis_with_repeats),
    **_glioma("Phillips"),
    **_glioma("Nutt"),
    **_glioma("Ducray"),
    **_glioma("Joo"),
    **_glioma("Vital"),
    "chop": Recipe(EXPRESSION, atlas.lenz, ["atlas/chop.rda", U133PLUS2]),
    "chop_clinical": Recipe(CLINICAL, atlas.lenz_clinical, ["atlas/chop.rda"]),
    "rchop": Recipe(EXPRESSION, atlas.lenz, ["atlas/rchop.rda", U133PLUS2]),
    "rchop_clinical": Recipe(CLINICAL, atlas.lenz_clinical, ["atlas/rchop.rda"]),
    "ovary_emtab386": Recipe(EXPRESSION, atlas.annotated, ["atlas/E.MTAB.386.rda"]),
    "ovary_emtab386_clinical": Recipe(CLINICAL, atlas.curated_clinical, ["atlas/E.MTAB.386.rda"]),
    "ovary_gse8842_clinical": _outcome("GSE8842"),
    "ovary_gse19829_clinical": _outcome("GSE19829.GPL8300"),
    "ovary_gse51088_clinical": _outcome("GSE51088"),
    "bladder_gse1827_clinical": _outcome("GSE1827"),
    "bladder_gse5287_clinical": _outcome("GSE5287", atlas.curated_clinical_in_weeks),
    "go": _sets("knowledge/c5.all.v3.0.entrez.gmt"),
    "kegg": _sets(CANONICAL, KEGG_NAME),
    "biocarta": _sets(CANONICAL, BIOCARTA_NAME),
    "genmapp": _sets(CANONICAL, OTHER_NAME),
    # The file's other sets include signatures that were learned on these same patients.
    "reactome": _sets(CURATED, "REACTOME_.*"),
    "transcription_factors": _sets("knowledge/c3.tft.v5.0.symbols.gmt"),
    "cancer_modules": _sets("knowledge/GSEA_cancer_modules.txt"),
    "tissues": Recipe(GENE_SETS, knowledge.tissues, ["knowledge/combine-expression.rda"]),
    "interactions": Recipe(NETWORK, knowledge.interactions, INTERACTIONS),
    "literature": Recipe(GENE_LIST, knowledge.literature, ["knowledge/DGN_PATHID2EXTID.rda"]),
    "mutated": Recipe(GENE_LIST, knowledge.mutated, ["knowledge/WoodColon07.RData"]),
    "chemokine": Recipe(GENE_LIST, knowledge.chemokine, [CURATED]),
}
