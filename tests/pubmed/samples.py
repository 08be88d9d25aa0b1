"""One invented article and one invented book, as PubMed would write them in each format."""

import io

from evgrade.pubmed.parsing.files import read_stream

ARTICLE_XML = """<PubmedArticle><MedlineCitation Status="MEDLINE" Owner="NLM">
<PMID Version="1">900000001</PMID>
<DateRevised><Year>2021</Year><Month>03</Month><Day>04</Day></DateRevised>
<Article><Journal><JournalIssue><PubDate><MedlineDate>Winter 2009-2010</MedlineDate></PubDate>
</JournalIssue><Title>Invented Medicine</Title></Journal>
<ArticleTitle>Velmarin for <i>Inventia ficta</i> infection in Ménière's disease.</ArticleTitle>
<ELocationID EIdType="doi" ValidYN="Y">10.5555/Invented.1</ELocationID>
<Abstract><AbstractText Label="UNLABELLED">An opening with no heading.</AbstractText>
<AbstractText Label="Design, Setting, and Participants" NlmCategory="METHODS">We gave
    <b>velmarin</b> to 120 adults.</AbstractText>
<AbstractText Label="RESULTS">Pain fell (<i>P</i> &lt; .05). RR: 0.7.</AbstractText>
<CopyrightInformation>Nobody's.</CopyrightInformation></Abstract>
<AuthorList><Author><CollectiveName>Invented Trial Group</CollectiveName></Author></AuthorList>
<DataBankList><DataBank><DataBankName>GENBANK</DataBankName><AccessionNumberList>
<AccessionNumber>ZZ900001</AccessionNumber></AccessionNumberList></DataBank>
<DataBank><DataBankName>ClinicalTrials.gov</DataBankName><AccessionNumberList>
<AccessionNumber>NCT90000001</AccessionNumber></AccessionNumberList></DataBank></DataBankList>
<PublicationTypeList><PublicationType UI="D016428">Journal Article</PublicationType>
<PublicationType>Randomized Controlled Trial</PublicationType></PublicationTypeList></Article>
<MedlineJournalInfo><NlmUniqueID>999000001</NlmUniqueID></MedlineJournalInfo>
<CommentsCorrectionsList>
<CommentsCorrections RefType="Cites"><PMID Version="1">900000007</PMID></CommentsCorrections>
<CommentsCorrections RefType="RetractionIn"><PMID>900000008</PMID></CommentsCorrections>
<CommentsCorrections RefType="ErratumIn"><RefSource>Invent Med.</RefSource></CommentsCorrections>
</CommentsCorrectionsList>
<MeshHeadingList><MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading>
<MeshHeading><DescriptorName MajorTopicYN="Y">Meniere Disease</DescriptorName>
<QualifierName>drug therapy</QualifierName></MeshHeading></MeshHeadingList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="pubmed">900000001</ArticleId></ArticleIdList>
<ReferenceList><ReferenceList><Reference><ArticleIdList>
<ArticleId IdType="doi">10.5555/cited</ArticleId><ArticleId IdType="pubmed">900000009</ArticleId>
</ArticleIdList></Reference></ReferenceList></ReferenceList></PubmedData></PubmedArticle>
"""

ARTICLE_MEDLINE = """PMID- 900000001
OWN - NLM
STAT- MEDLINE
LR  - 20210304
DP  - Winter 2009-2010
TI  - Velmarin for Inventia ficta infection in Ménière's
      disease.
LID - S900 [pii]
LID - 10.5555/Invented.1 [doi]
AB  - An opening with no heading. DESIGN, SETTING, AND PARTICIPANTS: We gave velmarin to
      120 adults. RESULTS: Pain fell (P < .05). RR: 0.7.
CI  - Nobody's.
CN  - Invented Trial Group
SI  - GENBANK/ZZ900001
SI  - ClinicalTrials.gov/NCT90000001
PT  - Journal Article
PT  - Randomized Controlled
      Trial
JT  - Invented Medicine
JID - 999000001
EIN - Invent Med.
RIN - Invent Med. 2011 Jan;2(1):1. doi: 10.5555/notice. PMID:
      900000008
MH  - Humans
MH  - *Meniere Disease/drug
      therapy
SO  - Invent Med. Winter 2009-2010;1(1):1-9.

"""

BOOK_XML = """<PubmedBookArticle><BookDocument><PMID Version="1">900000002</PMID>
<ArticleIdList><ArticleId IdType="doi">10.5555/book</ArticleId></ArticleIdList>
<Book><BookTitle>Invented Pearls</BookTitle><PubDate><Year>2020</Year></PubDate>
<AuthorList Type="editors"/></Book><ArticleTitle>Hiccups</ArticleTitle>
<PublicationType>Review</PublicationType>
<Abstract><AbstractText>PURPOSE: To describe hiccups.</AbstractText></Abstract>
</BookDocument></PubmedBookArticle>
"""

BOOK_MEDLINE = """PMID- 900000002
STAT- Publisher
DP  - 2020
TI  - Hiccups
BTI - Invented Pearls
AB  - PURPOSE: To describe hiccups.
PT  - Review
PT  - Book Chapter
AID - 10.5555/book [doi]

"""


def article_set(*records):
    return f"<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>\n"


def stream(content):
    data = content.encode() if isinstance(content, str) else content
    return read_stream(io.BytesIO(data), "sample")


def read(content):
    return list(stream(content))
