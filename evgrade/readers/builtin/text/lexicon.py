"""The phrases that signal each cue.

Phrases are separated by commas. Within one, `a|b` is either word, and `word+` is the word or its
plural. Hyphens count as spaces, and spelling is American, as `passages.tokenise` leaves it.
The longest phrase wins, so some cues (`at_risk`, `varied_people`) serve only to mask shorter ones.
"""

from evgrade.readers.builtin.text.outcome_phrases import FREEDOM, OUTCOMES

DISCOURSE = {
    "own": "we, our, this|present|current study|trial|review|paper|article|report|analysis, "
    "aim+, aimed, objective+, purpose, authors, here, herein, this was",
    "earlier": "previous|prior|earlier|recent|several|many|few|other studies|trials|research, "
    "a|an|one previous|prior|earlier|recent study|trial, "
    "has|have shown|suggested|demonstrated, has|have been shown|reported|suggested",
    "wished": "is|are needed|required|warranted|necessary|awaited, warrant+, await+, need for, "
    "be further verified|confirmed|validated, future, "
    "further research|study|studies|trials|investigation+|work|evaluation, "
    "should be conducted|undertaken|performed|confirmed|done, require+ a|further|confirmation, "
    "need+ to be conducted|undertaken|performed|confirmed|done",
    "concluding": "conclude, concluded, conclusion+, in summary, suggest+, indicate+",
    "p_value": "p =|<",
    "primary": "primary|main|principal|major outcome+|endpoint+, primary|main end point+, "
    "primary efficacy|study|composite outcome+|endpoint+|variable+|measure+|end, "
    "outcome measure+",
}

_STUDY_WORDS = (
    "randomized|systematic|scoping|multicenter|multicentre|prospective|cluster|pilot|pragmatic|"
    "double|phase|feasibility|controlled|cohort|trial|study"
)
_UNSTARTED = (
    "will be randomized|randomly|recruited|enrolled|searched, "
    "will recruit|enrol|enroll|randomize|search"
)
DESIGN = {
    "randomised": "randomized, randomization, "
    "randomly assigned|allocated|divided|received|given, assigned|allocated|divided randomly, "
    "assigned|allocated at random, random order|allocation, random assignment, rct, "
    "randomly to|into, randomly receive|treated, randomize",
    "rcts": "rcts, randomized trials|studies, "
    "randomized controlled|clinical|control trials|studies, "
    "randomized controlled clinical trials, placebo controlled trials|studies, "
    "randomized and|or quasi, double blind trials|studies",
    "trials": "trials",
    "quasi": "quasi, quasirandomized, pseudo randomized, randomized and|or quasi, ccts, "
    "controlled clinical trials, quasi randomized|experimental",
    "host_trial": "observational analysis|analyses|substudy, nested in|within, "
    "observational cohort|secondary|post analysis|hoc, nested case control, nested cohort",
    "reanalysis": "post hoc, secondary analysis|analyses, substudy, ancillary, data from, "
    "participants of|in|from, participating in, enrolled in the",
    "nonrandomised": "nonrandomized, quasi randomized|experimental, single arm, "
    "uncontrolled trial+|study|studies, before and after study|studies, historical control+",
    "exploratory": "open trial|study, pretest, phase i|1|ii|2 trial|study, pilot study|trial",
    "systematic": "systematic review|overview|search, systematic literature review|search, "
    "systematically reviewed|searched, systematic evidence review, prisma, prospero, "
    "umbrella review, cochrane review",
    "meta": "meta analysis|analyses|analytic|regression, metaanalysis, metaanalyses, "
    "random|fixed effect+ model+, pooled odds|relative|risk|estimate+|effect|sensitivity, "
    "weighted|standardized mean difference+",
    "searched": "medline, pubmed, embase, cinahl, psycinfo, scopus, cochrane, searched, "
    "web of science, literature search, electronic databases, reference lists",
    "review": "review+, reviewed, overview, discuss, discusses, discussed, summarize+, "
    "summarized, highlight+, chapter, update",
    "surveying": "this|present review|article|chapter|overview, we review|discuss|summarize, "
    "is|are reviewed|discussed|summarized|outlined, recent advances|developments|progress, "
    "current knowledge|understanding|concepts|status|evidence, literature, focus|focuses on",
    "experiment": "we found|investigated|examined|measured|tested|compared|analyzed|studied, "
    "was|were measured|examined|assessed|compared|investigated|performed|studied|observed, "
    "here we show|demonstrate, our results|data|findings, these results|data|findings",
    "one_patient": "he, she, his, her, the|our patient, proband",
    "records": "chart+, medical|hospital|health|patient records, chart|record review, registry, "
    "retrospective review, claims",
    "cohort": "cohort+, cohort study|design, longitudinal, follow up study, person years, incident",
    "named_cohort": "cohort study|design",
    "case_control": "case control, case controlled|referent, cases and controls, "
    "nested case control",
    "controls": "matched controls, healthy|normal controls, control subjects, age|sex matched",
    "cases_matched": "case patients|subjects|infants|mothers|children, cases and|than, "
    "of cases|controls, population|hospital|community controls, conditional logistic",
    "odds": "odds ratio+",
    "rates": "hazard ratio+, cox, kaplan, incidence rate+",
    "named_cross_sectional": "cross sectional",
    "cross_sectional": "cross sectional, survey, surveyed, respondents, prevalence",
    "case": "case report+|series|study|presentation|description, a case series, "
    "a|rare|unusual|first|this case, "
    "year|month|week|day old man|woman|male|female|boy|girl|patient|child|infant|lady, "
    "report|describe|present a|an|two|three|four|five, a patient with|who, patient was|had",
    "named_guideline": "practice|clinical guideline, practice parameter+|bulletin, "
    "position|policy|consensus|recommendation|scientific statement",
    "guideline": "guideline+, recommendations, consensus, position paper, task force, "
    "practice|clinical guideline, practice parameter+|bulletin, expert panel, committee on, "
    "position|policy|consensus|recommendation|scientific statement, recommends, working group on",
    "opinion": "editorial, commentary, comment, viewpoint, letter, reply, opinion, argue+",
    "protocol": "study|trial|review|research protocol, rationale and design, "
    f"protocol for|of a|an {_STUDY_WORDS}, protocol for the study|trial, design and rationale, "
    "statistical analysis plan",
    "planned": "we will, will be, study|trial will, this is a|the protocol, "
    "will receive|undergo|include|compare|assess|evaluate, " + _UNSTARTED,
    "unstarted": _UNSTARTED,
    "mendelian": "mendelian randomization",
    "simulated": "markov model|cohort|decision, decision analysis|analytic|model, "
    "hypothetical cohort+|population|patients, simulation model, cost effectiveness model",
    "series": "case series, a case series",
    "animal": "rat+, mice, mouse, murine, rabbit+, dog+, canine, pig+, piglets, porcine, "
    "monkey+, macaques, rodent+, zebrafish, sheep, cats, hamsters, gerbils, animals, drosophila, "
    "wistar, knockout, transgenic, elegans, birds, primate+, baboons, chick+, chickens, horses, "
    "cattle, lambs, sprague, c57bl, intraperitoneal, intraperitoneally, sham operated, "
    "sacrificed, gerbil, animal model+, wild type, in vivo",
    "in_vitro": "in vitro, cell line+|culture+, cultured, cultures, transfected, incubated, "
    "slices, cells, cell viability, organoid+, ipsc+, fibroblasts, hela, pc12, sy5y, hek293, "
    "yeast, assay+, recombinant, purified, incubation, culture, microm, transfection, sirna, "
    "patch clamp",
    "prospective": "prospective, prospectively, inception cohort",
    "retrospective": "retrospective, retrospectively, retrospective review, chart review",
    "observational": "observational, epidemiologic|epidemiological studies, cohort studies, "
    "case control studies, prospective studies",
}

METHODS = {
    "double_blind": "double|triple|quadruple blind|blinded|masked|dummy, doubleblind",
    "blinded": "blinded, masked, blinding, masking, blindly, blind to, unaware of, "
    "single|assessor|observer|investigator|rater|evaluator|examiner blind",
    "open_label": "open label|labeled|labelled, unblinded, nonblinded, nonblind, unmasked, "
    "non|not blind, open trial|study",
    "concealed": "concealed, concealment, concealment of allocation, sealed|opaque envelope+, "
    "sealed opaque, central|centralized|telephone randomization, centrally randomized, "
    "randomized centrally, interactive voice|web",
    "unclear_method": "concealment|blinding|masking was unclear|unknown|uncertain, "
    "concealment|blinding|masking was not reported|described|stated",
    "unconcealed": "unconcealed, alternate allocation, alternately assigned|allocated",
    "intention_to_treat": "intention|intent to treat, "
    "intention|intent to treat analysis|analyses, itt, mitt, intention to screen",
    "per_protocol": "per protocol, completer+ analysis, as treated analysis",
    "placebo": "placebo+, placebo controlled trials|studies",
    "multicentre": "multicenter, multicentre, multicentric, multisite, multinational, "
    "multi center|centre|site|institutional",
    "completed": "completed the study|trial, completed follow up, completed the follow up, "
    "completed study, follow up rate+, retention rate+, complete follow up, "
    "available for|at follow up, follow up was complete|completed|achieved",
    "lost": "lost|loss|losses to follow up, lost to followup, dropped out, dropout+, drop out+, "
    "attrition, withdrew from the study|trial",
    "follow_up": "follow up, followup, followed, follow up study",
    "reference_standard": "reference|gold|criterion standard+, reference test",
    "rule": "decision|prediction rule+, clinical score, scoring system, risk score, "
    "prediction model, ankle|knee rule+",
    "validated": "validation cohort|set|sample|study|group, external|prospective validation, "
    "externally|prospectively validated, validate, validation of",
}

_QUALITY = "quality|certainty"
_WEAK = "poor|low|limited|variable|weak|inadequate|suboptimal|uneven"
_GOOD = "high|good|excellent|moderate"
_HOW = "generally|mostly|often|very|overall|relatively|deemed|judged|rated"
REVIEWS = {
    "heterogeneous": "heterogeneity, heterogeneous, heterogenous, inconsistency, "
    "between|inter study|studies|trial heterogeneity",
    "varied_people": "heterogeneous group+|population+|condition+|disorder+|disease+",
    "varied_methods": "clinical|clinically|methodological|methodologically "
    "heterogeneity|heterogeneous, heterogeneity of|in study design+|methods|methodology",
    "conflicting": "inconsistencies, inconsistently, discordant, discrepant, equivocal, "
    "varied widely|greatly|considerably|substantially|markedly|between|across|among, "
    "vary|varies widely|greatly|considerably|substantially, highly variable|heterogeneous, "
    "wide|considerable|substantial|great|high|large|marked variation+|variability, "
    "results|findings|estimates|effects varied, results|findings were|are variable, "
    "some|several but not all, other studies|trials did not, "
    "conflicting, inconsistent, contradictory, mixed results|findings|evidence, "
    "results|findings|evidence were|was|are|is mixed, "
    "significant|substantial|considerable|marked|high heterogeneity, "
    "significant|substantial|considerable|marked|high statistical|clinical heterogeneity",
    "homogeneous": "homogeneous, homogenous, low|little|minimal heterogeneity, "
    "little|minimal variation|variability, relatively|fairly|remarkably|generally consistent, "
    "heterogeneity was low|small|minimal|negligible|nonsignificant, "
    "consistently, remained consistent, all studies|trials showed|found|reported|demonstrated, "
    "was|were consistent, similar across, consistent across, "
    "consistent evidence|results|findings|benefit+|effect+, "
    "results|findings were|are consistent, "
    "consistently showed|found|reported|demonstrated|favored|favoured|reduced|improved",
    "poor_quality": "at high risk of bias, "
    f"{_WEAK} {_QUALITY}, "
    f"{_WEAK} methodological|methodologic|study|trial quality, "
    f"quality|evidence|trials|studies was|were|is|are {_WEAK}, low to moderate {_QUALITY}, "
    f"quality|evidence|trials|studies was|were|is|are {_HOW} {_WEAK}, high|unclear risk of bias, "
    "methodological|methodologic flaws|limitations|weaknesses|shortcomings|problems, "
    "small sample+, small sample size+, small studies|trials, underpowered, flawed, biased, "
    "studies|trials were|are small, poorly reported, serious|critical|substantial risk of bias, "
    "limited evidence, methodological|methodologic issues|concerns|deficiencies|flaw, "
    "methodologically weak|flawed|poor, poorly designed|conducted, weak evidence, "
    f"sizes|studies|trials was|were|are {_HOW} small, sizes were|are small, limited sample size+, "
    "inadequate|insufficient|low power|powering, high risk for bias, fair|moderate to poor|low, "
    "rated|graded|judged as low|poor, rated|graded|judged as very low, grade = low|very",
    "good_quality": "at low risk of bias, "
    f"{_GOOD} {_QUALITY}, {_GOOD} methodological|methodologic quality, "
    f"quality was|is {_GOOD}, quality was|is {_HOW} {_GOOD}, low risk of bias, strong evidence, "
    "good evidence, robust evidence, risk of bias was low, risk of bias was generally low, "
    f"quality of the studies|trials|evidence was {_GOOD}, well designed|conducted, "
    f"quality of the included studies|trials was {_GOOD}, grade = high|moderate",
    "insufficient": "insufficient evidence|data, not enough, inconclusive, "
    "too few trials|studies, remain+ unclear|uncertain|unknown, paucity of, "
    "it is unclear|uncertain, evidence|data is|are|was|were insufficient|lacking, "
    "no firm|reliable|definite conclusion+",
}

QUESTIONS = {
    "treatment": "treatment+, treated, treating, therapy, therapies, efficacy, effectiveness, "
    "effective, intervention+, prevention, preventing, prophylaxis, mg, dose+, management, "
    "supplementation, vaccine, vaccination, drug+, medication+, use of, users, exposure, intake",
    "diagnosis": "diagnostic, diagnosing, diagnose, diagnosis of, detecting, detection of, test+",
    "accuracy": "specificity, specificities, likelihood ratio+, predictive value+, "
    "diagnostic accuracy|performance|value|yield|utility, receiver operating, false positive+",
    "prognosis": "prognosis, prognostic, natural history|course, clinical course, predictor+, "
    "predict+, long term outcome+, risk factor+, progression to, outcome+ of|after|in",
}

FINDINGS = {
    "better": "effective, efficacious, beneficial, benefit+, superior, better, improve+, "
    "improved, improving, improvement+, useful, helpful, protective, protect+, prevent+, "
    "prevented, advantage+, relieve+, relieved, alleviate+, alleviated, successful, promising, "
    "favorable, favourable, slows, slowed, relief, relieving, preventing, protection, cured, "
    "more effective|efficacious|beneficial|effectively, improved more, greater improvement+, "
    "greater relief|benefit+|efficacy",
    "safety": "side|adverse effect+|event+|reaction+, tolerated, tolerability, toxicity",
    "worse": "worse, worsened, worsen+, harmful, harm+, inferior, detrimental, poorer, "
    "adversely, deleterious, less effective|efficacious, toxic, aggravate+, aggravated, "
    "exacerbated, hazardous, unfavorable, unfavourable, risk factor+, impaired, impair+",
    "more": "increase+, increased, increasing, higher, greater, more, elevated, longer, excess, "
    "prolonged, prolong+, raised, enhanced, enhance+",
    "less": "reduce+, reduced, reducing, reduction+, decrease+, decreased, decreasing, lower+, "
    "lowered, less, fewer, shorter, shortened, shorten+, inverse, inversely, "
    "fell|decreased|declined|dropped more, greater|larger reduction+|decrease+|fall",
    "welcome": "survival, quality of life, qol, cure, healing, recovery, remission, response+, "
    "success, satisfaction, abstinence, cessation, quit, pregnancy rate+, live birth+, function, "
    "functioning, physical function, strength, adherence, compliance, efficacy, effectiveness, "
    "bone density|mass|mineral, bmd, hdl, fev1, lung|pulmonary function, weight loss, well being, "
    f"{FREEDOM}",
    "at_risk": "at increased|higher|high|low|lower risk",
    "differs": "difference+, differ+, differed, different, effect+, affect+, affected, "
    "associated, association+, related, relationship, influence+, impact, alter+, change+, "
    "support+, significant, significantly",
    "same": "similar, similarly, comparable, equivalent, equally, as effective|efficacious, "
    "noninferior, non inferior, ineffective, nonsignificant, unchanged, noninferiority, "
    "equally|similarly|comparably effective|efficacious|beneficial|well|safe|successful, "
    "both effective|efficacious, as well|good|safe as, equal, equivalence, identical, unaffected, "
    "similar|comparable|equivalent|equal improvement+|benefit+|efficacy|reduction+|relief|effect+, "
    "little|no or no, same, not inferior|worse, unnecessary",
    "discouraged": "should|can not be used|recommended|given|prescribed, cannot be recommended, "
    "not recommended|justified|indicated, should be avoided|abandoned|discouraged",
    "endorsed": "should be used|recommended|given|considered|offered, can be recommended, "
    "is recommended, treatment|drug of choice",
}

PHRASES = DISCOURSE | DESIGN | METHODS | REVIEWS | QUESTIONS | FINDINGS | OUTCOMES


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
