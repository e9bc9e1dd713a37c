"""The data that the benchmarks run on."""

import os
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pipeline
from benchmarking.generated import generate
from benchmarking.measure import Cost, process
from pipeline.corpus.download import PUBLISHED, fetch
from pipeline.data.datasets import Dataset


@dataclass(frozen=True)
class Inputs:
    data: Path
    released: Path | None  # a checkout of the last release

    def corpus(self, name: str) -> Path:
        return fetch(name, self.data / "corpora")

    def parsed(self, *names: str) -> None:
        pipeline.parse([self.corpus(name) for name in names])

    def five(self) -> Dataset:
        """Parse the five corpora as one."""
        pipeline.parse([self.corpus(name) for name in PUBLISHED], name="five")
        return pipeline.load("five")

    def generated(self, pairs: int) -> str:
        """Generate and parse a corpus of this size, and return its name."""
        path = Path(f"generated-{pairs}.xml")
        if not path.exists():
            generate(self.five().inputs, pairs, path)
        return pipeline.parse(path)[0].name

    def unpacked(self, archive: str) -> Path:
        folder = Path(Path(archive).name.partition(".")[0])
        if not folder.exists():
            with tarfile.open(self.data / archive) as opened:
                opened.extractall(folder, filter="data")
        return folder

    def released_verb(self, *arguments: object) -> Cost:
        """Run a verb of the last release, with a cache of its own."""
        environment = {**os.environ, "PYTHONPATH": str(self.released)}
        environment["PIPELINE_CACHE"] = os.path.abspath("released-cache")
        return process("-P", "-m", "pipeline", *arguments, environment=environment)
