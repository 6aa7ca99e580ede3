# An invented text with a model-labelled parse, which shows the form of an analysis.
labels:
  river: a named river
  alloy: a kind of metal
  bridge: a named bridge
text: Engineers rebuilt the Tarn Viaduct with nickel steel after heavy floods.
entities: [[Tarn Viaduct, bridge], [nickel steel, alloy]]
# The word, its part of speech, its head's place and its relation to the head.
tokens:
  - [Engineers, NOUN, 1, nsubj]
  - [rebuilt, VERB, 1, ROOT]
  - [the, DET, 4, det]
  - [Tarn, PROPN, 4, compound]
  - [Viaduct, PROPN, 1, dobj]
  - [with, ADP, 1, prep]
  - [nickel, NOUN, 7, compound]
  - [steel, NOUN, 5, pobj]
  - [after, ADP, 1, prep]
  - [heavy, ADJ, 10, amod]
  - [floods, NOUN, 8, pobj]
phrases: [[Engineers, NP], [rebuilt, VP], [Tarn Viaduct, NP], [nickel steel, NP], [after heavy floods, PP], [heavy floods, NP]]
