format: 1
labels:
  - name: PER-RES
    prompt_name: researcher
    description: a named researcher, with the academic titles
    examples: [Prof. Dr. Edda Lindqvist]
    titles: titles.txt
  - name: ORG-RES
    prompt_name: research institution
    description: a named university, college or research institute
    examples: [Universität Greifswald]
    words: institutions.txt
  - name: AREA-RES
    prompt_name: research area
    description: an academic discipline or field of research
    examples: [Astronomie]
    words: areas.txt
