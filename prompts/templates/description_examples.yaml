# Each label is an ambiguous word, so that a small model learns to take the sense from the examples.
instructions: You define a label in a few words, in the sense that its examples show.
examples:
  - {name: vessel, examples: [Grey Heron, MV Solveig, Northern Star], description: the name of a ship}
  - {name: bed, examples: [Tarn shale, upper limestone, red sandstone], description: a layer of rock}
  - {name: course, examples: [eel pie, onion soup, lemon tart], description: a dish that is served at a meal}
