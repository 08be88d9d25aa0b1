<?xml version='1.0' encoding='utf-8'?>
<!-- Invented for evgrade's example. No article, author, drug, journal, trial or result here is real. -->
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000101</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>14</Volume>
            <Issue>6</Issue>
            <PubDate>
              <Year>2022</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Database of Systematic Reviews</Title>
        </Journal>
        <ArticleTitle>Velmarin for preventing recurrent stroke.</ArticleTitle>
        <Pagination><MedlinePgn>IR000101</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="BACKGROUND">One in five people who survive an ischaemic stroke has another within five years. Velmarin is an oral antiplatelet drug that may lower this risk.</AbstractText>
          <AbstractText Label="OBJECTIVES">To assess the benefits and harms of velmarin in adults after an ischaemic stroke.</AbstractText>
          <AbstractText Label="SEARCH METHODS">We searched CENTRAL, MEDLINE, Embase and two trial registers to March 2022, without language restrictions.</AbstractText>
          <AbstractText Label="SELECTION CRITERIA">Randomised controlled trials comparing velmarin with placebo for at least one year.</AbstractText>
          <AbstractText Label="DATA COLLECTION AND ANALYSIS">Two review authors independently extracted data and assessed risk of bias. We pooled risk ratios (RR) in a meta-analysis.</AbstractText>
          <AbstractText Label="MAIN RESULTS">We included 14 trials with 21,640 participants. Twelve trials were at low risk of bias. Velmarin significantly reduced recurrent stroke (RR 0.76, 95% CI 0.70 to 0.83; high-certainty evidence) and all-cause mortality (RR 0.88, 95% CI 0.80 to 0.96). Results were consistent across trials (I2 = 4%).</AbstractText>
          <AbstractText Label="AUTHORS' CONCLUSIONS">High-quality evidence shows that velmarin reduces recurrent stroke and death after an ischaemic stroke.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Aldermoor</LastName><Initials>K</Initials></Author>
          <Author><LastName>Brisset</LastName><Initials>P</Initials></Author>
          <Author><LastName>Covane</LastName><Initials>L</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Meta-Analysis</PublicationType>
          <PublicationType>Systematic Review</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Database Syst Rev</MedlineTA>
        <NlmUniqueID>999000102</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Randomized Controlled Trials as Topic</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Recurrence</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Secondary Prevention</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Stroke</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000101</ArticleId>
        <ArticleId IdType="doi">10.5555/example.101</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000102</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>61</Volume>
            <Issue>4</Issue>
            <PubDate>
              <Year>2019</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of General Medicine</Title>
        </Journal>
        <ArticleTitle>Velmarin after ischaemic stroke: a randomised, double-blind, placebo-controlled trial.</ArticleTitle>
        <Pagination><MedlinePgn>311-322</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="BACKGROUND">Small trials suggest that velmarin prevents recurrent stroke, but its effect on survival is unknown.</AbstractText>
          <AbstractText Label="METHODS">At 112 hospitals, we randomly assigned 6,204 patients with a recent ischaemic stroke to velmarin 40 mg daily or matching placebo. Allocation was concealed by a central computer system, and patients, clinicians and assessors were blinded. The trial had 90% power to detect a 20% reduction in the primary outcome, recurrent stroke or death. Analysis was by intention to treat.</AbstractText>
          <AbstractText Label="FINDINGS">Median follow-up was 36 months and was complete for 98% of patients. Stroke or death occurred in 338 (10.9%) of 3,101 patients given velmarin and 447 (14.4%) of 3,103 given placebo (hazard ratio 0.74, 95% CI 0.64 to 0.85; p&lt;0.001).</AbstractText>
          <AbstractText Label="INTERPRETATION">Velmarin significantly reduced recurrent stroke and death.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Dunmarrow</LastName><Initials>T</Initials></Author>
          <Author><LastName>Ellisk</LastName><Initials>R</Initials></Author>
          <Author><LastName>Farrowby</LastName><Initials>N</Initials></Author>
          <Author><LastName>Gantrell</LastName><Initials>S</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <DataBankList>
          <DataBank>
            <DataBankName>ClinicalTrials.gov</DataBankName>
            <AccessionNumberList>
              <AccessionNumber>NCT90000102</AccessionNumber>
            </AccessionNumberList>
          </DataBank>
        </DataBankList>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Multicenter Study</PublicationType>
          <PublicationType>Randomized Controlled Trial</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Gen Med</MedlineTA>
        <NlmUniqueID>999000101</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Aged</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Double-Blind Method</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Female</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Male</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Secondary Prevention</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Stroke</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Treatment Outcome</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000102</ArticleId>
        <ArticleId IdType="doi">10.5555/example.102</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000103</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>63</Volume>
            <Issue>9</Issue>
            <PubDate>
              <Year>2021</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of General Medicine</Title>
        </Journal>
        <ArticleTitle>Velmarin and recurrent stroke in adults over 75: a multicentre randomised trial.</ArticleTitle>
        <Pagination><MedlinePgn>845-856</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="OBJECTIVE">To determine whether velmarin prevents recurrent stroke in older adults, whom earlier trials mostly left out.</AbstractText>
          <AbstractText Label="DESIGN">Double-blind, randomised, placebo-controlled trial with concealed allocation and intention-to-treat analysis.</AbstractText>
          <AbstractText Label="PARTICIPANTS">A total of 2,880 patients aged 75 or over with an ischaemic stroke in the previous six months.</AbstractText>
          <AbstractText Label="MAIN OUTCOME MEASURES">Recurrent stroke and disability at 24 months.</AbstractText>
          <AbstractText Label="RESULTS">Follow-up was complete for 95% of patients. Fewer patients had a stroke with velmarin than with placebo (9.4% v 12.6%; relative risk 0.75, 95% CI 0.60 to 0.92), and fewer became dependent on others for daily care.</AbstractText>
          <AbstractText Label="CONCLUSIONS">Velmarin reduced recurrent stroke and disability in older adults.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Hallowen</LastName><Initials>M</Initials></Author>
          <Author><LastName>Istrane</LastName><Initials>J</Initials></Author>
          <Author><LastName>Jorvik</LastName><Initials>A</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <DataBankList>
          <DataBank>
            <DataBankName>ClinicalTrials.gov</DataBankName>
            <AccessionNumberList>
              <AccessionNumber>NCT90000103</AccessionNumber>
            </AccessionNumberList>
          </DataBank>
        </DataBankList>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Multicenter Study</PublicationType>
          <PublicationType>Randomized Controlled Trial</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Gen Med</MedlineTA>
        <NlmUniqueID>999000101</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Aged, 80 and over</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Double-Blind Method</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Female</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Male</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Recurrence</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Stroke</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000103</ArticleId>
        <ArticleId IdType="doi">10.5555/example.103</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000104</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>12</Volume>
            <Issue>11</Issue>
            <PubDate>
              <Year>2020</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Database of Systematic Reviews</Title>
        </Journal>
        <ArticleTitle>Tospiride for acute migraine in adults.</ArticleTitle>
        <Pagination><MedlinePgn>IR000104</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="BACKGROUND">Migraine is common and disabling, and many people get little relief from simple analgesics.</AbstractText>
          <AbstractText Label="OBJECTIVES">To determine the efficacy and tolerability of a single oral dose of tospiride for acute migraine.</AbstractText>
          <AbstractText Label="SEARCH METHODS">We searched CENTRAL, MEDLINE and Embase to January 2020.</AbstractText>
          <AbstractText Label="SELECTION CRITERIA">Randomised, double-blind, placebo-controlled trials in adults.</AbstractText>
          <AbstractText Label="MAIN RESULTS">We included 19 trials (8,412 participants), most of high quality. Significantly more people were free of pain at two hours with tospiride than with placebo (31% versus 11%; risk ratio 2.8, 95% CI 2.4 to 3.2; number needed to treat 5). Tospiride also relieved nausea. There was no important heterogeneity. Adverse events were mild and brief.</AbstractText>
          <AbstractText Label="AUTHORS' CONCLUSIONS">Tospiride is an effective treatment for the pain and associated symptoms of acute migraine.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Kestrane</LastName><Initials>B</Initials></Author>
          <Author><LastName>Lomrey</LastName><Initials>D</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Meta-Analysis</PublicationType>
          <PublicationType>Systematic Review</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Database Syst Rev</MedlineTA>
        <NlmUniqueID>999000102</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Acute Disease</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Adult</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Migraine Disorders</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Randomized Controlled Trials as Topic</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000104</ArticleId>
        <ArticleId IdType="doi">10.5555/example.104</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000105</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>38</Volume>
            <Issue>2</Issue>
            <PubDate>
              <Year>2024</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Annals of Family Practice</Title>
        </Journal>
        <ArticleTitle>Tospiride for migraine attacks in general practice: a randomised controlled trial.</ArticleTitle>
        <Pagination><MedlinePgn>97-105</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText>Most trials of tospiride were run in headache clinics. In this double-blind trial in 64 general practices, we randomly assigned 1,310 adults with migraine to tospiride or placebo, using sealed opaque envelopes. The primary outcome was freedom from pain at two hours, analysed by intention to treat, and 94% of participants completed follow-up. Significantly more patients were free of pain with tospiride (33% versus 14%; relative risk 2.4, 95% CI 1.9 to 2.9). Tospiride relieved migraine pain and shortened time off work.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Marchell</LastName><Initials>E</Initials></Author>
          <Author><LastName>Norvane</LastName><Initials>C</Initials></Author>
          <Author><LastName>Ostrell</LastName><Initials>F</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Ann Fam Pract</MedlineTA>
        <NlmUniqueID>999000103</NlmUniqueID>
      </MedlineJournalInfo>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000105</ArticleId>
        <ArticleId IdType="doi">10.5555/example.105</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000106</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>10</Volume>
            <Issue>3</Issue>
            <PubDate>
              <Year>2018</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Database of Systematic Reviews</Title>
        </Journal>
        <ArticleTitle>Ambrofen gel for chronic low back pain.</ArticleTitle>
        <Pagination><MedlinePgn>IR000106</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="OBJECTIVES">To assess the effect of ambrofen gel on pain and function in chronic low back pain.</AbstractText>
          <AbstractText Label="SEARCH METHODS">We searched CENTRAL, MEDLINE and CINAHL for randomised trials to June 2018.</AbstractText>
          <AbstractText Label="MAIN RESULTS">We included six small trials with 412 participants. All were at high risk of bias, and none lasted more than eight weeks. The results were conflicting: three trials found less pain with ambrofen and three found no difference. Heterogeneity was substantial (I2 = 78%).</AbstractText>
          <AbstractText Label="AUTHORS' CONCLUSIONS">The evidence is inconsistent and of low quality. Larger trials are needed to tell whether ambrofen gel relieves back pain.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Pellarin</LastName><Initials>G</Initials></Author>
          <Author><LastName>Quillon</LastName><Initials>H</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Meta-Analysis</PublicationType>
          <PublicationType>Systematic Review</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Database Syst Rev</MedlineTA>
        <NlmUniqueID>999000102</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Administration, Topical</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Chronic Pain</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Low Back Pain</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Randomized Controlled Trials as Topic</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000106</ArticleId>
        <ArticleId IdType="doi">10.5555/example.106</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000107</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>34</Volume>
            <Issue>5</Issue>
            <PubDate>
              <Year>2020</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Annals of Family Practice</Title>
        </Journal>
        <ArticleTitle>Ambrofen gel or usual care for persistent back pain: an open-label pilot trial.</ArticleTitle>
        <Pagination><MedlinePgn>402-408</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="PURPOSE">To estimate the effect of ambrofen gel on back pain in primary care.</AbstractText>
          <AbstractText Label="METHODS">In this open-label pilot trial, 58 patients were randomized to ambrofen gel or usual care for six weeks. The main outcome was pain on a 10-point scale.</AbstractText>
          <AbstractText Label="RESULTS">Forty-one patients (71%) completed the study. There was no significant difference in pain between the groups (mean difference -0.3, 95% CI -1.4 to 0.8).</AbstractText>
          <AbstractText Label="CONCLUSIONS">Ambrofen gel did not improve pain in this small study.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Ravenick</LastName><Initials>I</Initials></Author>
          <Author><LastName>Sorrelby</LastName><Initials>J</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Randomized Controlled Trial</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Ann Fam Pract</MedlineTA>
        <NlmUniqueID>999000103</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Adult</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Low Back Pain</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Pain Measurement</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Pilot Projects</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000107</ArticleId>
        <ArticleId IdType="doi">10.5555/example.107</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000108</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>46</Volume>
            <Issue>7</Issue>
            <PubDate>
              <Year>2017</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of Epidemiology</Title>
        </Journal>
        <ArticleTitle>Quenzolol use and hip fracture in older women: a prospective cohort study.</ArticleTitle>
        <Pagination><MedlinePgn>1120-1129</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="BACKGROUND">Quenzolol can cause dizziness on standing, which may lead to falls.</AbstractText>
          <AbstractText Label="METHODS">We followed a prospective cohort of 9,310 women aged 70 or over for a mean of 6 years. Drug use came from pharmacy records and hip fractures from hospital records.</AbstractText>
          <AbstractText Label="RESULTS">There were 412 hip fractures. After adjustment for age, frailty and other drugs, quenzolol use was associated with an increased risk of hip fracture (hazard ratio 1.42, 95% CI 1.13 to 1.79).</AbstractText>
          <AbstractText Label="CONCLUSIONS">Older women who took quenzolol had more hip fractures. Residual confounding cannot be excluded.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Tamworthy</LastName><Initials>L</Initials></Author>
          <Author><LastName>Ulvane</LastName><Initials>M</Initials></Author>
          <Author><LastName>Varrick</LastName><Initials>N</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Observational Study</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Epidemiol</MedlineTA>
        <NlmUniqueID>999000105</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Aged</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Cohort Studies</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Female</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Hip Fractures</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Prospective Studies</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Risk Factors</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000108</ArticleId>
        <ArticleId IdType="doi">10.5555/example.108</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000109</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>44</Volume>
            <Issue>1</Issue>
            <PubDate>
              <Year>2015</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of Epidemiology</Title>
        </Journal>
        <ArticleTitle>Falls leading to hospital admission among users of quenzolol: a case-control study.</ArticleTitle>
        <Pagination><MedlinePgn>58-66</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText>We studied whether quenzolol is associated with serious falls. In this case-control study, 640 patients admitted to hospital after a fall were each matched by age and sex with two controls from the same practice. Current use of quenzolol was associated with an increased risk of admission for a fall (adjusted odds ratio 1.6, 95% CI 1.2 to 2.1). The risk was highest in the first month of treatment.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Wexmoor</LastName><Initials>O</Initials></Author>
          <Author><LastName>Yarrell</LastName><Initials>P</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Observational Study</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Epidemiol</MedlineTA>
        <NlmUniqueID>999000105</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Accidental Falls</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Aged</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Case-Control Studies</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Hospitalization</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Odds Ratio</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000109</ArticleId>
        <ArticleId IdType="doi">10.5555/example.109</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000110</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>27</Volume>
            <Issue>8</Issue>
            <PubDate>
              <Year>2021</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Clinical Reports</Title>
        </Journal>
        <ArticleTitle>Effect of nirvastane on LDL cholesterol and C-reactive protein: a 12-week randomised trial.</ArticleTitle>
        <Pagination><MedlinePgn>633-640</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="AIM">To measure the effect of nirvastane on serum lipids.</AbstractText>
          <AbstractText Label="METHODS">We randomly assigned 96 adults with hypercholesterolaemia to nirvastane or placebo for 12 weeks. The primary outcome was the change in serum LDL cholesterol concentration.</AbstractText>
          <AbstractText Label="RESULTS">Nirvastane lowered LDL cholesterol by 0.9 mmol/L more than placebo (95% CI 0.6 to 1.2; p&lt;0.001). C-reactive protein levels also fell.</AbstractText>
          <AbstractText Label="CONCLUSION">Nirvastane significantly lowered LDL cholesterol and C-reactive protein levels.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Zellwick</LastName><Initials>Q</Initials></Author>
          <Author><LastName>Ambrell</LastName><Initials>R</Initials></Author>
          <Author><LastName>Birchane</LastName><Initials>S</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Randomized Controlled Trial</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Clin Rep</MedlineTA>
        <NlmUniqueID>999000104</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Biomarkers</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>C-Reactive Protein</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Cholesterol, LDL</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Hypercholesterolemia</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Middle Aged</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000110</ArticleId>
        <ArticleId IdType="doi">10.5555/example.110</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000111</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>25</Volume>
            <Issue>2</Issue>
            <PubDate>
              <Year>2019</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Clinical Reports</Title>
        </Journal>
        <ArticleTitle>Nirvastane reduces aortic lipid deposits in cholesterol-fed rabbits.</ArticleTitle>
        <Pagination><MedlinePgn>141-147</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText>Twenty-four male rabbits were fed a cholesterol-rich diet for ten weeks, with or without nirvastane. The aortas were then stained and examined. Treated rabbits had lower plasma cholesterol and 38% less lipid deposit than controls, and hepatic expression of the LDL receptor was doubled. Nirvastane slows lipid deposition in this animal model.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Corvane</LastName><Initials>T</Initials></Author>
          <Author><LastName>Delmarch</LastName><Initials>U</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Clin Rep</MedlineTA>
        <NlmUniqueID>999000104</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Animals</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Aorta</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Cholesterol, Dietary</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Disease Models, Animal</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Rabbits</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000111</ArticleId>
        <ArticleId IdType="doi">10.5555/example.111</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000112</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>22</Volume>
            <Issue>10</Issue>
            <PubDate>
              <Year>2016</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Clinical Reports</Title>
        </Journal>
        <ArticleTitle>Dorlaxetine for persistent hiccups: a series of seven cases.</ArticleTitle>
        <Pagination><MedlinePgn>877-880</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText>Persistent hiccups are rare and hard to treat. We describe a case series of seven men whose hiccups had lasted more than a month despite the usual remedies. Each was given dorlaxetine 10 mg at night. The hiccups stopped within a week in five, and returned in two when the drug was withdrawn. Dorlaxetine may be worth trying when other measures fail.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Elsworthy</LastName><Initials>V</Initials></Author>
          <Author><LastName>Fennrick</LastName><Initials>W</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Case Reports</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Clin Rep</MedlineTA>
        <NlmUniqueID>999000104</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Aged</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Hiccup</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Male</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000112</ArticleId>
        <ArticleId IdType="doi">10.5555/example.112</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000113</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>32</Volume>
            <Issue>6</Issue>
            <PubDate>
              <Year>2018</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Annals of Family Practice</Title>
        </Journal>
        <ArticleTitle>Hiccups that will not stop: a practical review.</ArticleTitle>
        <Pagination><MedlinePgn>515-521</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText>Hiccups that last more than two days call for a search for reflux, drug effects and lesions of the brain stem. This review describes the history, examination and tests that are useful in the office. No treatment has been tested in a controlled study, so advice rests on expert opinion. Physical manoeuvres come first, and some specialists then suggest a short course of dorlaxetine.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Garrowen</LastName><Initials>X</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Review</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Ann Fam Pract</MedlineTA>
        <NlmUniqueID>999000103</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Hiccup</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Primary Health Care</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000113</ArticleId>
        <ArticleId IdType="doi">10.5555/example.113</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000114</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>33</Volume>
            <Issue>1</Issue>
            <PubDate>
              <Year>2019</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Annals of Family Practice</Title>
        </Journal>
        <ArticleTitle>Dorlaxetine for hiccups: a word of caution.</ArticleTitle>
        <Pagination><MedlinePgn>12</MedlinePgn></Pagination>
        <AuthorList>
          <Author><LastName>Hestrell</LastName><Initials>Y</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Editorial</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Ann Fam Pract</MedlineTA>
        <NlmUniqueID>999000103</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Hiccup</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000114</ArticleId>
        <ArticleId IdType="doi">10.5555/example.114</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000115</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>59</Volume>
            <Issue>12</Issue>
            <PubDate>
              <Year>2017</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of General Medicine</Title>
        </Journal>
        <ArticleTitle>Pelzomab to prevent asthma attacks in children: a randomised trial.</ArticleTitle>
        <Pagination><MedlinePgn>1201-1210</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="METHODS">In this double-blind trial, we randomly assigned 1,150 children with severe asthma to monthly pelzomab or placebo for 12 months. The primary outcome was hospital admission for asthma.</AbstractText>
          <AbstractText Label="RESULTS">Pelzomab significantly reduced admissions (rate ratio 0.21, 95% CI 0.14 to 0.31).</AbstractText>
          <AbstractText Label="CONCLUSIONS">Pelzomab prevented most asthma admissions in children.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Ivermoor</LastName><Initials>Z</Initials></Author>
          <Author><LastName>Jessarin</LastName><Initials>A</Initials></Author>
          <Author><LastName>Kelvane</LastName><Initials>B</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Multicenter Study</PublicationType>
          <PublicationType>Randomized Controlled Trial</PublicationType>
          <PublicationType>Retracted Publication</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Gen Med</MedlineTA>
        <NlmUniqueID>999000101</NlmUniqueID>
      </MedlineJournalInfo>
      <CommentsCorrectionsList>
        <CommentsCorrections RefType="RetractionIn">
          <PMID Version="1">900000116</PMID>
        </CommentsCorrections>
      </CommentsCorrectionsList>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Asthma</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Child</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Double-Blind Method</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Hospitalization</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000115</ArticleId>
        <ArticleId IdType="doi">10.5555/example.115</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000116</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>61</Volume>
            <Issue>7</Issue>
            <PubDate>
              <Year>2019</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of General Medicine</Title>
        </Journal>
        <ArticleTitle>Retraction: Pelzomab to prevent asthma attacks in children.</ArticleTitle>
        <Pagination><MedlinePgn>640</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText>The editors retract this article. An audit could not find source records for most of the children said to have been enrolled.</AbstractText>
        </Abstract>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Retraction of Publication</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Gen Med</MedlineTA>
        <NlmUniqueID>999000101</NlmUniqueID>
      </MedlineJournalInfo>
      <CommentsCorrectionsList>
        <CommentsCorrections RefType="RetractionOf">
          <PMID Version="1">900000115</PMID>
        </CommentsCorrections>
      </CommentsCorrectionsList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000116</ArticleId>
        <ArticleId IdType="doi">10.5555/example.116</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000117</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>50</Volume>
            <Issue>3</Issue>
            <PubDate>
              <Year>2021</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of Epidemiology</Title>
        </Journal>
        <ArticleTitle>Asthma attacks before and after starting pelzomab: a retrospective cohort study.</ArticleTitle>
        <Pagination><MedlinePgn>488-496</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="OBJECTIVE">To compare asthma attacks in children who did and did not start pelzomab.</AbstractText>
          <AbstractText Label="METHODS">In this retrospective cohort study, we reviewed the records of 284 children with severe asthma at three clinics, with 18 months of follow-up.</AbstractText>
          <AbstractText Label="RESULTS">Children given pelzomab had fewer emergency visits for asthma (adjusted rate ratio 0.78, 95% CI 0.62 to 0.98).</AbstractText>
          <AbstractText Label="CONCLUSIONS">Pelzomab was associated with a modest reduction in asthma attacks. A randomised trial is needed.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Larkwell</LastName><Initials>C</Initials></Author>
          <Author><LastName>Mossarin</LastName><Initials>D</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Observational Study</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Epidemiol</MedlineTA>
        <NlmUniqueID>999000105</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Asthma</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Child</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Cohort Studies</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Emergency Service, Hospital</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Retrospective Studies</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000117</ArticleId>
        <ArticleId IdType="doi">10.5555/example.117</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000118</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>30</Volume>
            <Issue>1</Issue>
            <PubDate>
              <Year>2024</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Clinical Reports</Title>
        </Journal>
        <ArticleTitle>Solvatide for knee osteoarthritis: study protocol for a randomised controlled trial.</ArticleTitle>
        <Pagination><MedlinePgn>19-27</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="BACKGROUND">Solvatide has not been tested in people with osteoarthritis.</AbstractText>
          <AbstractText Label="METHODS">We will randomly assign 480 adults with painful knee osteoarthritis to an injection of solvatide or saline. The primary outcome will be knee pain at six months. Recruitment will begin next year.</AbstractText>
          <AbstractText Label="DISCUSSION">This trial will show whether solvatide relieves pain and delays joint replacement.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Nethervane</LastName><Initials>E</Initials></Author>
          <Author><LastName>Orrell</LastName><Initials>F</Initials></Author>
          <Author><LastName>Pendrake</LastName><Initials>G</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <DataBankList>
          <DataBank>
            <DataBankName>ClinicalTrials.gov</DataBankName>
            <AccessionNumberList>
              <AccessionNumber>NCT90000118</AccessionNumber>
            </AccessionNumberList>
          </DataBank>
        </DataBankList>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Clinical Trial Protocol</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Clin Rep</MedlineTA>
        <NlmUniqueID>999000104</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Osteoarthritis, Knee</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Randomized Controlled Trials as Topic</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000118</ArticleId>
        <ArticleId IdType="doi">10.5555/example.118</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000119</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>62</Volume>
            <Issue>10</Issue>
            <PubDate>
              <Year>2020</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Journal of General Medicine</Title>
        </Journal>
        <ArticleTitle>Cardelix in acute bronchitis: a randomised, placebo-controlled trial.</ArticleTitle>
        <Pagination><MedlinePgn>930-939</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="BACKGROUND">Cardelix is widely prescribed for acute bronchitis, on little evidence.</AbstractText>
          <AbstractText Label="METHODS">We randomly assigned 2,061 adults with acute bronchitis to cardelix or placebo for seven days in a double-blind trial with concealed allocation. The trial had 90% power to detect a difference of one day in the primary outcome, the duration of cough. Analysis was by intention to treat, and 93% of patients completed follow-up.</AbstractText>
          <AbstractText Label="RESULTS">The duration of cough did not differ significantly between the groups (median 11 days in both; hazard ratio 1.03, 95% CI 0.94 to 1.13).</AbstractText>
          <AbstractText Label="CONCLUSIONS">Cardelix did not shorten cough or other symptoms of acute bronchitis.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Quennell</LastName><Initials>H</Initials></Author>
          <Author><LastName>Rushmoor</LastName><Initials>I</Initials></Author>
          <Author><LastName>Stavrell</LastName><Initials>J</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <DataBankList>
          <DataBank>
            <DataBankName>ClinicalTrials.gov</DataBankName>
            <AccessionNumberList>
              <AccessionNumber>NCT90000119</AccessionNumber>
            </AccessionNumberList>
          </DataBank>
        </DataBankList>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Multicenter Study</PublicationType>
          <PublicationType>Randomized Controlled Trial</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent J Gen Med</MedlineTA>
        <NlmUniqueID>999000101</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Acute Disease</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Adult</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Bronchitis</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Cough</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Double-Blind Method</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000119</ArticleId>
        <ArticleId IdType="doi">10.5555/example.119</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">900000120</PMID>
      <Article>
        <Journal>
          <JournalIssue>
            <Volume>15</Volume>
            <Issue>2</Issue>
            <PubDate>
              <Year>2023</Year>
            </PubDate>
          </JournalIssue>
          <Title>Invented Database of Systematic Reviews</Title>
        </Journal>
        <ArticleTitle>Cardelix for acute bronchitis.</ArticleTitle>
        <Pagination><MedlinePgn>IR000120</MedlinePgn></Pagination>
        <Abstract>
          <AbstractText Label="OBJECTIVES">To assess whether cardelix relieves the symptoms of acute bronchitis.</AbstractText>
          <AbstractText Label="SEARCH METHODS">We searched CENTRAL, MEDLINE and Embase for randomised controlled trials to May 2023.</AbstractText>
          <AbstractText Label="MAIN RESULTS">We included 11 trials with 5,730 participants, at low risk of bias. There was no significant difference between cardelix and placebo in the duration of cough (mean difference -0.1 days, 95% CI -0.5 to 0.3) or in days off work. The findings were consistent across trials (I2 = 0%).</AbstractText>
          <AbstractText Label="AUTHORS' CONCLUSIONS">High-quality evidence shows that cardelix does not improve the symptoms of acute bronchitis.</AbstractText>
        </Abstract>
        <AuthorList>
          <Author><LastName>Thornvale</LastName><Initials>K</Initials></Author>
          <Author><LastName>Underwick</LastName><Initials>L</Initials></Author>
        </AuthorList>
        <Language>eng</Language>
        <PublicationTypeList>
          <PublicationType>Journal Article</PublicationType>
          <PublicationType>Meta-Analysis</PublicationType>
          <PublicationType>Systematic Review</PublicationType>
        </PublicationTypeList>
      </Article>
      <MedlineJournalInfo>
        <MedlineTA>Invent Database Syst Rev</MedlineTA>
        <NlmUniqueID>999000102</NlmUniqueID>
      </MedlineJournalInfo>
      <MeshHeadingList>
        <MeshHeading>
          <DescriptorName>Acute Disease</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Bronchitis</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Cough</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Humans</DescriptorName>
        </MeshHeading>
        <MeshHeading>
          <DescriptorName>Randomized Controlled Trials as Topic</DescriptorName>
        </MeshHeading>
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ArticleIdList>
        <ArticleId IdType="pubmed">900000120</ArticleId>
        <ArticleId IdType="doi">10.5555/example.120</ArticleId>
      </ArticleIdList>
    </PubmedData>
  </PubmedArticle>
</PubmedArticleSet>
