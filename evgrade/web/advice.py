"""The wording of remedies for people who have no terminal."""

from evgrade.domain.advice import Remedy

ADVICE = {
    Remedy.RETRY_JOB: "Retrying the job does what is left.",
    Remedy.SEE_CURRENT: "The collection has the grades as they stand now.",
    Remedy.START_WORKER: "Ask an administrator to start one.",
    Remedy.START_SERVICE: "Ask an administrator to start the service.",
    Remedy.WORK_OFFLINE: "Without a network, send the PubMed records too, and work offline.",
    Remedy.GRADE_EACH: "A list's references can also be graded one by one.",
    Remedy.EACH_IS_FOR_LISTS: "Grading one by one is for reference lists.",
    Remedy.USE_REFERENCES_ALONE: "Its references can be graded one by one.",
    Remedy.IMPORT_RECORDS: "PubMed records can be sent beside the evidence when it is submitted.",
    Remedy.CHOOSE_SCALE: "You can choose the scale.",
    Remedy.NAME_COLLECTION: "Name the collection.",
    Remedy.DELETE_WITH_LABELS: "To delete them too, say so and try again.",
    Remedy.ADD_LABELS: "Reviewers' decisions become labels.",
}
