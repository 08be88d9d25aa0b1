"""What a grade means, whose it is, and how far it can be trusted."""

from collections.abc import Mapping
from datetime import UTC, datetime

from evgrade.domain.grading.results import ClaimedGrade, Driver, Result
from evgrade.domain.models import ModelCard
from evgrade.scales.sort import scale as sort
from evgrade.wording import counted

MEANINGS = {
    **sort.TERMS.meanings,
    "ungradable": "No usable study",
    "failed": "Not graded because of an error; can be retried",
}
CAUTION = "A grade is a second opinion for editors, not medical advice."
SCALE_CHANGED = "the collection's scale has changed"
EVIDENCE_CHANGED = (
    "a cited study was retracted, deleted or reinstated, or a decision changed the evidence"
)
METHOD = (
    "Grades are modelled on the Strength of Recommendation Taxonomy (SORT; Ebell et al., Am Fam "
    "Physician 2004;69:548-56). A study's design, size and quality are read automatically from its "
    "PubMed record, not from its full text, unless a person has corrected them. They give its "
    "level, of which 1 is the best of 3. The studies at the best level decide the grade by the "
    "SORT rules; the model may depart from that grade, and the reason then says so. Since "
    "people often differ by a letter, a claimed grade is held against the range that the evidence "
    "can bear: the rules' grade, the model's, and any other that people often give. Retracted "
    "papers and protocols are left out of the evidence. The recommendation's wording can raise a "
    "flag, but the default model's grade rests on the citations alone. A person's grade outranks "
    "the model's, which stays beside it."
)


def is_disputed(result: Result) -> bool:
    """Whether an item's claimed grade is above what its evidence can bear."""
    return result.claimed_grade_outcome is ClaimedGrade.DISPUTED


def range_text(letters: str) -> str:
    """Put a range of grades as "B", "A or B" or "A, B or C"."""
    return f"{', '.join(letters[:-1])} or {letters[-1]}" if letters[1:] else letters


def trust_note(card: ModelCard) -> str:
    """Say in one sentence how far an audit can be trusted."""
    start = "This automatic reading of abstracts is a second opinion, not medical advice"
    if not (metrics := card.model.provenance.metrics):
        return f"{start}, by a model whose accuracy is unmeasured: check each point before acting."
    tests = "tests with an earlier study reader" if card.outdated_caution else "tests"
    return (
        f"{start}: in {tests} it gave the same letter as people {metrics.accuracy:.0%} of the "
        "time, so it disputes only grades that the evidence cannot bear, and each point should be "
        "checked against its source."
    )


def model_view(result: Result) -> str:
    """Give the model's grade and probability, such as "B, 55%", or why there is none."""
    if result.confidence is None:
        return result.model_grade or str(result.status)
    return f"{result.model_grade}, {result.confidence:.0%}"


def persons_choice(result: Result) -> str:
    """Say who chose the grade and why, such as "Ann chose C: the trial is too short"."""
    chose = f"{result.labelled_by or 'A person'} chose {result.human_grade}"
    return f"{chose}: {result.why}" if result.why else f"{chose}, and gave no reason."


def leaning(driver: Driver) -> str:
    """Say whether a driver moves the grade towards A or towards C."""
    return "towards A" if driver.effect > 0 else "towards C" if driver.effect < 0 else "no effect"


def accuracy_note(card: ModelCard, items_by_model: Mapping[str, int]) -> str:
    """Write the paragraph on which model graded, and how accurate it was measured to be."""
    made = card.model.provenance
    trained = f", trained on {counted(made.trained_on, 'graded item')}" if made.trained_on else ""
    note = f"The grades were made by the model {card.model.name} (recipe {made.recipe}{trained}). "
    if metrics := made.metrics:
        note += (
            f"Its measured accuracy is {metrics.accuracy:.1%} (95% interval "
            f"{metrics.accuracy_low:.1%} to {metrics.accuracy_high:.1%}; "
            f"{counted(metrics.items, 'item')}; {metrics.protocol}), where always answering B "
            f"scores {metrics.always_b:.1%}. On other kinds of evidence it may differ."
        )
    else:
        note += "This model's accuracy is unmeasured."
    others = [
        f"{name} graded {counted(count, 'item')}, to which these figures do not apply."
        for name, count in items_by_model.items()
        if name != card.model.name
    ]
    return " ".join(filter(None, (note, card.outdated_caution, *others)))


def moment(value: datetime) -> str:
    """Format a time for people, in UTC."""
    value = value.astimezone(UTC)
    return f"{value.day} {value:%B %Y, %H:%M} UTC"


def out_of_date_notice(count: int, rescaled: int) -> str:
    """Warn of this many out-of-date grades, of which `rescaled` are on a former scale."""
    causes = [SCALE_CHANGED] * bool(rescaled) + [EVIDENCE_CHANGED] * (count > rescaled)
    are = "is" if count == 1 else "are"
    return f"{counted(count, 'grade')} {are} out of date: {', or '.join(causes)}."
