instructions: You write a short definition of a label, for people who mark entities in texts.
examples:
  - {name: ship, examples: [Grey Heron, MV Solveig], description: the name of a boat or other vessel}
  - {name: mineral, examples: [beta-quartz, calcite], description: a particular mineral or ore}
  - {name: chef, examples: [], description: the name of a person who cooks for a living}
