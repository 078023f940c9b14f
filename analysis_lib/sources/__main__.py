"""``python -m analysis_lib.sources`` fetches every pinned download, to make a mirror."""

from ..errors import CompendiumError
from .download import fetch
from .registry import FILES

if __name__ == "__main__":
    try:
        folders = {fetch(remote).parents[1] for remote in FILES.values()}
    except CompendiumError as error:
        raise SystemExit(str(error)) from error
    print(*sorted(folders), sep="\n")
