"""Classes of words that signal a category. A rare word borrows from its common relatives."""

import re

_CLASSES = {
    "people": r"patients?|subjects|participants|(wo)?m[ae]n|child(ren)?|adults|adolescents|infants"
    r"|volunteers|(fe)?males?|boys?|girls?|persons|individuals|cases|couples|veterans|students"
    r"|[io][nu]t?patients|residents|smokers|survivors|people|respondents|rats|mice|dogs|animals",
    "number": r"0{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand",
    "age": r"aged?|ages|old|older|elderly",
    "enrolled": r"enroll?ed|recruited|included|eligible|consecutive|participated|admitted|referred",
    "given": r"receiv\w+|treated|administ\w+|given|underwent|undergoing|inject\w+|infus\w+"
    r"|implant\w+|applied|took|taking|fed",
    "allocated": r"randomly|randomi[sz]\w+|assigned|allocated|divided|either",
    "comparator": r"placebo|versus|vs|sham|saline|usual|controls?|groups?|arms?",
    "dose": r"mg|g|mcg|microg|[µμ]g|ml|iu|kg|doses?|dosage|daily|twice|weekly|oral(ly)?"
    r"|intravenous(ly)?|subcutaneous(ly)?|intramuscular(ly)?|intrathecal(ly)?|topical|sessions?",
    "drug": r"\w{3,}(mab|nib|pril|sartan|olol|statin|azole|mycin|cillin|oxacin|cycline|pine|pam"
    r"|caine|[ai]sone|olone|tidine|parin|vir|profen|oxetine|amine|pentin|platin|terol|dronate"
    r"|triptan|formin|azine|idone|phine|tropin|relin|feron|lofen|amide|sterone)",
    "procedure": r"\w+(ectomy|otomy|ostomy|plasty|desis|pexy)|surgery|surgical|operat(ion|ed)"
    r"|fusion|fixation|decompression|stimulation|transplantation|resection|repair",
    "therapy": r"\w*therap(y|ies)|treatments?|interventions?|program(me)?s?|training|exercises?"
    r"|regimens?|supplement\w*|rehabilitation|acupuncture|counsell?ing|diet",
    "design": r"(pro|retro)spective(ly)?|blind(ed)?|cohort|crossover|sectional|controlled|trials?"
    r"|multicent(er|re)|longitudinal|observational|pilot|survey|series|meta|systematic",
    "aim": r"aim(s|ed)?|purpose|objectives?|goal|sought|hypothesi[sz]ed|whether",
    "assess": r"(assess|measur|evaluat|record|analy[sz]|determin|calculat|examin|collect)ed",
    "change": r"significant(ly)?|higher|lower|greater|(increas|decreas|improv|reduc)ed|p|ci",
    "hedge": r"may|might|should|could|can|suggests?|appears?|seems?",
    "past": r"was|were|had|did",
    "present": r"is|are|has|have|remains?",
    "time": r"days?|weeks?|months?|years?|hours?|h|min|minutes",
}
_CUE = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _CLASSES.items()))


def cue_class(token: str) -> str:
    """The first class that the token is in, or ""."""
    match = _CUE.fullmatch(token) if len(token) < 40 else None
    return (match and match.lastgroup) or ""
