"""A whole reader in one file, for the tests of the registry."""

from evgrade.domain.findings.appraisal import Appraisal, Design, Source


class ToyReader:
    """Takes every study for an opinion, on the strength of its abstract's first ten letters."""

    name = "toy"
    version = "1"
    batch_size = 2

    def read(self, publications, sentences):
        sources = {"design": Source("sentence", section=0, start=0, end=10)}
        return [Appraisal(each.pmid, Design.OPINION, sources=sources) for each in publications]
