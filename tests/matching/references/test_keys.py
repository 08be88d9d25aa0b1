from evgrade.matching.references.keys import keys_of, title_probes, worth_comparing
from evgrade.pubmed.publication import Publication

TITLES = [
    "Velmarin after stroke in older adults living alone",
    "Velmarin after stroke in old adults living alone",
    "Velmarin after stroke",
    "Velmarin after stroke: what twelve rabbits have taught us",
]


def compared(title):
    found = [(keys_of(Publication(at, title=one)).title, at) for at, one in enumerate(TITLES)]
    probes = title_probes(f"Quill A. {title}. Invent Med. 2019")
    (probe,) = (one for one in probes if one.prefix == "velmarinafte")
    return [at for _, at in worth_comparing(probe, found)]


def test_a_title_that_only_starts_alike_gives_way_to_one_that_goes_on():
    assert compared(TITLES[0]) == [0, 1, 2]


def test_a_shortened_title_keeps_every_record_that_it_may_be():
    assert compared("Velmarin after stroke") == [0, 1, 2, 3]
