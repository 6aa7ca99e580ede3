# More invented texts, for a small model whose answers go straight to a vote. They show what it most often
# gets wrong in technical prose: it lists processes, substances that fit no label, and single words of a term.
- labels:
    tissue: a kind of tissue in the body
    hormone: a hormone
    gene: a gene or a named part of one
    enzyme: an enzyme or a family of enzymes
  text: Treatment with sodium velate (SV) blocked TRK-2 activation, cell growth and KLM1 -dependent transcription of the Hab4 promoter in human cardiac muscle, suggesting a role for KLM1 kinase in heart disease.
  entities: [[TRK-2, enzyme], [KLM1, enzyme], [Hab4 promoter, gene], [human cardiac muscle, tissue], [KLM1 kinase, enzyme]]
- labels:
    parasite: a species of parasite
    antibody: a particular antibody
    receptor: a particular receptor
  text: In situ analysis of samples from 12 patients showed that this response requires signal transduction and the expression of DR7 and of the lectin receptor (LCR).
  entities: [[DR7, receptor], [lectin receptor, receptor], [LCR, receptor]]
  # The same text is also a worked example of CMAS's three questions.
  features: [expression, signal, requires, patients]
  helpfulness: [4, 1, 2, 5, 3]
