"""The keys of the grids' tables, which the claims read without loading any method."""

CUT_OFF = 0.005  # the p-value that the paper's top 500 modules stay under

KNOWN = ("omim", "literature")  # the study's lists of known genes
LISTS = {  # behind each claim about what the top modules hold
    "known_follow_outcome": KNOWN,
    "mutated_modules": ("mutated",),
    "chemokine_pathway": ("chemokine",),
}
MODULES, T_TEST, WHOLE_SETS = "modules", "t-test genes", "GO sets"  # ways to pick genes
T_TEST_WITHIN = "t-test in modules"  # from the modules' genes, where the paper's picks from all

GENES, LEAVE_ONE_OUT = "single genes", "leave-one-out"
EIGHTEEN, TEN = "train on 18", "train on 10"
TRAINING_SIZES = {"train on 34": 34, EIGHTEEN: 18, TEN: 10}
GAIN = "C-index over genes"
RATES = ["accuracy", "sensitivity", "specificity"]
ON_TEST = [f"{rate}, test threshold" for rate in RATES]
