"""Invented titles with and without a publisher's mark of retraction."""

MARKED = (
    "RETRACTED: Velmarin for gout.",
    "Retracted article: Velmarin for gout.",
    "[Retracted] Velmarin for gout.",
    "[RETRACTED: Velmarin for gout].",
    "WITHDRAWN: Velmarin for gout.",
    "Withdrawn : Velmarin for gout.",
    "RETRACTED ARTICLE - Velmarin for gout.",
    "RETRACTED—Velmarin for gout.",
    "RETRACTED Velmarin for gout.",
    "Article withdrawn: Velmarin for gout.",
    "TEMPORARY REMOVAL: Velmarin for gout.",
    "Velmarin for gout [Retracted].",
    "Velmarin for gout (retracted article)",
    "Withdrawn.",
)
SOUND = (
    "Retracted versus protruded posture in neck pain.",
    "[Retracted nipples].",
    "RETRACTED EARDRUMS IN CHILDREN.",
    "Withdrawn-depressed behaviour in toddlers: a cohort.",
    '"Withdrawn": how carers describe apathy.',
    "Retracted articles in gout research: a survey.",
    "Gout after velmarin is withdrawn: a trial.",
    "Removed: the tonsils, and what follows.",
    "Drugs that were withdrawn.",
)
