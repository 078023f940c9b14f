"""The loop that counts pairs of patients, compiled by Numba."""
