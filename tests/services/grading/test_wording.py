from dataclasses import replace

from tests.support.commands import write
from tests.support.invented.trials import trial

ITEMS = """id,pmids,recommendation
plain,900000001,
fitting,900000001,Give colchicine for gout.
reversed,900000001,Do not give colchicine for gout.
stray,900000001,Treat plantar warts with salicylic acid.
bare,900000002,Treat plantar warts with salicylic acid.
"""


def test_wording_raises_flags_and_changes_no_grade(cli):
    gout = trial(900000001, "colchicine", "gout")
    cli.store(gout, replace(gout, pmid=900000002, doi=None, sections=()))
    *same_study, bare = cli.rows("grade", write("items.csv", ITEMS), "--offline")
    plain, fitting, reversed_, stray = same_study

    def added(result):
        return set(result["review_causes"]) - set(plain["review_causes"])

    assert added(fitting) == set()
    assert added(reversed_) == {"findings oppose the recommendation"}
    assert added(stray) == {"citations off topic"}
    assert [r["publications"][0].get("warning") for r in same_study] == [*[None] * 3, "off topic"]
    for name in ("grade", "probabilities", "reason"):
        assert all(result[name] == plain[name] for result in same_study)
    assert bare["publications"][0]["warning"] == "no abstract; off topic"
    assert {"citations off topic", "evidence without an abstract"} <= set(bare["review_causes"])
