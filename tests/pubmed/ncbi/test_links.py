import pytest

from evgrade.pubmed.ncbi.entrez import EntrezClient, EntrezUnavailable
from evgrade.pubmed.ncbi.links import BATCH_SIZE, LinkName, fetch_links, read_links
from evgrade.pubmed.ncbi.replies import TransientError
from tests.support.entrez import FAULTS, LINK_FAULTS
from tests.support.shared import DATA, needs_shared

ONE, TWO = 900000001, 900000002


@pytest.fixture
def client(entrez):
    entrez.links[LinkName.SIMILAR] = {ONE: [900000013, 900000011, 900000012]}
    entrez.links[LinkName.CITING] = {ONE: [900000021], TWO: [900000022]}
    with EntrezClient(
        entrez.url, api_key=None, email=None, wait_turn=lambda: None, patience=1
    ) as opened:
        yield opened


def test_each_pmid_has_its_own_links_in_order_and_without_itself(client, entrez):
    assert fetch_links(client, [ONE, TWO, ONE], LinkName.SIMILAR) == {
        ONE: [900000013, 900000011, 900000012],
        TWO: [],
    }
    many = range(ONE, ONE + BATCH_SIZE + 1)
    assert list(fetch_links(client, many, LinkName.CITING)) == list(many)
    assert len(entrez.requests) == 3


@pytest.mark.parametrize("fault", sorted({*FAULTS, *LINK_FAULTS} - {"retry_after"}))
def test_a_fault_is_tried_again_and_never_read_as_no_links(client, entrez, fault):
    entrez.faults.append(fault)
    assert fetch_links(client, [ONE, TWO], LinkName.CITING) == {ONE: [900000021], TWO: [900000022]}
    assert len(entrez.requests) == 2


def test_a_lasting_fault_is_an_error(client, entrez):
    entrez.links_down = True
    with pytest.raises(EntrezUnavailable, match="TXCLIENT"):
        fetch_links(client, [ONE], LinkName.CITING)


@needs_shared
def test_real_replies():
    one = (DATA / "pubmed/replies/elink_one_id.xml").read_bytes()
    similar = read_links(one, [9298984], LinkName.SIMILAR)[9298984]
    assert (len(similar), similar[0]) == (100, 8794856)
    merged = (DATA / "pubmed/replies/elink_two_ids_merged.xml").read_bytes()
    with pytest.raises(TransientError):
        read_links(merged, [11812492, 11774222], LinkName.SIMILAR)
