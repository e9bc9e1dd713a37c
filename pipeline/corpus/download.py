"""Fetch the five published PPI corpora from a pinned commit."""

import hashlib
import os
from pathlib import Path

from pipeline.errors import InputError

MIRROR_VARIABLE = "PIPELINE_MIRROR"
ORIGIN = (
    "https://raw.githubusercontent.com/arne-cl/ppi_graphkernel/"
    "2e4d867ef5e2866418ed25162cb149bd6bd3550f/data/derived"
)
PUBLISHED = {
    "aimed": (
        "AIMed/AImed-learning-format.xml.gz",
        "0827ec138e9f5e9fdc938818bbc65c62cd4ffb3572431794aaf4e63c465513c0",
    ),
    "bioinfer": (
        "BioInfer/BioInfer-learning-format.xml.gz",
        "d6ac900f3d1cad292c51e1301ccedc4d75f0832b494692ff2d22e96a5ab0e595",
    ),
    "hprd50": (
        "HPRD50/HPRD50-learning-format.xml",
        "9bb7352000a0444b9d797e9e431792263da58a78e0c9d0c2719b955df01a5885",
    ),
    "iepa": (
        "IEPA/IEPA-learning-format.xml.gz",
        "ac840803c813ee57a4684bea186e4293728c8fd5d06d83445cfab9cc5e741161",
    ),
    "lll": (
        "LLL/LLL-learning-format.xml",
        "22637f66462ea0a332300852ff7573221b79a499824a1187dbc938bcc077f20f",
    ),
}


def fetch(name: str, folder: Path) -> Path:
    """The corpus's file in `folder`, downloaded if it is not there yet."""
    remote, sha256 = PUBLISHED[name]
    path = folder / Path(remote).name
    if path.exists():
        # Pooch would overwrite a file that the user has edited.
        if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
            raise InputError(
                f"{path} is not the published {name} corpus: its SHA-256 differs. "
                "Move it away to download that again, or give its path to parse it as it is."
            )
        return path
    import pooch

    url = f"{os.environ.get(MIRROR_VARIABLE, ORIGIN).rstrip('/')}/{remote}"
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, folder)
    except (OSError, ValueError) as error:
        reason = type(error).__name__ if isinstance(error, OSError) else "its SHA-256 was wrong"
        raise InputError(
            f"Could not download {name} ({reason}). Fetch {url} some other way, "
            f"save it as {path.absolute()}, and run this again."
        ) from None
    return path
